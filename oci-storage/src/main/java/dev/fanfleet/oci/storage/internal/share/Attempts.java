package dev.fanfleet.oci.storage.internal.share;

import dev.fanfleet.core.FanfleetException;
import dev.fanfleet.core.OutcomeUnknownException;
import dev.fanfleet.core.WaitTimeoutException;
import dev.fanfleet.core.internal.time.Deadline;
import dev.fanfleet.oci.storage.OciException;
import dev.fanfleet.oci.storage.internal.work.Context;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The tries at one change. After an error the cloud is looked at again before the step decides what that meant. */
final class Attempts {
    private static final Duration CONFLICT_LIMIT = Duration.ofMinutes(2);
    private static final Duration EFFECT_LIMIT = Duration.ofSeconds(30);
    private static final int NOT_FOUND_ATTEMPTS = 5;
    private static final int MOST_ACCEPTANCES = 3;

    private final Coordinator coordinator;
    private final Context context;
    private boolean sending;
    private int acceptances;
    private @Nullable Deadline takingEffect;
    private @Nullable RuntimeException error;
    private int errors;
    private long erredAt;
    private @Nullable Deadline backoff;
    private @Nullable Deadline unexplained;
    private @Nullable Deadline patience;

    Attempts(Coordinator coordinator) {
        this.coordinator = coordinator;
        this.context = coordinator.context;
    }

    <T> boolean send(boolean urgent, Supplier<T> request, Consumer<T> reply) {
        sending = true;
        coordinator.workers.submit(
                urgent,
                request,
                answer -> {
                    sending = false;
                    acceptances++;
                    takingEffect = context.time().deadline(EFFECT_LIMIT.plus(context.settleTime()));
                    error = null;
                    patience = null;
                    reply.accept(answer);
                    coordinator.news();
                },
                e -> {
                    sending = false;
                    error = e;
                    erredAt = context.time().nanoTime() + 1;
                    backoff = context.time().deadline(context.cloud().backoff(++errors));
                });
        return false;
    }

    /** Whether a request is out, or the look that follows an error is still to come. */
    boolean pending() {
        if (!sending && error != null && !coordinator.view.lookedSince(erredAt)) {
            coordinator.watchAll();
            return true;
        }
        return sending;
    }

    /**
     * For a resource that still looks alive: whether its removal was accepted so lately that it may yet show. An older
     * one has failed, and is to be sent again.
     */
    boolean removalMayYetShow(String what) {
        if (takingEffect != null && !takingEffect.passed()) {
            return true;
        }
        if (acceptances >= MOST_ACCEPTANCES) {
            throw new FanfleetException("OCI accepted the removal of " + what + " " + acceptances
                    + " times, and it is still there. Look at it in the Console.");
        }
        return false;
    }

    int errors() {
        return errors;
    }

    Optional<RuntimeException> error() {
        return Optional.ofNullable(error);
    }

    /** An error that no look can excuse, short of finding the change made. */
    Optional<RuntimeException> lastingError() {
        return error().filter(e -> !refused(409));
    }

    boolean refused(int status) {
        return error instanceof OciException refusal && refusal.status() == status;
    }

    boolean refused(String code) {
        Throwable last = error instanceof OutcomeUnknownException unknown ? unknown.getCause() : error;
        return last instanceof OciException refusal && refusal.code().equals(code);
    }

    /** Whether the view has had time to show all that was so at the last error. */
    boolean caughtUp() {
        return coordinator.view.lookedSince(erredAt + context.settleTime().toNanos());
    }

    /**
     * Whether it is time for a request. A conflict that the view explains is waited out; any other is retried for two
     * minutes, and then thrown.
     */
    boolean due(boolean explained, String what) {
        if (error == null || backoff == null) {
            return true;
        }
        requirePatience(what);
        coordinator.watchAll();
        if (explained) {
            unexplained = null;
            return errors == 1 && backoff.passed();
        }
        if (unexplained == null) {
            unexplained = context.time().deadline(CONFLICT_LIMIT);
        }
        if (unexplained.passed()) {
            throw error;
        }
        return backoff.passed();
    }

    /** As {@link #due}, for a removal. A 404 is asked again, since only the view can tell that something is gone. */
    boolean dueForRemoval(boolean explained, String what) {
        if (error != null && !refused(409) && !(refused(404) && errors < NOT_FOUND_ATTEMPTS)) {
            throw error;
        }
        return due(explained && refused(409), what);
    }

    /** Forgets the error, as the step now waits for its cause to pass. */
    void forgive() {
        error = null;
    }

    /** Lets an unexplained conflict be retried for as long as any other wait. */
    void excuse() {
        unexplained = null;
    }

    /** Throws once this wait, which began with the first call or the last accepted request, is past the limit. */
    void requirePatience(String what) {
        if (patience == null) {
            patience = context.time().deadline(context.waitLimit());
        }
        if (patience.passed()) {
            WaitTimeoutException timeout = context.timeout(what
                    + error().map(e -> " [last answer: " + e.getMessage() + "]").orElse(""));
            error().ifPresent(timeout::addSuppressed);
            throw timeout;
        }
    }

    /** Starts the wait afresh, as a stage of it has ended. */
    void renewPatience() {
        patience = null;
    }
}
