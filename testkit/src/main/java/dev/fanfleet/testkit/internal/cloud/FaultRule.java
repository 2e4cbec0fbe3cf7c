package dev.fanfleet.testkit.internal.cloud;

import java.util.Optional;
import java.util.Set;

/** An effect, and when it applies. An empty set of operations means all operations. */
public record FaultRule(
        Effect effect, Set<String> operations, Optional<String> subject, int skip, long times, double probability) {
    public static FaultRule once(Effect effect) {
        return new FaultRule(effect, Set.of(), Optional.empty(), 0, 1, 1);
    }
}
