package dev.fanfleet.launch.preflight.internal.directory;

import dev.fanfleet.core.internal.text.MessageText;
import dev.fanfleet.core.internal.value.Require;
import dev.fanfleet.launch.preflight.Check;
import dev.fanfleet.launch.preflight.Inspection;
import dev.fanfleet.launch.preflight.Probe;
import dev.fanfleet.launch.preflight.Verdict;
import dev.fanfleet.launch.preflight.internal.probe.Majority;
import dev.fanfleet.launch.preflight.internal.probe.NamedCheck;
import dev.fanfleet.launch.preflight.internal.probe.ProbeFields;
import dev.fanfleet.launch.preflight.internal.probe.Probes;
import java.util.Arrays;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;

/** Every host writes a file and then looks for those of the others. Hosts that see the same files share a directory. */
public record SharedDirectoryCheck(String path) {
    /** Every host lists all files but opens only a few, or a thousand hosts would open a million. */
    private static final int FILES_READ = 4;
    /** This many hosts remove all probe files, in case a writer has died. The others remove only their own. */
    private static final int SWEEPERS = 3;

    public SharedDirectoryCheck {
        Require.absolutePath("path", path);
    }

    public Check check() {
        return new NamedCheck(path + " shared", "what one host writes, the others read", this::inspect);
    }

    private void inspect(Inspection inspection) {
        String token = UUID.randomUUID().toString();
        List<String> hosts = inspection.hosts();
        inspection.cleanUpWith(Probes.each(hosts, host -> call("remove_tokens", token, hosts.indexOf(host))));
        Map<String, ProbeFields> written = ProbeFields.byHost(
                inspection.probe(Probes.each(hosts, host -> call("write_token", token, hosts.indexOf(host)))));
        written.forEach((host, fields) ->
                fields.find("absent").ifPresent(how -> inspection.report(host, unshared(how, fields))));
        List<String> writers = written.entrySet().stream()
                .filter(entry -> !entry.getValue().has("absent"))
                .map(Map.Entry::getKey)
                .toList();
        if (writers.size() < 2) {
            Verdict alone = hosts.size() == 1
                    ? Verdict.notApplicable("there is no other host")
                    : Verdict.couldNotCheck("no other host could write there");
            writers.forEach(host -> inspection.report(host, alone));
            return;
        }

        List<String> sweepers = writers.subList(0, Math.min(SWEEPERS, writers.size()));
        inspection.cleanUpWith(Probes.each(sweepers, host -> call("remove_tokens", token, "*")));
        List<String> files =
                writers.stream().map(host -> "" + hosts.indexOf(host)).toList();
        Map<String, ProbeFields> read = ProbeFields.byHost(inspection.probe(Probes.each(
                writers,
                host -> call("read_tokens", token, Probes.following(files, writers.indexOf(host), FILES_READ)))));
        judge(inspection, read, written, Set.copyOf(files));
    }

    private static void judge(
            Inspection inspection, Map<String, ProbeFields> read, Map<String, ProbeFields> written, Set<String> files) {
        Map<String, BitSet> views = new LinkedHashMap<>();
        read.forEach((host, fields) -> views.put(host, view(fields, files)));
        Majority<BitSet> majority = Majority.of(views.values());
        List<String> hosts = inspection.hosts();
        views.forEach((host, view) -> {
            ProbeFields before = Objects.requireNonNull(written.get(host));
            int others = view.cardinality() - 1;
            Verdict verdict = Verdict.pass("shared by " + MessageText.count(view.cardinality(), "host"));
            if (others < 1) {
                verdict = unshared("sees no other host's file", before);
            } else if (!view.get(hosts.indexOf(host)) || !majority.agreesWith(view)) {
                verdict = unshared("shares it with only " + MessageText.count(others, "other host"), before);
            } else if (Objects.requireNonNull(read.get(host)).has("unreadable")) {
                verdict = Verdict.fail("lists other hosts' files, but cannot read them")
                        .withAdvice("Compare the user's ids on the hosts, and the mount's caching options.");
            }
            inspection.report(host, verdict);
        });
    }

    private static BitSet view(ProbeFields fields, Set<String> files) {
        BitSet view = new BitSet();
        Arrays.stream(fields.find("seen").orElse("").split(" ", -1))
                .filter(files::contains)
                .forEach(number -> view.set(Integer.parseInt(number)));
        return view;
    }

    private static Verdict unshared(String found, ProbeFields fields) {
        return DirectoryChecks.unmountedFstabEntry(found, fields)
                .orElseGet(() -> Verdict.fail(found).withAdvice("Mount the same file system there on every host."));
    }

    private Probe call(String function, String token, Object hostNumbers) {
        return DirectoryChecks.SCRIPT.call(function, path, token, hostNumbers);
    }
}
