package dev.fanfleet.oci.storage.internal.cloud;

import dev.fanfleet.core.internal.time.Timekeeper;
import java.time.Duration;

/** Spaces the requests of all threads further apart after a 429, and closer again as they succeed. Thread-safe. */
final class RequestThrottle {
    private static final long FIRST_GAP = Duration.ofMillis(100).toNanos();
    private static final long WIDEST_GAP = Duration.ofSeconds(2).toNanos();

    private final Timekeeper time;
    private long gap;
    private long nextRequest;
    private int slowdowns;

    RequestThrottle(Timekeeper time) {
        this.time = time;
        this.nextRequest = time.nanoTime();
    }

    /** Waits until a request may be sent. Returns the number of slowdowns so far, for {@link #throttled}. */
    int await() {
        int seen;
        long wait;
        synchronized (this) {
            long now = time.nanoTime();
            wait = Math.max(0, nextRequest - now);
            nextRequest = now + wait + gap;
            seen = slowdowns;
        }
        if (wait > 0) {
            time.sleep(Duration.ofNanos(wait));
        }
        return seen;
    }

    /** Halves the rate, once for all the requests that were sent at the old one. */
    synchronized void throttled(int slowdownsSeen) {
        if (slowdownsSeen == slowdowns) {
            slowdowns++;
            gap = Math.min(WIDEST_GAP, Math.max(FIRST_GAP, gap * 2));
        }
    }

    synchronized void succeeded() {
        gap = gap * 9 / 10;
    }
}
