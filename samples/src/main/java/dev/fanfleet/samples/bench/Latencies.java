package dev.fanfleet.samples.bench;

import java.time.Duration;

/** How long the simulated service takes; hydration is counted from a clone's creation. */
record Latencies(Duration available, Duration hydrated, Duration attached) {
    static final Latencies STANDARD =
            new Latencies(Duration.ofSeconds(2), Duration.ofSeconds(10), Duration.ofSeconds(3));
    static final Latencies NONE = new Latencies(Duration.ZERO, Duration.ZERO, Duration.ZERO);

    /** The least time in which any client could serve this many nodes, at eight readers and ten clones per volume. */
    Duration floor(int nodes) {
        if (nodes <= Scene.READERS_PER_VOLUME) {
            return attached;
        }
        int rounds = 0;
        for (long served = Scene.READERS_PER_VOLUME; served < nodes; served *= 11) {
            rounds++;
        }
        return hydrated.multipliedBy(rounds - 1L).plus(available).plus(attached);
    }
}
