package dev.fanfleet.launch.preflight.internal.host;

import dev.fanfleet.accelerators.Vendor;
import dev.fanfleet.core.Size;
import dev.fanfleet.launch.preflight.Check;
import dev.fanfleet.launch.preflight.Checks;
import dev.fanfleet.launch.preflight.Verdict;
import dev.fanfleet.launch.preflight.WmlAccelerator;
import dev.fanfleet.launch.preflight.internal.accelerator.DaemonChecks;
import dev.fanfleet.launch.preflight.internal.directory.DirectoryChecks;
import dev.fanfleet.launch.preflight.internal.probe.ProbeScript;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The prerequisites of IBM Watson Machine Learning Accelerator. */
public final class WmlChecks {
    private static final ProbeScript SCRIPT = new ProbeScript(WmlChecks.class, "wml-accelerator.sh");
    private static final String RULES = "/etc/udev/rules.d/40-redhat.rules";
    private static final Pattern HEAP = Pattern.compile("(\\d{1,15})([kmgt]?)");
    private static final Size SMALLEST_HEAP = Size.gibibytes(6);
    private static final Size LARGEST_HEAP = Size.gibibytes(8);

    private static final int MIN_ULIMIT = 65_536;
    private static final int ELASTICSEARCH_MAP_COUNT = 262_144;
    private static final List<Integer> PORTS = List.of(9243, 9280, 5000, 5001, 27017, 6379);

    private WmlChecks() {}

    /** All prerequisites, in an order in which their remedies can run. */
    public static List<Check> profile(WmlAccelerator site) {
        String administrator = site.administrator();
        String shared = site.sharedDirectory();
        List<String> managementHosts =
                site.managementHosts().stream().distinct().toList();
        List<Check> checks = new ArrayList<>(List.of(
                Checks.operatingSystem("rhel", "7.6", "7.7"),
                Checks.architecture("x86_64", "ppc64le"),
                Checks.rootOrSudo(),
                repositories(),
                Checks.programs("wget", "nano", "bzip2"),
                Checks.kernelHeaders(),
                memoryHotAdd(),
                Checks.sysctl("vm.max_map_count", ELASTICSEARCH_MAP_COUNT),
                Checks.sameUser(administrator),
                Checks.processes(administrator, MIN_ULIMIT),
                Checks.openFiles(administrator, MIN_ULIMIT),
                Checks.processes("root", MIN_ULIMIT),
                Checks.openFiles("root", MIN_ULIMIT),
                new PortCheck(managementHosts, PORTS).check(),
                managementHosts.isEmpty()
                        ? elasticsearchHeap()
                        : elasticsearchHeap().onlyOn(managementHosts),
                Checks.sharedDirectory(shared)));
        if (!site.installed()) {
            checks.add(Checks.emptyDirectory(shared));
        }
        checks.addAll(List.of(
                Checks.freeSpace(shared, Size.gibibytes(2)),
                Checks.directoryOwner(shared, administrator),
                Checks.directoryMode(shared, "755"),
                Checks.directoryOwner(site.resultDirectory(), administrator),
                Checks.directoryMode(site.resultDirectory(), "1733"),
                new DirectoryChecks(site.dataDirectory()).readableIfPresent(administrator),
                Checks.noOldNvidiaPackages("10.2", "440"),
                Checks.minDriver(Vendor.NVIDIA, "440"),
                DaemonChecks.persistence("ppc64le"::equals),
                Checks.exclusiveComputeMode()));
        return List.copyOf(checks);
    }

    private static Check repositories() {
        return ProbeScript.check(
                "repositories", "optional, extras and EPEL enabled", SCRIPT.call("repositories"), fields -> {
                    List<String> missing = Stream.of("optional", "extras", "epel")
                            .filter(kind -> fields.all("enabled").stream()
                                    .noneMatch(id -> id.contains(kind) && !id.matches(".*(source|debug|testing).*")))
                            .toList();
                    if (missing.isEmpty()) {
                        return Verdict.pass("all enabled");
                    }
                    String product = fields.has("power9")
                            ? "for-power-9"
                            : fields.get("machine").equals("ppc64le") ? "for-power-le" : "server";
                    Verdict verdict = Verdict.fail("no " + String.join(", ", missing));
                    for (String kind : missing) {
                        verdict = kind.equals("epel")
                                ? verdict.withAdvice(
                                        "Install Fedora's epel-release package for RHEL 7, and enable epel.")
                                : verdict.withRemedy(
                                        "subscription-manager repos --enable=rhel-7-" + product + "-" + kind + "-rpms");
                    }
                    return verdict;
                });
    }

    private static Check memoryHotAdd() {
        return ProbeScript.check("memory hot-add rule", "disabled on POWER9", SCRIPT.call("memory_hot_add"), fields -> {
            if (!fields.has("power9")) {
                return Verdict.notApplicable("not POWER9");
            }
            return fields.has("active")
                    ? Verdict.fail("active")
                            .withRemedy(
                                    "[ -e " + RULES + " ] || cp /lib/udev/rules.d/40-redhat.rules " + RULES,
                                    "sed -i '/^[^#]*ATTR{state}=\"/s/^/#/' " + RULES)
                            .withAdvice("Reboot once the rule is disabled.")
                    : Verdict.pass("disabled");
        });
    }

    /** Judges the largest heap on a host: the product also runs small Elasticsearch processes that hold no data. */
    private static Check elasticsearchHeap() {
        return ProbeScript.check("Elasticsearch heap", "6 to 8 GiB", SCRIPT.call("elasticsearch"), fields -> {
            if (!fields.has("heap")) {
                Size memory = Size.kibibytes(fields.number("memory"));
                return memory.compareTo(SMALLEST_HEAP) > 0
                        ? Verdict.notApplicable("Elasticsearch is not running")
                        : Verdict.fail("only " + memory + " of memory").withAdvice("Give the host more memory.");
            }
            return fields.all("heap").stream()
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
