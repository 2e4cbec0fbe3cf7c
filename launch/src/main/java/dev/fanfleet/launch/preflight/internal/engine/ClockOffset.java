package dev.fanfleet.launch.preflight.internal.engine;

/** Bounds, in milliseconds, on how far a host's clock is ahead of this machine's. */
public record ClockOffset(long least, long most) {
    static final ClockOffset UNKNOWN = new ClockOffset(Long.MIN_VALUE / 4, Long.MAX_VALUE / 4);

    /** Intersects the bounds. If they contradict each other, a clock was set in between, and the later bounds count. */
    ClockOffset narrowedBy(ClockOffset later) {
        ClockOffset both = new ClockOffset(Math.max(least, later.least), Math.min(most, later.most));
        return both.least <= both.most ? both : later;
    }

    public ClockOffset minus(long millis) {
        return new ClockOffset(least - millis, most - millis);
    }

    public long nearestToZero() {
        return Math.max(least, Math.min(0, most));
    }

    public long farthestFromZero() {
        return Math.max(Math.abs(least), Math.abs(most));
    }
}
