package dev.fanfleet.oci.storage.internal.cloud;

import static java.util.Objects.requireNonNullElse;

import com.oracle.bmc.model.BmcException;
import dev.fanfleet.core.OperationInterruptedException;
import dev.fanfleet.core.OutcomeUnknownException;
import dev.fanfleet.core.internal.text.MessageText;
import dev.fanfleet.core.internal.time.Deadline;
import dev.fanfleet.core.internal.time.Timekeeper;
import dev.fanfleet.oci.storage.OciException;
import io.github.resilience4j.bulkhead.Bulkhead;
import io.github.resilience4j.bulkhead.BulkheadConfig;
import io.github.resilience4j.core.IntervalFunction;
import io.github.resilience4j.retry.Retry;
import io.github.resilience4j.retry.RetryConfig;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Sends each request at the common pace, and repeats it after a 429, a 5xx or silence. Keeps to the methods that
 * resilience4j 1.7 and 2.x have in common.
 */
final class Requests {
    static final int PAGE_SIZE = 1000;

    private static final Logger log = LoggerFactory.getLogger(Requests.class);
    private static final Duration CONFLICT_LIMIT = Duration.ofMinutes(2);
    private static final long FIRST_PAUSE_MILLIS = 250;
    private static final long LONGEST_PAUSE_MILLIS = 15_000;

    private final Timekeeper time;
    private final Random random;
    private final Duration retryLimit;
    private final Pace pace;
    private final Bulkhead bulkhead;

    Requests(Cloud.Settings settings) {
        this.time = settings.time();
        this.random = settings.random();
        this.retryLimit = settings.retryLimit();
        this.pace = new Pace(time, settings.requestsPerSecond());
        this.bulkhead = Bulkhead.of(
                "oci",
                BulkheadConfig.custom()
                        .maxConcurrentCalls(settings.parallelism())
                        .maxWaitDuration(Duration.ofDays(365))
                        .build());
    }

    /** One page of a listing, and the token of the next. */
    record Page<T>(Stream<T> items, @Nullable String next) {}

    interface Pager<T> {
        Page<T> page(@Nullable String token);
    }

    Instant now() {
        return time.now();
    }

    String newToken() {
        return new UUID(random.nextLong(), random.nextLong()).toString();
    }

    /** A pause that doubles with each attempt, spread out so that callers do not come back together. */
    Duration backoff(int attempt) {
        long longest = Math.min(LONGEST_PAUSE_MILLIS, FIRST_PAUSE_MILLIS << Math.min(attempt, 16));
        return Duration.ofMillis(longest / 2 + random.nextLong(longest / 2));
    }

    <T> T send(Action action, Supplier<T> request) {
        return send(action, () -> {}, request);
    }

    /** {@code before} runs just before each attempt leaves, and may call it off by throwing. */
    <T> T send(Action action, Runnable before, Supplier<T> request) {
        AtomicBoolean mayHaveActed = new AtomicBoolean();
        try {
            return repeat(retryLimit, Requests::passes, () -> sendOnce(action, before, request, mayHaveActed));
        } catch (OciException e) {
            // After a 404 or a 409 every caller looks at what exists, so those can stand as they are.
            if (action.changes() && mayHaveActed.get() && e.status() != 404 && e.status() != 409) {
                throw new OutcomeUnknownException(e.getMessage() + " The request may have taken effect.", e);
            }
            throw e;
        }
    }

    /** Empty on a 404, which may mean "forbidden" as well as "gone". */
    static <T> Optional<T> find(Supplier<T> read) {
        try {
            return Optional.of(read.get());
        } catch (OciException e) {
            if (e.status() == 404) {
                return Optional.empty();
            }
            throw e;
        }
    }

    /** Every page; an empty one is not the end. */
    <T> List<T> list(Action action, Pager<T> pager) {
        List<T> all = new ArrayList<>();
        String next = null;
        do {
            String token = next;
            Page<T> page = send(action, () -> pager.page(token));
            page.items().forEach(all::add);
            next = page.next();
        } while (next != null && !next.isEmpty());
        return all;
    }

    /** Repeats a change while it meets 409s, which often clear, unless {@code look} finds that it has happened. */
    <T> T despiteConflicts(Supplier<T> change, Supplier<Optional<T>> look) {
        return repeat(CONFLICT_LIMIT, e -> e.status() == 409, () -> {
            try {
                return change.get();
            } catch (OciException e) {
                return (e.status() == 409 ? look.get() : Optional.<T>empty()).orElseThrow(() -> e);
            }
        });
    }

    /** Repeats a removal while it meets 409s. Neither that nor a 404 is success unless {@code going} confirms it. */
    void remove(Runnable removal, BooleanSupplier going) {
        repeat(CONFLICT_LIMIT, e -> e.status() == 409, () -> {
            try {
                removal.run();
            } catch (OciException e) {
                if ((e.status() != 404 && e.status() != 409) || !going.getAsBoolean()) {
                    throw e;
                }
            }
            return true;
        });
    }

    private <T> T repeat(Duration limit, Predicate<OciException> passing, Supplier<T> attempt) {
        Deadline deadline = time.deadline(limit);
        // Retry would sleep on the system's clock, so the pause is taken here, on the one that tests can replace.
        IntervalFunction pause = attempts -> {
            deadline.pause(backoff(attempts));
            return 0L;
        };
        RetryConfig config = RetryConfig.custom()
                .maxAttempts(Integer.MAX_VALUE)
                .retryOnException(e -> e instanceof OciException refusal && passing.test(refusal) && !deadline.passed())
                .intervalFunction(pause)
                .build();
        return Retry.of("oci", config).executeSupplier(attempt);
    }

    private <T> T sendOnce(Action action, Runnable before, Supplier<T> request, AtomicBoolean mayHaveActed) {
        int ticket = pace.awaitTurn();
        before.run();
        try {
            T answer = bulkhead.executeSupplier(request);
            pace.served();
            return answer;
        } catch (RuntimeException e) {
            if (Thread.currentThread().isInterrupted()) {
                throw new OperationInterruptedException("Interrupted while trying to " + action.what(), e);
            }
            if (!(e instanceof BmcException failure)) {
                throw e;
            }
            OciException refusal = translate(action, failure);
            log.debug("{}", refusal.getMessage());
            if (refusal.status() == 429) {
                pace.throttled(ticket);
            } else if (passes(refusal)) {
                mayHaveActed.set(true);
            }
            throw refusal;
        }
    }

    private static boolean passes(OciException e) {
        boolean outOfCapacity = String.valueOf(e.getMessage()).contains("Out of host capacity");
        return e.status() == 0 || e.status() == 429 || (e.status() >= 500 && e.status() != 501 && !outOfCapacity);
    }

    private static OciException translate(Action action, BmcException e) {
        // A good status on a failure means that the body was cut off.
        int status = e.getStatusCode() < 300 ? 0 : e.getStatusCode();
        String code = requireNonNullElse(e.getServiceCode(), "");
        String requestId = requireNonNullElse(e.getOpcRequestId(), "");
        String said = status == 0 && e.getCause() != null
                ? e.getCause().toString()
                : MessageText.lastLines(requireNonNullElse(e.getUnmodifiedMessage(), ""));
        String answer = status == 0 ? "no answer" : (status + " " + code).strip();
        String message = "Cannot " + action.what() + ": " + said + " (" + answer
                + (requestId.isEmpty() ? "" : ", opc-request-id " + requestId) + "). " + action.remedy(status, code);
        return new OciException(message.strip(), status, code, requestId, e);
    }
}
