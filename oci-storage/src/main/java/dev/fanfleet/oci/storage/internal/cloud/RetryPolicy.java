package dev.fanfleet.oci.storage.internal.cloud;

import dev.fanfleet.core.internal.time.Deadline;
import dev.fanfleet.core.internal.time.Timekeeper;
import dev.fanfleet.oci.storage.OciException;
import io.github.resilience4j.core.IntervalFunction;
import io.github.resilience4j.retry.Retry;
import io.github.resilience4j.retry.RetryConfig;
import java.time.Duration;
import java.util.Random;
import java.util.function.Predicate;
import java.util.function.Supplier;

/** Repeats a call with exponential backoff and jitter. Uses only methods that resilience4j 1.7 and 2.x have in common. */
public record RetryPolicy(Timekeeper time, Random random) {
    /** How long a 409 without a visible cause is retried. */
    public static final Duration CONFLICT_LIMIT = Duration.ofMinutes(2);

    private static final IntervalFunction BACKOFF = IntervalFunction.ofExponentialBackoff(500L, 2, 15_000L);

    /** The pause after so many failures. The jitter keeps callers from coming back together, and follows the seed in tests. */
    Duration backoff(int failures) {
        long longest = BACKOFF.apply(Math.min(failures, 16));
        return Duration.ofMillis(longest / 2 + random.nextLong(longest / 2));
    }

    /** Repeats the call while it fails with an error that {@code retryable} accepts, until the limit has passed. */
    <T> T repeat(Duration limit, Predicate<OciException> retryable, Supplier<T> call) {
        Deadline deadline = time.deadline(limit);
        RetryConfig config = RetryConfig.custom()
                .maxAttempts(Integer.MAX_VALUE)
                .retryOnException(
                        e -> e instanceof OciException refusal && retryable.test(refusal) && !deadline.passed())
                .intervalFunction(failures -> backoff(failures).toMillis())
                .build();
        // This context returns the pause and does not sleep, so that the sleep is on the clock that tests replace.
        Retry.AsyncContext<T> retry = Retry.of("oci", config).asyncContext();
        while (true) {
            try {
                return call.get();
            } catch (RuntimeException e) {
                long pause = retry.onError(e);
                if (pause < 0) {
                    throw e;
                }
                deadline.pause(Duration.ofMillis(pause));
            }
        }
    }
}
