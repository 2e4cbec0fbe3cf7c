package dev.fanfleet.launch.preflight.internal.network;

import dev.fanfleet.core.internal.value.Require;
import dev.fanfleet.launch.HostList;
import dev.fanfleet.launch.preflight.Check;
import dev.fanfleet.launch.preflight.Inspection;
import dev.fanfleet.launch.preflight.Probe;
import dev.fanfleet.launch.preflight.Verdict;
import dev.fanfleet.launch.preflight.internal.engine.Host;
import dev.fanfleet.launch.preflight.internal.probe.Facts;
import dev.fanfleet.launch.preflight.internal.probe.Probes;
import dev.fanfleet.launch.preflight.internal.probe.Script;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Opens the ports on the targets, unless a service holds them already, and has other hosts connect. No targets means
 * all hosts. Only addresses that the caller gave are ever contacted.
 */
public record Ports(List<String> targets, List<Integer> ports) implements Check {
    private static final Script SCRIPT = new Script(Ports.class, "ports.sh");
    /** Trying all pairs of a thousand hosts would take a million connections for each port. */
    private static final int PEERS = 8;

    private static final int MOST_PORTS = 32;
    private static final Pattern LOOPBACK =
            Pattern.compile("(?i)(ip6-)?localhost[46]?(\\..*)?|(::ffff:)?127\\.[\\d.]+|[0.]+|[0:]+:0*1?");
    private static final String CONNECT_SECONDS = "3";

    public Ports {
        Require.between("the number of ports", ports.size(), 1, MOST_PORTS);
        ports.forEach(port -> Require.between("port", port, 1, 65_535));
    }

    @Override
    public String name() {
        return "ports";
    }

    @Override
    public String wanted() {
        return Attempts.list(ports) + " open "
                + (targets.isEmpty() ? "between hosts" : "on " + HostList.compress(targets));
    }

    @Override
    public void inspect(Inspection inspection) {
        List<String> hosts = inspection.hosts();
        if (hosts.size() == 1 && hosts.containsAll(targets)) {
            inspection.report(hosts.get(0), Verdict.notApplicable("there is no other host"));
            return;
        }
        Map<String, Long> uses =
                hosts.stream().collect(Collectors.groupingBy(inspection::address, Collectors.counting()));
        List<String> addressable = (targets.isEmpty() ? hosts : targets)
                .stream().filter(host -> addressable(inspection, host, uses)).toList();
        Map<String, Facts> listening = listen(inspection, addressable);
        List<String> ring = List.copyOf(listening.keySet());
        Map<String, List<String>> plan = new LinkedHashMap<>();
        for (int i = 0; i < hosts.size(); i++) {
            String host = hosts.get(i);
            plan.put(
                    host,
                    listening.containsKey(host)
                            ? Probes.following(ring, ring.indexOf(host), PEERS)
                            : Stream.iterate(i, n -> n + 1)
                                    .limit(Math.min(PEERS, ring.size()))
                                    .map(n -> ring.get(n % ring.size()))
                                    .toList());
        }
        Map<String, Facts> answers = Facts.byHost(inspection.probe(Probes.each(
                hosts, host -> connect(inspection, ring, plan.getOrDefault(host, List.of())))));

        Attempts attempts = new Attempts();
        answers.forEach((source, facts) -> {
            for (String target : plan.getOrDefault(source, List.of())) {
                String number = ring.indexOf(target) + ":";
                ports.forEach(port -> attempts.add(source, target, port, facts.get(number + port)));
            }
        });
        listening.forEach((host, facts) -> inspection.report(host, attempts.judgeTarget(host, ports, facts)));
        answers.keySet().stream()
                .filter(host -> !listening.containsKey(host)
                        || !plan.getOrDefault(host, List.of()).isEmpty())
                .forEach(host -> inspection.report(host, attempts.judgeSource(host)));
    }

    private static boolean addressable(Inspection inspection, String host, Map<String, Long> uses) {
        // A tunnel's loopback address leads every host to itself, and a gateway's all to one host. Both would pass.
        String address = inspection.address(host);
        boolean addressable =
                Host.isAddress(address) && !LOOPBACK.matcher(address).matches() && uses.getOrDefault(address, 0L) == 1;
        if (!addressable) {
            inspection.report(
                    host, Verdict.couldNotCheck("other hosts cannot reach it as " + address + "; use putAddress"));
        }
        return addressable;
    }

    private Map<String, Facts> listen(Inspection inspection, List<String> hosts) {
        String stem = "/tmp/.fanfleet-preflight-" + UUID.randomUUID() + "-";
        Function<String, String> file = host -> stem + hosts.indexOf(host);
        inspection.cleanUpWith(Probes.each(hosts, host -> SCRIPT.call("stop_listening", file.apply(host))));
        return Facts.byHost(inspection.probe(Probes.each(
                hosts,
                host -> SCRIPT.call(
                        "listen",
                        Stream.concat(
                                        Stream.of(file.apply(host)),
                                        ports.stream().map(String::valueOf))
                                .toList()))));
    }

    private Probe connect(Inspection inspection, List<String> ring, List<String> peers) {
        List<String> arguments = new ArrayList<>(List.of(CONNECT_SECONDS));
        for (String peer : peers) {
            String number = Integer.toString(ring.indexOf(peer));
            ports.forEach(port -> arguments.addAll(List.of(number, inspection.address(peer), port.toString())));
        }
        return SCRIPT.call("connect", arguments);
    }
}
