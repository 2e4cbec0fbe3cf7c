package dev.fanfleet.oci.storage.internal.share.execute;

import dev.fanfleet.core.FanfleetException;
import dev.fanfleet.core.OperationInterruptedException;
import dev.fanfleet.core.OutcomeUnknownException;
import dev.fanfleet.core.WaitTimeoutException;
import dev.fanfleet.core.internal.time.Deadline;
import dev.fanfleet.oci.storage.OciException;
import dev.fanfleet.oci.storage.internal.cloud.OciClients;
import dev.fanfleet.oci.storage.internal.cloud.RetryPolicy;
import dev.fanfleet.oci.storage.internal.host.BeingDetachedException;
import dev.fanfleet.oci.storage.internal.work.StorageServices;
import dev.fanfleet.oci.storage.internal.work.WorkerPool;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Sends one task's requests, and decides when to repeat one that OCI refused. A refusal is judged only after a new listing,
 * which may show its cause, or that the change was made after all. Throttling and server errors never get here:
 * {@link OciClients} retries those.
 */
final class StepRetry {
    private static final Duration REMOVAL_SHOWS_WITHIN = Duration.ofSeconds(30);
    private static final Duration NODE_PAUSE = Duration.ofSeconds(1);
    private static final int MOST_NOT_FOUND = 5;
    private static final int MOST_ACCEPTED_REMOVALS = 3;

    /** In a large share, a single try can wait in the queue for all the time that conflicts are given. */
    private static final int LEAST_CONFLICTS = 8;

    private final TaskContext context;
    private final StorageServices services;
    private boolean sending;
    private int accepted;
    private int errors;
    private long failedAt;
    private @Nullable RuntimeException error;
    private @Nullable Deadline takingEffect;
    private @Nullable Deadline backoff;
    private @Nullable Deadline conflictLimit;
    private @Nullable Deadline timeout;
    private @Nullable Deadline nodeLimit;
    private @Nullable Deadline nodePause;

    StepRetry(TaskContext context) {
        this.context = context;
        this.services = context.services();
    }

    /** Runs the request on a worker, and later {@code reply} on this thread. */
    <T> Task.Status send(WorkerPool.Kind kind, Supplier<T> request, Consumer<T> reply) {
        sending = true;
        context.workers()
                .submit(
                        kind,
                        request,
                        answer -> {
                            sending = false;
                            accepted++;
                            takingEffect = services.time().deadline(REMOVAL_SHOWS_WITHIN.plus(services.settleTime()));
                            error = null;
                            timeout = null;
                            reply.accept(answer);
                            context.polls().reset();
                        },
                        e -> {
                            sending = false;
                            error = e;
                            failedAt = services.time().nanoTime() + 1;
                            backoff = services.time().deadline(services.cloud().backoff(++errors));
                        });
        return Task.Status.WAITING;
    }

    /** As {@link #send}, for a request whose answer does not matter. */
    Task.Status send(WorkerPool.Kind kind, Runnable request) {
        return send(
                kind,
                () -> {
                    request.run();
                    return true;
                },
                sent -> {});
    }

    /** For a node command, or other work that is not retried: starts it, and returns whether it has succeeded. Throws if it has failed. */
    <T> boolean runOnce(Supplier<T> work, Consumer<T> result) {
        if (error != null) {
            throw error;
        }
        if (accepted == 0 && !sending) {
            send(WorkerPool.Kind.NODE_COMMAND, work, result);
        }
        return accepted > 0;
    }

    /**
     * Whether the task has to pause because its node has refused with this kind of error. The error is forgotten, so that the
     * command is run again, until the limit has passed since the first.
     */
    boolean pausesAfter(Class<? extends RuntimeException> refusal, Duration limit, Runnable atFirst) {
        if (error != null && refusal.isInstance(error) && !sending && !limit.isZero()) {
            if (nodeLimit == null) {
                nodeLimit = services.time().deadline(limit);
                atFirst.run();
            }
            if (!nodeLimit.passed()) {
                error = null;
                nodePause = services.time().deadline(NODE_PAUSE);
            }
        }
        return nodePause != null && !nodePause.passed();
    }

    boolean accepted() {
        return accepted > 0;
    }

    /** Whether a request is under way, or has failed and nothing has been listed since. */
    boolean pending() {
        return sending || (error != null && !context.observer().cache().refreshedSince(failedAt));
    }

    boolean needsListing() {
        return error != null && !sending;
    }

    /** Whether listings have had time to show everything that was true when the last request failed. */
    boolean listingsCaughtUp() {
        return context.observer()
                .cache()
                .refreshedSince(failedAt + services.settleTime().toNanos());
    }

    int errors() {
        return errors;
    }

    Optional<RuntimeException> error() {
        return Optional.ofNullable(error);
    }

    /** The last error, if it is worth reporting: not a 409, an interrupt or a second writer. */
    Optional<RuntimeException> permanentError() {
        return error().filter(e ->
                !refused(409) && !(e instanceof OperationInterruptedException || e instanceof BeingDetachedException));
    }

    boolean refused(int status) {
        return error instanceof OciException refusal && refusal.status() == status;
    }

    boolean refused(String code) {
        Throwable last = error instanceof OutcomeUnknownException unknown ? unknown.getCause() : error;
        return last instanceof OciException refusal && refusal.code().equals(code);
    }

    /**
     * Whether it is time to send the request. A conflict whose cause the listings show is retried once, and then only when
     * that cause has gone. Any other is retried with backoff for two minutes, and then thrown.
     */
    boolean due(boolean causeIsVisible, String what) {
        if (error == null || backoff == null) {
            return true;
        }
        checkTimeout(what);
        if (causeIsVisible) {
            conflictLimit = null;
            return errors == 1 && backoff.passed();
        }
        if (conflictLimit == null) {
            conflictLimit = services.time().deadline(RetryPolicy.CONFLICT_LIMIT);
        }
        if (conflictLimit.passed() && errors >= LEAST_CONFLICTS) {
            throw error;
        }
        return backoff.passed();
    }

    /** As {@link #due}, for a removal. A 404 is retried too, since only a listing can show that something is gone. */
    boolean removalDue(boolean causeIsVisible, String what) {
        if (error != null && !refused(409) && !(refused(404) && errors < MOST_NOT_FOUND)) {
            throw error;
        }
        return due(causeIsVisible && refused(409), what);
    }

    /**
     * For a resource that is still listed as alive: whether OCI accepted its removal so recently that it may yet happen. If
     * not, the removal has failed and has to be sent again.
     */
    boolean removalUnderWay(String what) {
        if (takingEffect != null && !takingEffect.passed()) {
            return true;
        }
        if (accepted >= MOST_ACCEPTED_REMOVALS) {
            throw new FanfleetException("OCI accepted the removal of " + what + " " + accepted
                    + " times, and it is still there. Look at it in the Console.");
        }
        return false;
    }

    void clearError() {
        error = null;
    }

    void restartConflictLimit() {
        conflictLimit = null;
    }

    /** Throws once the task has waited longer than {@code waitLimit}, counted from its first wait or last accepted request. */
    void checkTimeout(String what) {
        if (timeout == null) {
            timeout = services.time().deadline(services.waitLimit());
        }
        if (timeout.passed()) {
            WaitTimeoutException late = services.timeout(what
                    + error().map(e -> " [last answer: " + e.getMessage() + "]").orElse(""));
            error().ifPresent(late::addSuppressed);
            throw late;
        }
    }

    void restartTimeout() {
        timeout = null;
    }
}
