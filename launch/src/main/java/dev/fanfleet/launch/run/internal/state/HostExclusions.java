package dev.fanfleet.launch.run.internal.state;

import dev.fanfleet.launch.run.Attempt;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/**
 * The hosts that a run's next job avoids.
 *
 * @param unhealthy those that failed a preflight. They are never used again
 * @param suspect those that were to blame twice. A fault in the program can do that to any host, so they are still used if
 *     the job cannot run without them
 */
public record HostExclusions(List<String> unhealthy, List<String> suspect) {
    public static HostExclusions of(List<AttemptRecord> attempts) {
        Set<String> unhealthy = new TreeSet<>();
        Set<String> blamedOnce = new HashSet<>();
        Set<String> suspect = new TreeSet<>();
        for (AttemptRecord attempt : attempts) {
            for (String host : attempt.end().blamed()) {
                if (attempt.end().outcome() == Attempt.Outcome.PREFLIGHT_FAILED) {
                    unhealthy.add(host);
                } else if (!blamedOnce.add(host)) {
                    suspect.add(host);
                }
            }
        }
        suspect.removeAll(unhealthy);
        return new HostExclusions(List.copyOf(unhealthy), List.copyOf(suspect));
    }

    public List<String> all() {
        return Stream.concat(unhealthy.stream(), suspect.stream()).sorted().toList();
    }
}
