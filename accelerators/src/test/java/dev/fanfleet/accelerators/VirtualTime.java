package dev.fanfleet.accelerators;

import dev.fanfleet.core.internal.time.Timekeeper;
import java.time.Duration;
import java.time.Instant;

/** A clock that moves only when something sleeps, and then runs an action. */
final class VirtualTime implements Timekeeper {
    private final Runnable onSleep;
    private long nanos;

    VirtualTime(Runnable onSleep) {
        this.onSleep = onSleep;
    }

    @Override
    public Instant now() {
        return Instant.EPOCH.plusNanos(nanos);
    }

    @Override
    public long nanoTime() {
        return nanos;
    }

    @Override
    public void sleep(Duration duration) {
        nanos += duration.toNanos();
        onSleep.run();
    }
}
