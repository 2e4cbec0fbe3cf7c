package dev.fanfleet.core.internal.time;

import java.time.Duration;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;

/**
 * Repeats a check until it succeeds or a time limit passes. The check runs at once, and a last time after the limit. An
 * interrupt ends the wait, as it does {@link Timekeeper#sleep}.
 *
 * @param pause gives the pause before the next check, from the time waited so far
 */
public record Poller(Timekeeper time, UnaryOperator<Duration> pause) {
    public static Poller every(Timekeeper time, Duration interval) {
        return new Poller(time, waited -> interval);
    }

    /** The check's first result, or nothing if it gave none in time. */
    public <T> Optional<T> poll(Duration limit, Supplier<Optional<T>> check) {
        Deadline deadline = time.deadline(limit);
        while (true) {
            boolean last = deadline.passed();
            Optional<T> result = check.get();
            if (result.isPresent() || last) {
                return result;
            }
            deadline.pause(pause.apply(limit.minus(deadline.remaining())));
        }
    }

    /** Whether the condition came true in time. */
    public boolean until(Duration limit, BooleanSupplier condition) {
        return poll(limit, () -> condition.getAsBoolean() ? Optional.of(true) : Optional.empty())
                .isPresent();
    }
}
