package dev.fanfleet.launch.run.internal.engine;

import dev.fanfleet.core.HostUnreachableException;
import dev.fanfleet.core.OutcomeUnknownException;
import dev.fanfleet.core.internal.text.MessageText;
import dev.fanfleet.launch.internal.job.JobWaiter;
import dev.fanfleet.launch.internal.slurm.SlurmClient;
import dev.fanfleet.launch.run.internal.state.ShellRunStore;
import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Repeats a call while the login node, its file system or Slurm does not answer. */
record Outages(RunnerSettings settings, Predicate<RuntimeException> isOutage) {
    Outages(RunnerSettings settings) {
        this(
                settings,
                e -> e instanceof HostUnreachableException
                        || e instanceof OutcomeUnknownException
                        || e instanceof SlurmClient.TransientException
                        || e instanceof ShellRunStore.StoreException);
    }

    void retry(Runnable call) {
        get(() -> {
            call.run();
            return true;
        });
    }

    <T> T get(Supplier<T> call) {
        return get(call, () -> {});
    }

    /** What {@code afterFailure} throws ends the wait. */
    <T> T get(Supplier<T> call, Runnable afterFailure) {
        AtomicReference<@Nullable RuntimeException> last = new AtomicReference<>();
        return new JobWaiter(settings.time(), Duration.ofSeconds(15))
                .poller()
                .poll(settings.outageLimit(), () -> attempt(call, afterFailure, last))
                .orElseThrow(() -> new CannotContinueException(
                        "The cluster has not answered for " + MessageText.duration(settings.outageLimit())
                                + ". The job and its data are left as they are: run the run again to carry on. "
                                + Objects.requireNonNull(last.get()).getMessage(),
                        last.get()));
    }

    private <T> Optional<T> attempt(
            Supplier<T> call, Runnable afterFailure, AtomicReference<@Nullable RuntimeException> last) {
        try {
            return Optional.of(call.get());
        } catch (RuntimeException e) {
            if (!isOutage.test(e)) {
                throw e;
            }
            if (last.getAndSet(e) == null) {
                settings.events().warning("run", "Trying again: " + RunContext.describe(e));
            }
            afterFailure.run();
            return Optional.empty();
        }
    }
}
