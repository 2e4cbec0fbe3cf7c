package dev.fanfleet.launch.preflight.internal.directory;

import dev.fanfleet.core.internal.text.Words;
import dev.fanfleet.core.internal.value.Require;
import dev.fanfleet.launch.preflight.Check;
import dev.fanfleet.launch.preflight.Inspection;
import dev.fanfleet.launch.preflight.Probe;
import dev.fanfleet.launch.preflight.Verdict;
import dev.fanfleet.launch.preflight.internal.probe.Facts;
import dev.fanfleet.launch.preflight.internal.probe.Majority;
import dev.fanfleet.launch.preflight.internal.probe.Probes;
import java.util.Arrays;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;

/** Every host writes a file and then looks for those of the others. Hosts that see the same files share a directory. */
public record SharedDirectory(String path) implements Check {
    /** Every host lists all files but opens only a few, or a thousand hosts would open a million. */
    private static final int FILES_READ = 4;
    /** So many hosts remove all files, in case a writer has died. The others remove their own. */
    private static final int SWEEPERS = 3;

    public SharedDirectory {
        Require.absolutePath("path", path);
    }

    @Override
    public String name() {
        return path + " shared";
    }

    @Override
    public String wanted() {
        return "what one host writes, the others read";
    }

    @Override
    public void inspect(Inspection inspection) {
        String token = UUID.randomUUID().toString();
        Map<String, String> numbers = new LinkedHashMap<>();
        inspection.hosts().forEach(host -> numbers.put(host, Integer.toString(numbers.size())));

        inspection.cleanUpWith(Probes.each(
                numbers.keySet(), host -> call("remove_tokens", token, List.of(numbers.getOrDefault(host, "")))));
        Map<String, Facts> written = Facts.byHost(inspection.probe(Probes.each(
                numbers.keySet(), host -> call("write_token", token, List.of(numbers.getOrDefault(host, ""))))));
        written.forEach((host, facts) ->
                facts.find("absent").ifPresent(how -> inspection.report(host, unshared(how, facts))));
        List<String> writers = written.entrySet().stream()
                .filter(entry -> !entry.getValue().has("absent"))
                .map(Map.Entry::getKey)
                .toList();
        if (writers.size() < 2) {
            Verdict alone = numbers.size() == 1
                    ? Verdict.notApplicable("there is no other host")
                    : Verdict.couldNotCheck("no other host could write there");
            writers.forEach(host -> inspection.report(host, alone));
            return;
        }

        inspection.cleanUpWith(Probes.each(
                writers.subList(0, Math.min(SWEEPERS, writers.size())),
                host -> call("remove_tokens", token, List.of("*"))));
        List<String> files = writers.stream().map(numbers::get).toList();
        Map<String, Facts> read = Facts.byHost(inspection.probe(Probes.each(
                writers,
                host -> call("read_tokens", token, Probes.following(files, writers.indexOf(host), FILES_READ)))));
        judge(inspection, read, written, Set.copyOf(files));
    }

    private static void judge(
            Inspection inspection, Map<String, Facts> read, Map<String, Facts> written, Set<String> files) {
        Map<String, BitSet> views = new LinkedHashMap<>();
        read.forEach((host, facts) -> views.put(host, view(facts, files)));
        Optional<BitSet> common = new Majority<>(views.values()).value();
        List<String> hosts = inspection.hosts();
        views.forEach((host, view) -> {
            Facts before = Objects.requireNonNull(written.get(host));
            if (view.cardinality() < 2) {
                inspection.report(host, unshared("sees no other host's file", before));
            } else if (!view.get(hosts.indexOf(host)) || !common.equals(Optional.of(view))) {
                inspection.report(
                        host,
                        unshared("shares it with only " + Words.count(view.cardinality() - 1, "other host"), before));
            } else if (Objects.requireNonNull(read.get(host)).has("unreadable")) {
                inspection.report(
                        host,
                        Verdict.fail("lists other hosts' files, but cannot read them")
                                .withAdvice("Compare the user's ids on the hosts, and the mount's caching options."));
            } else {
                inspection.report(host, Verdict.pass("shared by " + Words.count(view.cardinality(), "host")));
            }
        });
    }

    private static BitSet view(Facts facts, Set<String> files) {
        BitSet view = new BitSet();
        Arrays.stream(facts.find("seen").orElse("").split(" ", -1))
                .filter(files::contains)
                .forEach(number -> view.set(Integer.parseInt(number)));
        return view;
    }

    private static Verdict unshared(String found, Facts facts) {
        return ForgottenMount.behind(found, facts)
                .orElseGet(() -> Verdict.fail(found).withAdvice("Mount the same file system there on every host."));
    }

    private Probe call(String function, String token, List<String> numbers) {
        return Directory.SCRIPT.call(
                function,
                Stream.concat(Stream.of(path, token), numbers.stream()).toList());
    }
}
