package dev.fanfleet.launch.preflight.internal.host;

import dev.fanfleet.core.internal.value.Require;
import dev.fanfleet.launch.HostList;
import dev.fanfleet.launch.preflight.Check;
import dev.fanfleet.launch.preflight.Inspection;
import dev.fanfleet.launch.preflight.Probe;
import dev.fanfleet.launch.preflight.Verdict;
import dev.fanfleet.launch.preflight.internal.engine.CheckedHost;
import dev.fanfleet.launch.preflight.internal.probe.NamedCheck;
import dev.fanfleet.launch.preflight.internal.probe.ProbeFields;
import dev.fanfleet.launch.preflight.internal.probe.ProbeScript;
import dev.fanfleet.launch.preflight.internal.probe.Probes;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Listens on the ports of the target hosts, unless a service already does, and has other hosts connect. An empty list
 * of targets means all hosts. Only addresses that the caller gave are ever contacted.
 */
public record PortCheck(List<String> targets, List<Integer> ports) {
    private static final ProbeScript SCRIPT = new ProbeScript(PortCheck.class, "ports.sh");
    /** Trying all pairs of a thousand hosts would take a million connections for each port. */
    private static final int PEERS = 8;

    private static final int MOST_PORTS = 32;
    private static final Pattern LOOPBACK =
            Pattern.compile("(?i)(ip6-)?localhost[46]?(\\..*)?|(::ffff:)?127\\.[\\d.]+|[0.]+|[0:]+:0*1?");
    private static final String CONNECT_SECONDS = "3";

    public PortCheck {
        Require.between("the number of ports", ports.size(), 1, MOST_PORTS);
        ports.forEach(port -> Require.between("port", port, 1, 65_535));
    }

    public Check check() {
        String where = targets.isEmpty() ? "between hosts" : "on " + HostList.compress(targets);
        return new NamedCheck("ports", ConnectivityMatrix.list(ports) + " open " + where, this::inspect);
    }

    private void inspect(Inspection inspection) {
        List<String> hosts = inspection.hosts();
        if (hosts.size() == 1 && hosts.containsAll(targets)) {
            inspection.report(hosts.get(0), Verdict.notApplicable("there is no other host"));
            return;
        }
        Map<String, Long> uses =
                hosts.stream().collect(Collectors.groupingBy(inspection::address, Collectors.counting()));
        List<String> addressable = (targets.isEmpty() ? hosts : targets)
                .stream().filter(host -> addressable(inspection, host, uses)).toList();
        Map<String, ProbeFields> listening = listen(inspection, addressable);
        List<String> ring = List.copyOf(listening.keySet());
        Map<String, List<String>> plan = new LinkedHashMap<>();
        for (int i = 0; i < hosts.size(); i++) {
            String host = hosts.get(i);
            int peers = Math.min(PEERS, ring.size());
            List<String> spread = IntStream.range(i, i + peers)
                    .mapToObj(n -> ring.get(n % ring.size()))
                    .toList();
            plan.put(host, listening.containsKey(host) ? Probes.following(ring, ring.indexOf(host), PEERS) : spread);
        }
        Map<String, ProbeFields> answers = ProbeFields.byHost(inspection.probe(Probes.each(
                hosts, host -> connect(inspection, ring, plan.getOrDefault(host, List.of())))));

        ConnectivityMatrix attempts = new ConnectivityMatrix();
        answers.forEach((source, fields) -> {
            for (String target : plan.getOrDefault(source, List.of())) {
                String number = ring.indexOf(target) + ":";
                ports.forEach(port -> attempts.add(source, target, port, fields.get(number + port)));
            }
        });
        listening.forEach((host, fields) -> inspection.report(host, attempts.judgeTarget(host, ports, fields)));
        answers.keySet().stream()
                .filter(host -> !listening.containsKey(host)
                        || !plan.getOrDefault(host, List.of()).isEmpty())
                .forEach(host -> inspection.report(host, attempts.judgeSource(host)));
    }

    private static boolean addressable(Inspection inspection, String host, Map<String, Long> uses) {
        // With a loopback address each host would connect to itself, and with a shared one all to one host. Both would
        // pass.
        String address = inspection.address(host);
        boolean addressable = CheckedHost.isAddress(address)
                && !LOOPBACK.matcher(address).matches()
                && uses.getOrDefault(address, 0L) == 1;
        if (!addressable) {
            inspection.report(
                    host, Verdict.couldNotCheck("other hosts cannot reach it as " + address + "; use putAddress"));
        }
        return addressable;
    }

    private Map<String, ProbeFields> listen(Inspection inspection, List<String> hosts) {
        String stem = "/tmp/.fanfleet-preflight-" + UUID.randomUUID() + "-";
        Function<String, String> file = host -> stem + hosts.indexOf(host);
        inspection.cleanUpWith(Probes.each(hosts, host -> SCRIPT.call("stop_listening", file.apply(host))));
        return ProbeFields.byHost(
                inspection.probe(Probes.each(hosts, host -> SCRIPT.call("listen", file.apply(host), ports))));
    }

    private Probe connect(Inspection inspection, List<String> ring, List<String> peers) {
        List<Object> triples = new ArrayList<>();
        for (String peer : peers) {
            int number = ring.indexOf(peer);
            ports.forEach(port -> triples.addAll(List.of(number, inspection.address(peer), port)));
        }
        return SCRIPT.call("connect", CONNECT_SECONDS, triples);
    }
}
