package dev.fanfleet.launch.run.internal.engine;

import dev.fanfleet.core.FanfleetException;
import dev.fanfleet.core.InvalidValueException;
import dev.fanfleet.core.WaitTimeoutException;
import dev.fanfleet.core.internal.text.MessageText;
import dev.fanfleet.core.internal.time.Poller;
import dev.fanfleet.launch.JobState;
import dev.fanfleet.launch.run.Run;
import dev.fanfleet.launch.run.internal.jobs.RunJobs;
import dev.fanfleet.launch.run.internal.state.RunDescription;
import dev.fanfleet.launch.run.internal.state.RunRecord;
import dev.fanfleet.launch.run.internal.state.RunStore;
import java.nio.file.Files;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/** One call of a runner: decides whether the run starts, carries on or has ended, and hands it to a {@link Supervisor}. */
public record RunOperation(Run run, RunStore store, RunJobs jobs, RunFiles files, RunnerSettings settings) {
    /** The record that {@link #run} would carry on or return, or nothing if it would start a new run. */
    public Optional<RunRecord> preview() {
        jobs.check(JobLaunch.first(run));
        return recordToKeep(store.read(), false);
    }

    public RunRecord run(boolean restart) {
        jobs.check(JobLaunch.first(run));
        RunRecord ended;
        try (RunLease lease = RunLease.acquire(run.name(), store, settings)) {
            Optional<RunRecord> stored = store.read();
            if (stored.filter(this::needsOnlyRelease).isPresent()) {
                stored = Optional.of(supervise(lease, stored.get()));
            }
            Optional<RunRecord> kept = recordToKeep(stored, restart);
            if (kept.filter(RunRecord::released).isPresent()) {
                settings.events()
                        .finished(
                                "run",
                                "Run " + run.name()
                                        + " had already ended. Use restart to repeat one that did not succeed.");
                ended = kept.get();
            } else {
                kept.ifPresent(this::warnOfChangedUpload);
                ended = supervise(lease, kept.orElseGet(() -> lease.write(RunRecord.start(RunDescription.of(run)))));
            }
        }
        files.download(ended.ending().orElseThrow().state() == JobState.SUCCEEDED);
        return ended;
    }

    /** The request is recorded first. Whoever holds the lease, or takes it next, then carries it out. */
    public RunRecord cancel() {
        RunRecord record = store.read()
                .orElseThrow(() -> new FanfleetException("There is no run named " + run.name() + " in "
                        + run.launch().workingDirectory().orElseThrow() + ", so nothing was cancelled."));
        if (record.released()) {
            return record;
        }
        store.requestCancel(record.id());
        return Poller.every(settings.time(), Duration.ofSeconds(1))
                .poll(settings.stopLimit(), () -> endIfNoRunner(record))
                .orElseThrow(() -> new WaitTimeoutException(
                        "The runner of " + run.name() + " has not ended it within "
                                + MessageText.duration(settings.stopLimit())
                                + ". The request stands: cancel again to wait on.",
                        settings.stopLimit()));
    }

    private Optional<RunRecord> endIfNoRunner(RunRecord cancelled) {
        RunRecord latest = store.read().orElse(cancelled);
        if (!latest.id().equals(cancelled.id())) { // it was released, and a new run has started since
            return Optional.of(cancelled
                    .withEnding(JobState.CANCELLED, Supervisor.CANCELLED)
                    .withRelease());
        }
        if (latest.released()) {
            return Optional.of(latest);
        }
        return RunLease.tryAcquire(run.name(), store, settings).flatMap(held -> {
            try (RunLease lease = held) {
                return store.read()
                        .filter(record -> record.id().equals(cancelled.id()))
                        .map(record -> supervise(lease, record));
            }
        });
    }

    /** Whether an earlier runner died between the end of the run and its release. */
    private boolean needsOnlyRelease(RunRecord record) {
        return record.ending().isPresent() && !record.released() && jobs.outliveRunner();
    }

    private Optional<RunRecord> recordToKeep(Optional<RunRecord> stored, boolean restart) {
        Optional<RunRecord> kept =
                stored.filter(record -> jobs.outliveRunner() && (isLive(record) || hasResult(record, restart)));
        if (kept.isEmpty()) {
            requireNoOtherCode(files.digest());
            requireOwnSupplies();
        }
        return kept;
    }

    private boolean isLive(RunRecord record) {
        List<String> changed = RunDescription.differences(record.description(), RunDescription.of(run));
        if (record.ending().isEmpty() && !changed.isEmpty()) {
            throw new InvalidValueException("Run " + run.name() + " has not ended, and was started with another "
                    + String.join(", ", changed) + ". Describe it as it was, cancel it first, or choose another name.");
        }
        return record.ending().isEmpty();
    }

    private boolean hasResult(RunRecord record, boolean restart) {
        JobState state = record.ending().orElseThrow().state();
        boolean repeat = restart ? state != JobState.SUCCEEDED : record.failedToStart();
        return !repeat
                && record.description().equals(RunDescription.of(run))
                && record.upload()
                        .filter(digest -> !digest.equals(files.digest()))
                        .isEmpty();
    }

    /** An upload would replace the code that the other run's retries need. */
    private void requireNoOtherCode(String digest) {
        if (digest.equals(RunFiles.NOTHING) || !jobs.outliveRunner()) {
            return;
        }
        store.readOthers().forEach((name, other) -> {
            String uploaded = other.upload().orElse(RunFiles.NOTHING);
            if (other.ending().isEmpty() && !uploaded.equals(RunFiles.NOTHING) && !uploaded.equals(digest)) {
                throw new InvalidValueException("Run " + name + " has not ended, and uploaded other content to "
                        + run.launch().workingDirectory().orElseThrow() + ". Give " + run.name()
                        + " a working directory of its own.");
            }
        });
    }

    /** Finds what {@link SupplyClaims} cannot: a run of another process, if it has the same directory and datasets. */
    private void requireOwnSupplies() {
        if (run.datasets().isEmpty() || !jobs.outliveRunner()) {
            return;
        }
        store.readOthers().forEach((name, other) -> {
            if (!other.released() && RunDescription.sameDatasets(other.description(), RunDescription.of(run))) {
                throw SupplyClaims.refusal(run.name(), name);
            }
        });
    }

    private void warnOfChangedUpload(RunRecord live) {
        if (live.upload().isPresent()
                && run.uploads().stream().allMatch(Files::exists)
                && !live.upload().get().equals(files.digest())) {
            settings.events()
                    .warning(
                            "upload",
                            "The files have changed since run " + run.name()
                                    + " started. It carries on with those that were uploaded then.");
        }
    }

    private RunRecord supervise(RunLease lease, RunRecord record) {
        try (Workers workers = new Workers(run.name())) {
            return new Supervisor(new RunContext(this, lease, workers, record)).runToEnd();
        }
    }
}
