package dev.fanfleet.core.internal.time;

import dev.fanfleet.core.OperationInterruptedException;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.TimeUnit;

/** The clock and sleeping, together, so that a test can run both in virtual time. */
public interface Timekeeper {
    Timekeeper SYSTEM = new Timekeeper() {
        @Override
        public Instant now() {
            return Instant.now();
        }

        @Override
        public long nanoTime() {
            return System.nanoTime();
        }

        @Override
        public void sleep(Duration duration) {
            try {
                TimeUnit.NANOSECONDS.sleep(Math.max(1, TimeUnit.NANOSECONDS.convert(duration)));
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                throw new OperationInterruptedException("Interrupted while waiting", e);
            }
        }
    };

    /** The wall-clock time, for timestamps. */
    Instant now();

    /** A monotonic clock, for time limits. */
    long nanoTime();

    /** Throws {@link OperationInterruptedException}, with the flag set, on an interrupt. */
    void sleep(Duration duration);

    default Deadline deadline(Duration limit) {
        return new Deadline(this, limit, nanoTime());
    }
}
