package dev.fanfleet.launch;

import dev.fanfleet.core.FanfleetException;
import dev.fanfleet.core.InvalidValueException;
import dev.fanfleet.core.Listener;
import dev.fanfleet.core.OutcomeUnknownException;
import dev.fanfleet.core.Shell;
import dev.fanfleet.core.WaitTimeoutException;
import dev.fanfleet.core.internal.event.Events;
import dev.fanfleet.core.internal.time.Timekeeper;
import dev.fanfleet.core.internal.value.Require;
import dev.fanfleet.launch.internal.slurm.BatchScript;
import dev.fanfleet.launch.internal.slurm.EndWatcher;
import dev.fanfleet.launch.internal.slurm.JobFinder;
import dev.fanfleet.launch.internal.slurm.QueryThrottle;
import dev.fanfleet.launch.internal.slurm.SlurmAccess;
import dev.fanfleet.launch.internal.slurm.SlurmClient;
import dev.fanfleet.launch.internal.slurm.SlurmJob;
import dev.fanfleet.launch.internal.slurm.SlurmJobHandle;
import dev.fanfleet.launch.internal.slurm.SlurmJobPoller;
import dev.fanfleet.launch.internal.slurm.SlurmTime;
import dev.fanfleet.launch.internal.slurm.Submission;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.UnaryOperator;

/**
 * Runs launches on a Slurm cluster, through a shell on a host that has bash and Slurm's commands and shares the
 * working directory with the nodes. The shell is never closed here. Jobs outlive this object and the JVM. Thread-safe.
 */
public final class Slurm implements Launcher {
    static {
        SlurmAccess.provide(slurm -> slurm.poller);
    }

    private final SlurmJobPoller poller;
    private final Events events;

    private Slurm(SlurmJobPoller poller, Events events) {
        this.poller = poller;
        this.events = events;
    }

    /** A launcher that runs Slurm's commands through this shell, with the default limits. Nothing is run yet. */
    public static Slurm on(Shell shell) {
        return builder(shell).build();
    }

    /** Starts from the defaults of {@link #on}. */
    public static Builder builder(Shell shell) {
        return new Builder(Objects.requireNonNull(shell, "shell"));
    }

    /**
     * Reads a time limit as sbatch would: {@code 90} is 90 minutes, {@code 10:00} is 10 minutes, {@code 3-00:00} is
     * three days.
     *
     * @throws InvalidValueException if the text is malformed, or stands for no limit
     */
    public static Duration parseTime(String text) {
        return SlurmTime.parse(text);
    }

    /**
     * The exact text that {@link #submit} sends, which can also be given to sbatch by hand. Runs nothing. It contains the
     * values of the launch's environment. Where the site spells a GPU type differently, {@code submit} overrides the
     * script's on sbatch's command line. There it also gives the nodes for {@link Launch#confineToMounts()}.
     *
     * @throws InvalidValueException if Slurm cannot honour one of the launch's options
     */
    public String script(Launch launch) {
        return BatchScript.render(launch);
    }

    /**
     * Asks Slurm whether it could run the launch, without making a job or a file.
     *
     * @return Slurm's estimate of when and where the job would start, for people to read
     * @throws FanfleetException if it could not, with Slurm's reason
     */
    public String validate(Launch launch) {
        return new Submission(poller.client(), launch).validate();
    }

    /**
     * Makes the working and log directories and queues the job. If the reply is lost, the queue is searched for the
     * job, which is never submitted twice. If the thread is interrupted, a job that is found in the queue is cancelled.
     *
     * @throws InvalidValueException if Slurm cannot honour one of the launch's options
     * @throws OutcomeUnknownException if the reply was lost and the job was not found; the message says how to check
     * @throws FanfleetException if Slurm refused the job
     */
    @Override
    public Job submit(Launch launch) {
        return SlurmJob.submitted(
                poller, new Submission(poller.client(), launch).submit(poller.searchPoller()), events);
    }

    /**
     * The job that gave this {@linkplain Job#handle() handle}, in any process and at any later time. Runs nothing.
     *
     * @throws InvalidValueException if the text is not the handle of a Slurm job, or is from a newer release
     */
    public Job job(String handle) {
        return new SlurmJob(poller, SlurmJobHandle.parse(handle));
    }

    /**
     * The jobs of the shell's user that have not ended, whichever process submitted them. Only those that Fanfleet 0.2.0 or
     * later submitted to the shell's own cluster are listed, and none if the site's sbatch moves their scripts.
     */
    @Override
    public List<Job> jobs() {
        return new JobFinder(poller.client())
                .live().stream()
                        .<Job>map(handle -> new SlurmJob(poller, handle))
                        .toList();
    }

    /**
     * The job or array element with this id, such as {@code 41} or {@code 41_7}, if it is of the kind that {@link #jobs()}
     * lists. Minutes after its end only accounting knows a job, from Slurm 21.08. A {@linkplain #job handle} needs neither.
     *
     * @throws InvalidValueException if the id is malformed
     */
    @Override
    public Optional<Job> find(String id) {
        return new JobFinder(poller.client()).find(id).map(handle -> new SlurmJob(poller, handle));
    }

    /**
     * The statuses of many jobs, in their order, from a single squeue call for each cluster. A job that came from
     * another {@code Slurm} is queried through that one's shell.
     *
     * @throws InvalidValueException if one is not a Slurm job
     * @throws FanfleetException if Slurm cannot be asked
     */
    public List<JobStatus> statuses(List<? extends Job> jobs) {
        return poller.statuses(slurmJobs(jobs));
    }

    /**
     * Waits for all these jobs, polling as {@link #statuses} does, and gives their results in their order.
     *
     * @throws WaitTimeoutException if one has not ended within the limit; the jobs keep running
     */
    public List<JobResult> awaitAll(List<? extends Job> jobs, Duration waitLimit) {
        return poller.await(slurmJobs(jobs), UnaryOperator.identity(), waitLimit);
    }

    private static List<SlurmJob> slurmJobs(List<? extends Job> jobs) {
        jobs.forEach(job -> Require.that(job instanceof SlurmJob, "jobs", job, "must be Slurm jobs"));
        return jobs.stream().map(SlurmJob.class::cast).toList();
    }

    /** The shell's name. */
    @Override
    public String toString() {
        return "Slurm on " + poller.client().shell().name();
    }

    /** Builds a {@link Slurm}. Not thread-safe. */
    public static final class Builder {
        private final Shell shell;
        private Listener listener = event -> {};
        private Timekeeper time = Timekeeper.SYSTEM;
        private Duration commandTimeLimit = SlurmClient.DEFAULT_TIME_LIMIT;
        private Duration pollInterval = Duration.ofSeconds(15);
        private Duration minQueryInterval = Duration.ZERO;
        private Duration outageLimit = Duration.ofMinutes(15);

        private Builder(Shell shell) {
            this.shell = shell;
        }

        /** Sets how long each command, and the search for a job whose reply was lost, may take. 1 minute by default. */
        public Builder commandTimeLimit(Duration limit) {
            this.commandTimeLimit = limit;
            return this;
        }

        /** Sets the longest pause between polls. A wait starts at 0.2 seconds and slows down. 15 seconds by default. */
        public Builder pollInterval(Duration interval) {
            this.pollInterval = interval;
            return this;
        }

        /**
         * Sets the least time between the status queries of all the waits on this launcher together, for a site that
         * limits them. One query then serves every wait, and logs are still followed in between. {@link Job#status()},
         * {@link Job#cancel()} and {@link Slurm#statuses} ask at once. Zero by default.
         */
        public Builder minQueryInterval(Duration interval) {
            this.minQueryInterval = interval;
            return this;
        }

        /** Sets how long a wait goes on while Slurm or its host does not answer. 15 minutes by default. */
        public Builder outageLimit(Duration limit) {
            this.outageLimit = limit;
            return this;
        }

        /**
         * Sets the listener for the jobs that {@link Slurm#submit} returns. It hears of a change in a job's state when a
         * wait, a future or a query sees it. None by default.
         */
        public Builder listener(Listener listener) {
            this.listener = Objects.requireNonNull(listener, "listener");
            return this;
        }

        Builder time(Timekeeper time) {
            this.time = time;
            return this;
        }

        /**
         * Builds the launcher.
         *
         * @throws InvalidValueException if {@code minQueryInterval} is negative, or another time is not positive
         */
        public Slurm build() {
            Require.positive("commandTimeLimit", commandTimeLimit);
            Require.positive("pollInterval", pollInterval);
            Require.positive("outageLimit", outageLimit);
            Require.that(!minQueryInterval.isNegative(), "minQueryInterval", minQueryInterval, "must not be negative");
            return new Slurm(
                    new SlurmJobPoller(
                            new SlurmClient(shell, commandTimeLimit),
                            time,
                            pollInterval,
                            outageLimit,
                            new QueryThrottle(time, minQueryInterval),
                            new EndWatcher()),
                    new Events(listener));
        }
    }
}
