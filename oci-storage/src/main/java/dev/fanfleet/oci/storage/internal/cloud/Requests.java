package dev.fanfleet.oci.storage.internal.cloud;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.oracle.bmc.model.BmcException;
import dev.fanfleet.core.OperationInterruptedException;
import dev.fanfleet.core.OutcomeUnknownException;
import dev.fanfleet.core.internal.text.MessageText;
import dev.fanfleet.core.internal.time.Deadline;
import dev.fanfleet.oci.storage.OciException;
import io.github.resilience4j.bulkhead.Bulkhead;
import io.github.resilience4j.bulkhead.BulkheadConfig;
import io.github.resilience4j.ratelimiter.RateLimiter;
import io.github.resilience4j.ratelimiter.RateLimiterConfig;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Sends each request to OCI. A rate limiter keeps to {@code requestsPerSecond}, a bulkhead to {@code parallelism}, and a
 * request that gets a 429, a 5xx or no answer is repeated.
 */
final class Requests {
    static final int PAGE_SIZE = 1000;

    private static final Logger log = LoggerFactory.getLogger(Requests.class);
    private static final int BURSTS_PER_SECOND = 20;
    /** Two, since another thread may replace a principal's key while this one signs. */
    private static final int MOST_NEW_TOKENS = 2;

    private static final Duration UNTIL_INTERRUPTED = Duration.ofDays(365);

    private final OciClients.Options options;
    private final RetryPolicy retry;
    private final RequestThrottle throttle;
    private final RateLimiter rateLimiter;
    private final Bulkhead bulkhead;

    Requests(OciClients.Options options) {
        int burst = Math.max(1, options.requestsPerSecond() / BURSTS_PER_SECOND);
        this.options = options;
        this.retry = new RetryPolicy(options.time(), options.random());
        this.throttle = new RequestThrottle(options.time());
        this.rateLimiter = RateLimiter.of(
                "oci",
                RateLimiterConfig.custom()
                        .limitForPeriod(burst)
                        .limitRefreshPeriod(Duration.ofSeconds(burst).dividedBy(options.requestsPerSecond()))
                        .timeoutDuration(UNTIL_INTERRUPTED)
                        .build());
        this.bulkhead = Bulkhead.of(
                "oci",
                BulkheadConfig.custom()
                        .maxConcurrentCalls(options.parallelism())
                        .maxWaitDuration(UNTIL_INTERRUPTED)
                        .build());
    }

    /** One page of a listing, and the token of the next. */
    record Page<T>(Stream<T> items, @Nullable String next) {}

    interface Pager<T> {
        Page<T> page(@Nullable String token);
    }

    Instant now() {
        return options.time().now();
    }

    String newToken() {
        return new UUID(options.random().nextLong(), options.random().nextLong()).toString();
    }

    Duration timeToSend(int count) {
        return Duration.ofSeconds(count).dividedBy(options.requestsPerSecond());
    }

    Duration backoff(int failures) {
        return retry.backoff(failures);
    }

    <T> T send(RequestDescription description, Supplier<T> request) {
        return send(description, () -> {}, request);
    }

    /** {@code before} runs just before each try, and may cancel it by throwing. */
    <T> T send(RequestDescription description, Runnable before, Supplier<T> request) {
        AtomicBoolean mayHaveActed = new AtomicBoolean();
        try {
            return retry.repeat(
                    options.throttledRetryLimit(),
                    worthRepeating(),
                    () -> sendOnce(description, before, request, mayHaveActed));
        } catch (OciException e) {
            // After a 404 or a 409 every caller checks what exists, so those are passed on unchanged.
            if (description.changes() && mayHaveActed.get() && e.status() != 404 && e.status() != 409) {
                throw new OutcomeUnknownException(e.getMessage() + " The request may have taken effect.", e);
            }
            throw e;
        }
    }

    /** For one request: a 429 always is, and another transient error until {@code retryLimit} has passed without a 429. A 401 is if there may be a newer token. */
    private Predicate<OciException> worthRepeating() {
        AtomicReference<Deadline> limit = new AtomicReference<>(options.time().deadline(options.retryLimit()));
        AtomicInteger newTokens = new AtomicInteger();
        return e -> {
            if (e.status() == 401) {
                return newTokens.incrementAndGet() <= MOST_NEW_TOKENS
                        && options.credentials().discardToken();
            }
            if (e.status() == 429) {
                limit.set(options.time().deadline(options.retryLimit()));
            }
            return isTransient(e) && !requireNonNull(limit.get()).passed();
        };
    }

    /** As {@link #send}, for a read that is repeated only for so long. */
    <T> T readWithin(Duration limit, RequestDescription description, Supplier<T> request) {
        return retry.repeat(
                limit, Requests::isTransient, () -> sendOnce(description, () -> {}, request, new AtomicBoolean()));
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
    <T> List<T> list(RequestDescription description, Pager<T> pager) {
        List<T> all = new ArrayList<>();
        String next = null;
        do {
            String token = next;
            Page<T> page = send(description, () -> pager.page(token));
            page.items().forEach(all::add);
            next = page.next();
        } while (next != null && !next.isEmpty());
        return all;
    }

    /** Repeats a change while it meets 409s, which often clear, unless {@code find} shows that it has happened. */
    <T> T despiteConflicts(Supplier<T> change, Supplier<Optional<T>> find) {
        return retry.repeat(RetryPolicy.CONFLICT_LIMIT, e -> e.status() == 409, () -> {
            try {
                return change.get();
            } catch (OciException e) {
                return (e.status() == 409 ? find.get() : Optional.<T>empty()).orElseThrow(() -> e);
            }
        });
    }

    /** Repeats a removal while it meets 409s. Neither that nor a 404 is success unless {@code beingRemoved} confirms it. */
    void remove(Runnable removal, BooleanSupplier beingRemoved) {
        retry.repeat(RetryPolicy.CONFLICT_LIMIT, e -> e.status() == 409, () -> {
            try {
                removal.run();
            } catch (OciException e) {
                if ((e.status() != 404 && e.status() != 409) || !beingRemoved.getAsBoolean()) {
                    throw e;
                }
            }
            return true;
        });
    }

    private <T> T sendOnce(
            RequestDescription description, Runnable before, Supplier<T> request, AtomicBoolean mayHaveActed) {
        int slowdowns = throttle.await();
        try {
            RateLimiter.waitForPermission(rateLimiter);
            before.run();
            T answer = bulkhead.executeSupplier(request);
            throttle.succeeded();
            return answer;
        } catch (RuntimeException e) {
            if (Thread.currentThread().isInterrupted()) {
                throw new OperationInterruptedException("Interrupted while trying to " + description.what(), e);
            }
            if (!(e instanceof BmcException failure)) {
                throw e;
            }
            OciException refusal = translate(description, failure);
            log.debug("{}", refusal.getMessage());
            if (refusal.status() == 429) {
                throttle.throttled(slowdowns);
            } else if (isTransient(refusal)) {
                mayHaveActed.set(true);
            }
            throw refusal;
        }
    }

    private static boolean isTransient(OciException e) {
        boolean outOfCapacity = String.valueOf(e.getMessage()).contains("Out of host capacity");
        return e.status() == 0 || e.status() == 429 || (e.status() >= 500 && e.status() != 501 && !outOfCapacity);
    }

    private OciException translate(RequestDescription description, BmcException e) {
        // A 2xx status on a failure means that the body was cut off.
        int status = e.getStatusCode() < 300 ? 0 : e.getStatusCode();
        String code = requireNonNullElse(e.getServiceCode(), "");
        String requestId = requireNonNullElse(e.getOpcRequestId(), "");
        String said = status == 0 && e.getCause() != null
                ? e.getCause().toString()
                : MessageText.lastLines(requireNonNullElse(e.getUnmodifiedMessage(), ""));
        String answer = status == 0 ? "no answer" : (status + " " + code).strip();
        String message = "Cannot " + description.what() + ": " + said + " (" + answer
                + (requestId.isEmpty() ? "" : ", opc-request-id " + requestId) + "). "
                + (status == 401 ? options.credentials().remedy() : description.remedy(status, code));
        return new OciException(message.strip(), status, code, requestId, e);
    }
}
