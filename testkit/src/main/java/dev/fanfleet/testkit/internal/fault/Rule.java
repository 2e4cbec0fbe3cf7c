package dev.fanfleet.testkit.internal.fault;

import java.util.Optional;
import java.util.Set;

/** An effect and where it applies. No operations means all of them. */
public record Rule(
        Effect effect, Set<String> operations, Optional<String> subject, int skip, long times, double probability) {
    public static Rule once(Effect effect) {
        return new Rule(effect, Set.of(), Optional.empty(), 0, 1, 1);
    }
}
