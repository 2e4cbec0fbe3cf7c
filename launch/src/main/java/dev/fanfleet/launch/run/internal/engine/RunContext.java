package dev.fanfleet.launch.run.internal.engine;

import dev.fanfleet.core.Event;
import dev.fanfleet.core.FanfleetException;
import dev.fanfleet.core.OperationInterruptedException;
import dev.fanfleet.core.internal.time.Poller;
import dev.fanfleet.launch.run.Run;
import dev.fanfleet.launch.run.internal.jobs.RunJobs;
import dev.fanfleet.launch.run.internal.state.JobRecord;
import dev.fanfleet.launch.run.internal.state.RunRecord;
import java.time.Duration;
import java.util.List;
import java.util.function.Supplier;

/** What the steps of a run share: its latest record, and the checks of the lease and of a request to cancel. Not thread-safe. */
final class RunContext {
    private static final Duration TICK = Duration.ofSeconds(1);

    final Run run;
    final RunJobs jobs;
    final RunFiles files;
    final RunnerSettings settings;
    final Outages outages;
    final Workers workers;
    private final RunLease lease;
    private RunRecord record;

    /** Ends the current step, because the run is to be cancelled. */
    static final class CancelRequested extends RuntimeException {
        private static final long serialVersionUID = 1L;
    }

    RunContext(RunOperation operation, RunLease lease, Workers workers, RunRecord record) {
        this.run = operation.run();
        this.jobs = operation.jobs();
        this.files = operation.files();
        this.settings = operation.settings();
        this.outages = new Outages(settings);
        this.workers = workers;
        this.lease = lease;
        this.record = record;
    }

    RunRecord record() {
        return record;
    }

    JobRecord job() {
        return record.job().orElseThrow();
    }

    void save(RunRecord next) {
        record = lease.write(next);
    }

    /** Comes before each change to the cluster or the datasets. Throws unless this runner may go on. */
    void check() {
        lease.check();
        throwIfCancelled();
    }

    /** As {@link #check}, from what the last renewal of the lease found. */
    void checkIfDue() {
        lease.checkIfDue();
        throwIfCancelled();
    }

    /** A run that is already ending goes on to its release. */
    private void throwIfCancelled() {
        if (record.ending().isEmpty() && lease.isCancelled(record)) {
            throw new CancelRequested();
        }
    }

    /** Asks about the job. An error says nothing of the job's health, so it is waited out like an outage. */
    <T> T ask(Supplier<T> question) {
        return new Outages(settings, e -> e instanceof FanfleetException && isFailure(e))
                .get(question, lease::checkIfDue);
    }

    void pause(Duration duration) {
        Poller.every(settings.time(), TICK).until(duration, () -> {
            checkIfDue();
            return false;
        });
    }

    /** Makes a slow call, which is interrupted if the run is cancelled. */
    void cancellably(Runnable call) {
        check();
        workers.runAll(List.of(call), this::checkIfDue);
    }

    void emit(Event.Kind kind, String step, String message) {
        settings.events()
                .emit(Event.builder(kind, step, message).subject(run.name()).build());
    }

    /** Whether an exception is the failure of one step, and not a reason for this runner to stop or to cancel the run. */
    static boolean isFailure(RuntimeException e) {
        return !(e instanceof CancelRequested
                || e instanceof CannotContinueException
                || e instanceof OperationInterruptedException);
    }

    /** A supply of the user's own may throw anything. */
    static String describe(RuntimeException e) {
        return e instanceof FanfleetException ? String.valueOf(e.getMessage()) : e.toString();
    }
}
