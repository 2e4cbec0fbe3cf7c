package dev.fanfleet.oci.storage.internal.cloud;

import dev.fanfleet.core.internal.time.Timekeeper;
import io.github.resilience4j.ratelimiter.RateLimiter;
import io.github.resilience4j.ratelimiter.RateLimiterConfig;
import java.time.Duration;

/** Spaces the requests of all threads: by the rate that was set, and further apart after a 429. */
final class Pace {
    private static final int BURSTS_PER_SECOND = 20;
    private static final long FIRST_GAP = Duration.ofMillis(100).toNanos();
    private static final long WIDEST_GAP = Duration.ofSeconds(2).toNanos();

    private final Timekeeper time;
    private final RateLimiter limiter;
    private long gap;
    private long nextTurn;
    private int slowdowns;

    Pace(Timekeeper time, int requestsPerSecond) {
        int burst = Math.max(1, requestsPerSecond / BURSTS_PER_SECOND);
        this.time = time;
        this.nextTurn = time.nanoTime();
        this.limiter = RateLimiter.of(
                "oci",
                RateLimiterConfig.custom()
                        .limitForPeriod(burst)
                        .limitRefreshPeriod(Duration.ofSeconds(burst).dividedBy(requestsPerSecond))
                        .timeoutDuration(Duration.ofDays(365))
                        .build());
    }

    /** Waits until a request may go, and returns a ticket for {@link #throttled}. */
    int awaitTurn() {
        int ticket;
        long wait;
        synchronized (this) {
            long now = time.nanoTime();
            long queued = Math.max(0, nextTurn - now);
            nextTurn = now + queued + gap;
            ticket = slowdowns;
            wait = Math.max(queued, limiter.reservePermission());
        }
        if (wait > 0) {
            time.sleep(Duration.ofNanos(wait));
        }
        return ticket;
    }

    /** Halves the pace, once for all the requests that were sent at the old one. */
    synchronized void throttled(int ticket) {
        if (ticket == slowdowns) {
            slowdowns++;
            gap = Math.min(WIDEST_GAP, Math.max(FIRST_GAP, gap * 2));
        }
    }

    synchronized void served() {
        gap = gap * 9 / 10;
    }
}
