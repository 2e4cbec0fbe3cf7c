package dev.fanfleet.launch.preflight.internal.host;

import dev.fanfleet.launch.HostList;
import dev.fanfleet.launch.preflight.Verdict;
import dev.fanfleet.launch.preflight.internal.probe.ProbeFields;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * Records which host could connect to which port. If no host reached a port, the target is at fault. If others reached
 * it, the host that could not is at fault.
 */
final class ConnectivityMatrix {
    private static final String OPEN = "open";
    private static final String REFUSED = "Connection refused";

    /** The errors for an unresolvable name, in glibc and in musl. */
    private static final Pattern UNRESOLVED = Pattern.compile(
            "Name or service not known|.*name resolution|No address associated.*|Name does not resolve|Try again");

    private record Endpoint(String host, int port) {}

    private record Attempt(Endpoint target, String outcome) {}

    private final Map<Endpoint, Set<String>> outcomes = new HashMap<>();
    private final Map<String, List<Attempt>> bySource = new HashMap<>();

    static String list(Collection<Integer> ports) {
        return ports.stream().map(String::valueOf).collect(Collectors.joining(", "));
    }

    void add(String source, String target, int port, String outcome) {
        Endpoint endpoint = new Endpoint(target, port);
        outcomes.computeIfAbsent(endpoint, unused -> new TreeSet<>()).add(outcome);
        bySource.computeIfAbsent(source, unused -> new ArrayList<>()).add(new Attempt(endpoint, outcome));
    }

    Verdict judgeTarget(String host, List<Integer> ports, ProbeFields listener) {
        if (!outcomes.containsKey(new Endpoint(host, ports.get(0)))) {
            return Verdict.couldNotCheck("no other host could try its ports");
        }
        List<Integer> unreached = ports.stream()
                .filter(port -> !reached(new Endpoint(host, port)))
                .toList();
        List<Integer> closed =
                unreached.stream().filter(port -> listenedOn(port, listener)).toList();
        if (closed.isEmpty()) {
            return unreached.isEmpty()
                    ? Verdict.pass(OPEN)
                    : Verdict.couldNotCheck("cannot listen on " + String.join("; ", listener.all("refused")));
        }
        Set<String> how = closed.stream()
                .flatMap(port -> outcomes.getOrDefault(new Endpoint(host, port), Set.of()).stream())
                .collect(Collectors.toCollection(TreeSet::new));
        if (how.stream().allMatch(UNRESOLVED.asMatchPredicate())) {
            return Verdict.couldNotCheck("other hosts cannot resolve its name; use putAddress");
        }
        Verdict verdict = Verdict.fail(list(closed) + " closed (" + String.join(", ", how) + ")");
        // "Connection refused" is not firewalld's doing: it drops the packet or answers "No route to host".
        if (!listener.has("firewall") || how.equals(Set.of(REFUSED))) {
            return verdict.withAdvice("Allow the ports in the host's firewall and the network's rules, and check that"
                    + " no service holds them on loopback alone.");
        }
        String options =
                closed.stream().map(port -> " --add-port=" + port + "/tcp").collect(Collectors.joining());
        return verdict.withRemedy("firewall-cmd" + options, "firewall-cmd --permanent" + options);
    }

    Verdict judgeSource(String host) {
        List<Attempt> attempts = bySource.getOrDefault(host, List.of());
        if (attempts.isEmpty()) {
            return Verdict.couldNotCheck("no other host was listening");
        }
        List<Endpoint> missed = attempts.stream()
                .filter(attempt -> !attempt.outcome().equals(OPEN) && reached(attempt.target()))
                .map(Attempt::target)
                .toList();
        if (missed.isEmpty()) {
            return Verdict.pass("reaches the others");
        }
        return Verdict.fail("cannot reach "
                        + HostList.compress(missed.stream().map(Endpoint::host).toList()) + " on "
                        + list(missed.stream().map(Endpoint::port).distinct().toList()) + ", though others can")
                .withAdvice(
                        "Check this host's routes, name resolution and outgoing rules, and the rules that name it.");
    }

    private boolean reached(Endpoint endpoint) {
        return outcomes.getOrDefault(endpoint, Set.of()).contains(OPEN);
    }

    /** Whether anything listened on the port: our listener, or a service that already had the port. */
    private static boolean listenedOn(int port, ProbeFields listener) {
        return listener.all("refused").stream()
                .noneMatch(line -> line.startsWith(port + " ") && !line.contains("in use"));
    }
}
