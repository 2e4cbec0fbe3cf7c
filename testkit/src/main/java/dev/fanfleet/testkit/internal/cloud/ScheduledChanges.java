package dev.fanfleet.testkit.internal.cloud;

import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Comparator;
import java.util.PriorityQueue;
import java.util.Queue;

/**
 * State changes that are due later. No thread runs them: each access to the simulator first applies those that are due.
 */
final class ScheduledChanges {
    private record Due(Instant time, long order, Runnable change) {}

    private final InstantSource clock;
    private final Queue<Due> queue =
            new PriorityQueue<>(Comparator.comparing(Due::time).thenComparingLong(Due::order));
    private Instant now;
    private long scheduled;

    ScheduledChanges(InstantSource clock) {
        this.clock = clock;
        this.now = clock.instant();
    }

    /**
     * The current time. While a change runs, this is the time at which it was due, so that follow-up changes are not
     * late.
     */
    Instant now() {
        return now;
    }

    void after(Duration delay, Runnable change) {
        queue.add(new Due(now.plus(delay), scheduled++, change));
    }

    void catchUp() {
        Instant reading = clock.instant();
        Instant target = reading.isAfter(now) ? reading : now;
        while (!queue.isEmpty() && !queue.element().time().isAfter(target)) {
            Due due = queue.remove();
            now = due.time();
            due.change().run();
        }
        now = target;
    }
}
