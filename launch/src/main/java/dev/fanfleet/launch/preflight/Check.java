package dev.fanfleet.launch.preflight;

import dev.fanfleet.core.InvalidValueException;
import dev.fanfleet.core.internal.value.Require;
import dev.fanfleet.launch.preflight.internal.probe.Majority;
import dev.fanfleet.launch.preflight.internal.probe.NamedCheck;
import dev.fanfleet.launch.preflight.internal.probe.Probes;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;

/**
 * One thing that should be true of the hosts. {@link Checks} has ready ones. Most others are one call to {@link
 * #onEachHost} or {@link #sameOnAllHosts}; implement the interface for a check that takes several steps.
 *
 * <p>A check needs no code for dead hosts, time limits or batching. Whatever goes wrong, in a probe or in the check
 * itself, ends as {@link Status#COULD_NOT_CHECK} for the hosts concerned, and does not affect other checks.
 */
public interface Check {
    /**
     * Runs a probe on every host and judges each host's output separately. If {@code judge} throws, only that host's
     * result is "could not check".
     */
    static Check onEachHost(String name, String wanted, Probe probe, Function<String, Verdict> judge) {
        return new NamedCheck(
                name,
                wanted,
                inspection -> Probes.forEachHost(
                        inspection, probe, (host, output) -> inspection.report(host, judge.apply(output))));
    }

    /** Fails the hosts where a probe prints something other than on most hosts; all of them if there is a tie. */
    static Check sameOnAllHosts(String name, Probe probe) {
        return new NamedCheck(name, "the same on all hosts", inspection -> {
            Map<String, String> outputs = inspection.probe(probe);
            Majority<String> majority = Majority.of(outputs.values());
            outputs.forEach((host, output) -> inspection.report(host, majority.judge(output)));
        });
    }

    /** A short name on one line, such as {@code open files}. */
    String name();

    /** What passes, on one line, such as {@code at least 65536}. */
    String wanted();

    /**
     * Probes the hosts and reports a verdict for each. It is called once for each run, on its own thread, and never
     * while another check of that run is executing Java code. It should not block, except in its probes.
     */
    void inspect(Inspection inspection);

    /** This check, with its failures turned into warnings. "Could not check" is unchanged. */
    default Check advisory() {
        return new NamedCheck(name(), wanted(), inspection -> inspect(inspection.advisory()));
    }

    /**
     * This check on the named hosts only; on the others it is not applicable. If one of the names is not a host of the
     * run, no host is checked.
     *
     * @throws InvalidValueException if no host is named
     */
    default Check onlyOn(Iterable<String> hosts) {
        Set<String> chosen = new HashSet<>();
        hosts.forEach(chosen::add);
        Require.that(!chosen.isEmpty(), "hosts", chosen, "must name a host");
        return new NamedCheck(name(), wanted(), inspection -> inspect(inspection.narrowedTo(chosen)));
    }

    /** Like {@link #onlyOn(Iterable)}. */
    default Check onlyOn(String... hosts) {
        return onlyOn(List.of(hosts));
    }
}
