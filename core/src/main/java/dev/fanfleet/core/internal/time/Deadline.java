package dev.fanfleet.core.internal.time;

import java.time.Duration;

/** A time limit, counted from a reading of the monotonic clock. The two are never added, so no limit can overflow. */
public record Deadline(Timekeeper time, Duration limit, long start) {
    public Duration elapsed() {
        return Duration.ofNanos(time.nanoTime() - start);
    }

    public Duration remaining() {
        Duration remaining = limit.minus(elapsed());
        return remaining.isNegative() ? Duration.ZERO : remaining;
    }

    public boolean passed() {
        return remaining().isZero();
    }

    /** Sleeps for the interval, or until the deadline if that comes first. */
    public void pause(Duration interval) {
        Duration remaining = remaining();
        time.sleep(interval.compareTo(remaining) < 0 ? interval : remaining);
    }
}
