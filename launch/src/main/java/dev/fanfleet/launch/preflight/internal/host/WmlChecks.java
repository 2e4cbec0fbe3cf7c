package dev.fanfleet.launch.preflight.internal.host;

import dev.fanfleet.core.Size;
import dev.fanfleet.launch.preflight.Check;
import dev.fanfleet.launch.preflight.Verdict;
import dev.fanfleet.launch.preflight.internal.probe.Script;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The prerequisites that only IBM Watson Machine Learning Accelerator has. */
public final class WmlChecks {
    private static final Script SCRIPT = new Script(WmlChecks.class, "wml-accelerator.sh");
    private static final String RULES = "/etc/udev/rules.d/40-redhat.rules";
    private static final Pattern HEAP = Pattern.compile("(\\d{1,15})([kmgt]?)");
    private static final Size SMALLEST_HEAP = Size.gibibytes(6);
    private static final Size LARGEST_HEAP = Size.gibibytes(8);

    private WmlChecks() {}

    public static Check repositories() {
        return Script.check("repositories", "optional, extras and EPEL enabled", SCRIPT.call("repositories"), facts -> {
            List<String> missing = Stream.of("optional", "extras", "epel")
                    .filter(kind -> facts.all("enabled").stream()
                            .noneMatch(id -> id.contains(kind) && !id.matches(".*(source|debug|testing).*")))
                    .toList();
            if (missing.isEmpty()) {
                return Verdict.pass("all enabled");
            }
            String product = facts.has("power9")
                    ? "for-power-9"
                    : facts.get("machine").equals("ppc64le") ? "for-power-le" : "server";
            Verdict verdict = Verdict.fail("no " + String.join(", ", missing));
            for (String kind : missing) {
                verdict = kind.equals("epel")
                        ? verdict.withAdvice("Install Fedora's epel-release package for RHEL 7, and enable epel.")
                        : verdict.withRemedy(
                                "subscription-manager repos --enable=rhel-7-" + product + "-" + kind + "-rpms");
            }
            return verdict;
        });
    }

    public static Check memoryHotAdd() {
        return Script.check("memory hot-add rule", "disabled on POWER9", SCRIPT.call("memory_hot_add"), facts -> {
            if (!facts.has("power9")) {
                return Verdict.notApplicable("not POWER9");
            }
            return facts.has("active")
                    ? Verdict.fail("active")
                            .withRemedy(
                                    "[ -e " + RULES + " ] || cp /lib/udev/rules.d/40-redhat.rules " + RULES,
                                    "sed -i '/^[^#]*ATTR{state}=\"/s/^/#/' " + RULES)
                            .withAdvice("Reboot once the rule is disabled.")
                    : Verdict.pass("disabled");
        });
    }

    /** Judges the largest heap on a host: the product also runs small Elasticsearch processes that hold no data. */
    public static Check elasticsearchHeap() {
        return Script.check("Elasticsearch heap", "6 to 8 GiB", SCRIPT.call("elasticsearch"), facts -> {
            if (!facts.has("heap")) {
                Size memory = Size.kibibytes(facts.number("memory"));
                return memory.compareTo(SMALLEST_HEAP) > 0
                        ? Verdict.notApplicable("Elasticsearch is not running")
                        : Verdict.fail("only " + memory + " of memory").withAdvice("Give the host more memory.");
            }
            return facts.all("heap").stream()
                    .flatMap(heap -> heap(heap).stream())
                    .max(Comparator.naturalOrder())
                    .map(WmlChecks::judgeHeap)
                    .orElseGet(() -> Verdict.couldNotCheck("Elasticsearch runs without -Xmx on its command line"));
        });
    }

    private static Verdict judgeHeap(Size heap) {
        return heap.compareTo(SMALLEST_HEAP) >= 0 && heap.compareTo(LARGEST_HEAP) <= 0
                ? Verdict.pass(heap.toString())
                : Verdict.fail(heap.toString())
                        .withAdvice("Set -Xms6g -Xmx6g for the Elasticsearch data service, and restart it.");
    }

    private static Optional<Size> heap(String option) {
        Matcher heap = HEAP.matcher(option.toLowerCase(Locale.ROOT));
        if (!heap.matches()) {
            return Optional.empty();
        }
        int shift = heap.group(2).isEmpty() ? 0 : 10 * (1 + "kmgt".indexOf(heap.group(2)));
        return Optional.of(Size.bytes(Long.parseLong(heap.group(1)) << shift));
    }
}
