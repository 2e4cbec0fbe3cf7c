package dev.fanfleet.testkit.internal.cloud;

import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Comparator;
import java.util.PriorityQueue;
import java.util.Queue;

/** Changes that are due later. No thread runs them: whoever looks next catches up with the clock first. */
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

    /** While a change runs, the time at which it was due, so that those it schedules are not late. */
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
