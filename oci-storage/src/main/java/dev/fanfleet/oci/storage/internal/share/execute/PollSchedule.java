package dev.fanfleet.oci.storage.internal.share.execute;

import dev.fanfleet.core.internal.time.Timekeeper;
import dev.fanfleet.oci.storage.internal.work.StorageServices;
import java.time.Duration;

/**
 * Decides when the executor lists again: less often the longer nothing happens or the more requests are still to be sent, and
 * for at most half of the time.
 */
final class PollSchedule {
    private static final int MOST_POLLS_PER_BACKLOG = 100;

    private final Timekeeper time;
    private long lastProgress;
    private long lastPoll;
    private long lastPollTook;

    PollSchedule(Timekeeper time) {
        this.time = time;
        this.lastPoll = time.nanoTime();
        this.lastProgress = lastPoll;
    }

    /** Goes back to the shortest interval, since more tends to follow a change. */
    void reset() {
        lastProgress = time.nanoTime();
    }

    /** {@code backlog} is how long the request rate needs for the steps that are open. */
    Duration untilNextPoll(Duration backlog) {
        long now = time.nanoTime();
        long interval = StorageServices.pollInterval(Duration.ofNanos(now - lastProgress))
                .toNanos();
        long least = Math.max(lastPollTook, backlog.toNanos() / MOST_POLLS_PER_BACKLOG);
        return Duration.ofNanos(Math.max(interval, least) - (now - lastPoll));
    }

    void poll(Runnable listing) {
        long start = time.nanoTime();
        listing.run();
        lastPoll = time.nanoTime();
        lastPollTook = lastPoll - start;
    }
}
