package dev.fanfleet.testkit.internal.cloud;

import java.util.Optional;
import java.util.Set;

/** An effect and where it applies. No operations means all of them. */
public record FaultRule(
        Effect effect, Set<String> operations, Optional<String> subject, int skip, long times, double probability) {
    public static FaultRule once(Effect effect) {
        return new FaultRule(effect, Set.of(), Optional.empty(), 0, 1, 1);
    }
}
