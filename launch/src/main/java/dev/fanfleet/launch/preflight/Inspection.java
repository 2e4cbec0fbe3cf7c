package dev.fanfleet.launch.preflight;

import dev.fanfleet.core.InvalidValueException;
import dev.fanfleet.core.internal.value.Require;
import dev.fanfleet.launch.preflight.internal.engine.CheckRun;
import dev.fanfleet.launch.preflight.internal.engine.CheckedHost;
import dev.fanfleet.launch.preflight.internal.probe.Probes;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.UnaryOperator;

/**
 * A {@link Check}'s view of the hosts during one run. Use it only inside {@link Check#inspect}, on the calling thread.
 *
 * <p>{@code probe} reads like a plain blocking call, but it waits until every other check has asked too, and all the
 * probes are then sent together. So a run costs each host as many round trips as its longest check has probes.
 */
public final class Inspection {
    private final CheckRun run;
    private final Map<String, CheckedHost> hosts = new LinkedHashMap<>();
    private final UnaryOperator<Verdict> adjustment;

    Inspection(CheckRun run, List<CheckedHost> hosts, UnaryOperator<Verdict> adjustment) {
        this.run = run;
        this.adjustment = adjustment;
        hosts.forEach(host -> this.hosts.put(host.name(), host));
    }

    /** The names of the hosts to check, in the caller's order, whether they answer or not. */
    public List<String> hosts() {
        return List.copyOf(hosts.keySet());
    }

    /** The name or address by which the other hosts reach this one; see {@link Preflight.Builder#putAddress}. */
    public String address(String host) {
        return host(host).address();
    }

    /**
     * Runs a probe on all hosts, and gives each one's standard output without trailing white space, in the order of
     * {@link #hosts()}. A host where the probe did not succeed is left out, here and in later steps, and has already
     * been reported as {@link Status#COULD_NOT_CHECK}. A check may take up to 20 steps.
     */
    public Map<String, String> probe(Probe probe) {
        return probe(Probes.each(hosts.keySet(), host -> probe));
    }

    /** Like {@link #probe(Probe)}, with a probe of its own for each host that is a key. */
    public Map<String, String> probe(Map<String, Probe> probeByHost) {
        return run.probe(inOrder(probeByHost));
    }

    /**
     * Registers a probe that runs on all hosts after all checks have ended, even if this check throws or the run is
     * interrupted. Call it before the step that leaves something behind. If the clean-up fails on a host, that host's
     * result is at best {@link Status#WARN}, and the clean-up is added to its remedy.
     */
    public void cleanUpWith(Probe probe) {
        cleanUpWith(Probes.each(hosts.keySet(), host -> probe));
    }

    /** Like {@link #cleanUpWith(Probe)}, with a probe of its own for each host that is a key. */
    public void cleanUpWith(Map<String, Probe> probeByHost) {
        run.cleanUpWith(inOrder(probeByHost));
    }

    /**
     * Reports a verdict for a host. If there are several, the first of the most severe counts. A host without a verdict
     * is {@link Status#COULD_NOT_CHECK}.
     *
     * @throws InvalidValueException if the host is not one of {@link #hosts()}
     */
    public void report(String host, Verdict verdict) {
        run.report(host(host).name(), adjustment.apply(Objects.requireNonNull(verdict, "verdict")));
    }

    void waitUntilAlone() {
        run.waitUntilAlone();
    }

    Inspection advisory() {
        return new Inspection(run, List.copyOf(hosts.values()), Verdict::asWarning);
    }

    Inspection narrowedTo(Set<String> chosen) {
        chosen.forEach(this::host);
        hosts.keySet().stream()
                .filter(host -> !chosen.contains(host))
                .forEach(host -> report(host, Verdict.notApplicable("meant for other hosts")));
        List<CheckedHost> kept = hosts.values().stream()
                .filter(host -> chosen.contains(host.name()))
                .toList();
        return new Inspection(run, kept, adjustment);
    }

    CheckedHost host(String name) {
        CheckedHost host = hosts.get(name);
        if (host == null) {
            throw Require.refusal("host", name, "must be one of the hosts being checked");
        }
        return host;
    }

    private Map<String, Probe> inOrder(Map<String, Probe> probeByHost) {
        probeByHost.keySet().forEach(this::host);
        Map<String, Probe> ordered = new LinkedHashMap<>();
        hosts.keySet().stream()
                .filter(probeByHost::containsKey)
                .forEach(host -> ordered.put(host, probeByHost.get(host)));
        return ordered;
    }
}
