package dev.fanfleet.launch.preflight.internal.health;

import dev.fanfleet.core.internal.text.MessageText;
import dev.fanfleet.core.internal.value.Require;
import dev.fanfleet.launch.preflight.Check;
import dev.fanfleet.launch.preflight.Inspection;
import dev.fanfleet.launch.preflight.Verdict;
import dev.fanfleet.launch.preflight.internal.probe.NamedCheck;
import dev.fanfleet.launch.preflight.internal.probe.ProbeFields;
import dev.fanfleet.launch.preflight.internal.probe.ProbeScript;
import dev.fanfleet.launch.preflight.internal.probe.Probes;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;

/** Counts the active InfiniBand and RoCE ports. Hosts have unused ports, so a port that is down is no fault by itself. */
public record RdmaCheck(OptionalInt minimum) {
    private static final ProbeScript SCRIPT = new ProbeScript(RdmaCheck.class, "health.sh");
    private static final String UP = "ACTIVE, LinkUp";

    /** The state of each port, by a name such as {@code mlx5_0/1}. */
    private record Ports(Map<String, String> states) {
        static Ports read(String output) {
            Map<String, String> states = new TreeMap<>();
            for (String port : new ProbeFields(output).all("port")) {
                String[] nameAndState = port.split(" ", 2);
                states.put(nameAndState[0], nameAndState[1].replaceAll("\\d+: ", ""));
            }
            return new Ports(states);
        }

        List<String> active() {
            return states.keySet().stream()
                    .filter(name -> UP.equals(states.get(name)))
                    .toList();
        }
    }

    public RdmaCheck {
        minimum.ifPresent(ports -> Require.positive("minimum", ports));
    }

    public Check check() {
        String wanted =
                minimum.isPresent() ? "at least " + minimum.getAsInt() + " active" : "as many active as on most hosts";
        return new NamedCheck("RDMA ports", wanted, this::inspect);
    }

    private void inspect(Inspection inspection) {
        Map<String, Ports> hosts = new LinkedHashMap<>();
        Probes.forEachHost(
                inspection, SCRIPT.call("rdma_ports"), (host, output) -> hosts.put(host, Ports.read(output)));
        int expected = minimum.orElseGet(() -> commonCount(hosts.values()));
        Set<String> inUse = hosts.values().stream()
                .map(Ports::active)
                .filter(active -> active.size() >= expected)
                .flatMap(List::stream)
                .collect(Collectors.toSet());
        hosts.forEach((host, ports) -> inspection.report(
                host, ports.active().size() < expected ? tooFew(ports, expected, inUse) : enough(ports, hosts.size())));
    }

    /** The most common number of active ports, and the higher one in a tie. */
    private static int commonCount(Collection<Ports> hosts) {
        return hosts.stream()
                .collect(Collectors.groupingBy(ports -> ports.active().size(), Collectors.counting()))
                .entrySet()
                .stream()
                .max(Map.Entry.<Integer, Long>comparingByValue().thenComparing(Map.Entry.comparingByKey()))
                .map(Map.Entry::getKey)
                .orElse(0);
    }

    /** Names the ports that good hosts use, and this one does not. Without good hosts, it names all that are down. */
    private static Verdict tooFew(Ports ports, int expected, Set<String> inUse) {
        Set<String> down = new TreeSet<>(inUse.isEmpty() ? ports.states().keySet() : inUse);
        ports.active().forEach(down::remove);
        String details = down.stream()
                .map(name -> "; " + name + " is " + ports.states().getOrDefault(name, "missing"))
                .collect(Collectors.joining());
        return Verdict.fail(ports.active().size() + " active, not " + expected + details)
                .withAdvice("Reboot the host. If a port stays down, report it to the provider: the cause may be its"
                        + " cable or switch.");
    }

    private Verdict enough(Ports ports, int hosts) {
        int active = ports.active().size();
        String found = active + " of " + MessageText.count(ports.states().size(), "port") + " active";
        if (ports.states().isEmpty()) {
            return Verdict.notApplicable("no RDMA device");
        }
        if (active == 0) {
            return Verdict.warn(found).withAdvice("If jobs need RDMA, report the hosts to the provider.");
        }
        return minimum.isEmpty() && hosts == 1 && active < ports.states().size()
                ? Verdict.notApplicable(found + ", and no other host to compare with")
                : Verdict.pass(active + " active");
    }
}
