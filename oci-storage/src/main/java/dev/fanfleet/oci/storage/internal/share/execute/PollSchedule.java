package dev.fanfleet.oci.storage.internal.share.execute;

import dev.fanfleet.core.internal.time.Timekeeper;
import dev.fanfleet.oci.storage.internal.work.StorageServices;
import java.time.Duration;

/** Decides when the executor lists again: less often the longer nothing happens, and for at most half of the time. */
final class PollSchedule {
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

    Duration untilNextPoll() {
        long now = time.nanoTime();
        long interval = StorageServices.pollInterval(Duration.ofNanos(now - lastProgress))
                .toNanos();
        return Duration.ofNanos(Math.max(interval, lastPollTook) - (now - lastPoll));
    }

    void poll(Runnable listing) {
        long start = time.nanoTime();
        listing.run();
        lastPoll = time.nanoTime();
        lastPollTook = lastPoll - start;
    }
}
