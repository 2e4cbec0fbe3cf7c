package dev.fanfleet.launch.run;

import dev.fanfleet.core.FanfleetException;
import dev.fanfleet.core.InvalidValueException;
import dev.fanfleet.core.Listener;
import dev.fanfleet.core.OperationInterruptedException;
import dev.fanfleet.core.Shell;
import dev.fanfleet.core.internal.event.Events;
import dev.fanfleet.core.internal.future.CallFuture;
import dev.fanfleet.core.internal.time.Timekeeper;
import dev.fanfleet.core.internal.value.Require;
import dev.fanfleet.launch.Job;
import dev.fanfleet.launch.Launcher;
import dev.fanfleet.launch.LocalLauncher;
import dev.fanfleet.launch.Slurm;
import dev.fanfleet.launch.internal.slurm.SlurmAccess;
import dev.fanfleet.launch.internal.task.WorkingDirectory;
import dev.fanfleet.launch.run.internal.card.RunnerAccess;
import dev.fanfleet.launch.run.internal.engine.RunFiles;
import dev.fanfleet.launch.run.internal.engine.RunOperation;
import dev.fanfleet.launch.run.internal.engine.RunnerSettings;
import dev.fanfleet.launch.run.internal.engine.SupplyClaims;
import dev.fanfleet.launch.run.internal.jobs.LocalRunJobs;
import dev.fanfleet.launch.run.internal.jobs.RunJobs;
import dev.fanfleet.launch.run.internal.jobs.SlurmRunJobs;
import dev.fanfleet.launch.run.internal.state.RunRecord;
import dev.fanfleet.launch.run.internal.state.ShellRunStore;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/**
 * Takes a {@link Run} to its end: it uploads the code, has the datasets prepared, submits the job, serves the datasets to
 * the hosts that the job is granted, retries failures, releases the datasets and downloads the results.
 *
 * <p>On Slurm, all that a runner knows is in the run's record on the cluster. An interrupt or the death of the JVM leaves
 * the job and its data alone, and {@link #run} carries on from any process. One runner at a time works on a run. A
 * {@link LocalLauncher}'s jobs end with the JVM, so there each call starts a new run, and an interrupt cancels it.
 *
 * <p>Thread-safe. The launcher is borrowed, and no thread outlives a call or its future.
 */
public final class Runner {
    static {
        RunnerAccess.provide(Runner::store);
    }

    private final Launcher launcher;
    private final RunnerSettings settings;
    private final SupplyClaims claims = new SupplyClaims();

    private Runner(Launcher launcher, RunnerSettings settings) {
        this.launcher = launcher;
        this.settings = settings;
    }

    /** A runner with the default limits and no listener, on a {@link Slurm} or a {@link LocalLauncher}. */
    public static Runner on(Launcher launcher) {
        return builder(launcher).build();
    }

    /** Starts from the defaults of {@link #on}. */
    public static Builder builder(Launcher launcher) {
        return new Builder(Objects.requireNonNull(launcher, "launcher"));
    }

    /**
     * What {@link #run} would do now. Reads the run's record and the files to upload, and changes nothing.
     *
     * @throws FanfleetException if {@code run} would be refused
     */
    public RunPlan plan(Run run) {
        return new RunPlan(run, launcher.toString(), operation(run).preview());
    }

    /**
     * Starts the run or carries it on, and waits for its end. A run that has ended gives its stored result if its
     * description and uploaded content are the same, and otherwise a new run starts. A run that fails is a result, not an
     * error.
     *
     * @throws InvalidValueException if a run of this name has not ended and has another description, or another run uses
     *     one of its supplies
     * @throws OperationInterruptedException if the thread is interrupted
     * @throws FanfleetException if another runner is at work on the run; if no attempt could be made, as when Slurm refuses
     *     the job, in which case all is released; or if the cluster stays out of reach, or the release or a download fails,
     *     in which case calling this again carries on
     */
    public RunResult run(Run run) {
        return claims.during(run, () -> result(run, operation(run).run(false)));
    }

    /**
     * Calls {@link #run} on a new thread. Cancelling the future interrupts that thread and waits for its end, so on Slurm the
     * job and its data stay. To end the run itself, call {@link #cancel}.
     */
    public CompletableFuture<RunResult> runAsync(Run run) {
        return CallFuture.ofWork("fanfleet-run-" + run.name(), () -> run(run));
    }

    /** As {@link #run}, but a run that failed or was cancelled starts again from attempt 1. */
    public RunResult restart(Run run) {
        return claims.during(run, () -> result(run, operation(run).run(true)));
    }

    /**
     * Ends the run's job, waits until it has stopped, and releases the datasets. If a runner is alive, in whatever process,
     * that one does so while this call waits. A run that has already ended keeps its result. Nothing is downloaded.
     *
     * @throws FanfleetException if there is no such run, or the release fails
     */
    public RunResult cancel(Run run) {
        return result(run, operation(run).cancel());
    }

    /** The status in the run's record, or nothing if it was never started. */
    public Optional<RunStatus> status(Run run) {
        return store(run).read().map(record -> new RunStatus(run.name(), record));
    }

    /** The runs that have a record in this working directory, by name. */
    public List<RunStatus> runs(String workingDirectory) {
        WorkingDirectory.check(workingDirectory);
        return ShellRunStore.readAll(shell(), workingDirectory).entrySet().stream()
                .map(run -> new RunStatus(run.getKey(), run.getValue()))
                .toList();
    }

    /** The job of an attempt, for its status and output. A local launcher knows only its own last hundred jobs. */
    public Optional<Job> job(Attempt attempt) {
        return launcher instanceof Slurm slurm
                ? Optional.of(slurm.job(attempt.jobHandle()))
                : launcher.find(attempt.jobId());
    }

    private static RunResult result(Run run, RunRecord record) {
        return new RunResult(new RunStatus(run.name(), record));
    }

    private RunOperation operation(Run run) {
        RunJobs jobs = launcher instanceof Slurm slurm
                ? new SlurmRunJobs(slurm, run, settings.goAheadLimit())
                : new LocalRunJobs(launcher, run.launch());
        RunnerSettings labelled = settings.of(run.name());
        return new RunOperation(run, store(run), jobs, new RunFiles(run, shell(), labelled.events()), labelled);
    }

    private ShellRunStore store(Run run) {
        return new ShellRunStore(shell(), run.launch().workingDirectory().orElseThrow(), run.name());
    }

    private Shell shell() {
        return launcher instanceof Slurm slurm
                ? SlurmAccess.poller(slurm).client().shell()
                : Shell.local();
    }

    /** The launcher. */
    @Override
    public String toString() {
        return "Runner on " + launcher;
    }

    /** Builds a {@link Runner}. Not thread-safe. */
    public static final class Builder {
        private final Launcher launcher;
        private Listener listener = event -> {};
        private Duration goAheadLimit = Duration.ofMinutes(15);
        private Duration stopLimit = Duration.ofMinutes(30);
        private Duration outageLimit = Duration.ofHours(1);
        private Duration leaseTime = Duration.ofSeconds(45);

        private Builder(Launcher launcher) {
            this.launcher = launcher;
        }

        /** Sets the listener for the steps of runs. None by default. */
        public Builder listener(Listener listener) {
            this.listener = Objects.requireNonNull(listener, "listener");
            return this;
        }

        /**
         * Sets how long a job that has its nodes waits for the runner's go-ahead before it fails. That covers serving the
         * datasets and the preflight, and is how long nodes idle if the runner has died. 15 minutes by default.
         */
        public Builder goAheadLimit(Duration limit) {
            this.goAheadLimit = limit;
            return this;
        }

        /** Sets how long a job may take to leave its nodes, and how long {@link Runner#cancel} waits. 30 minutes by default. */
        public Builder stopLimit(Duration limit) {
            this.stopLimit = limit;
            return this;
        }

        /** Sets how long a runner keeps trying while Slurm or its host does not answer. 1 hour by default. */
        public Builder outageLimit(Duration limit) {
            this.outageLimit = limit;
            return this;
        }

        /** Sets how long after this runner's death another can take over its runs: at least 3 seconds. 45 by default. */
        public Builder leaseTime(Duration time) {
            this.leaseTime = time;
            return this;
        }

        /**
         * Builds the runner.
         *
         * @throws InvalidValueException if a limit is too short, or the launcher is of another kind
         */
        public Runner build() {
            boolean known = launcher instanceof Slurm || launcher instanceof LocalLauncher;
            Require.that(known, "launcher", launcher, "must be a Slurm or a LocalLauncher");
            Require.between("goAheadLimit in seconds", goAheadLimit.toSeconds(), 1, Integer.MAX_VALUE);
            Require.between("leaseTime in seconds", leaseTime.toSeconds(), 3, Integer.MAX_VALUE);
            Require.positive("stopLimit", stopLimit);
            Require.positive("outageLimit", outageLimit);
            return new Runner(
                    launcher,
                    new RunnerSettings(
                            Timekeeper.SYSTEM, new Events(listener), goAheadLimit, stopLimit, outageLimit, leaseTime));
        }
    }
}
