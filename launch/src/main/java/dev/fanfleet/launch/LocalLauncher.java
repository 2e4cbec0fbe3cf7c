package dev.fanfleet.launch;

import dev.fanfleet.accelerators.DeviceSelector;
import dev.fanfleet.accelerators.Inventory;
import dev.fanfleet.accelerators.Lease;
import dev.fanfleet.accelerators.Leases;
import dev.fanfleet.accelerators.SelectionException;
import dev.fanfleet.core.FanfleetException;
import dev.fanfleet.core.InvalidValueException;
import dev.fanfleet.core.Listener;
import dev.fanfleet.core.Shell;
import dev.fanfleet.core.WaitTimeoutException;
import dev.fanfleet.core.internal.event.Events;
import dev.fanfleet.core.internal.time.Deadline;
import dev.fanfleet.core.internal.time.Interrupts;
import dev.fanfleet.core.internal.time.Timekeeper;
import dev.fanfleet.core.internal.value.Require;
import dev.fanfleet.launch.internal.local.LocalJob;
import dev.fanfleet.launch.internal.local.LocalJobStarter;
import dev.fanfleet.launch.internal.local.LocalRules;
import dev.fanfleet.launch.internal.local.QueuedLocalJob;
import dev.fanfleet.launch.internal.task.ExecLimits;
import dev.fanfleet.launch.internal.task.RankLayout;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * Runs launches on this machine, with the same variables, checks and containers as on a cluster. Devices are leased
 * for as long as a job runs. No process outlives its job, and no job outlives this launcher or the JVM.
 *
 * <p>Needs bash and {@code ps}, and Open MPI's {@code mpirun} for {@link Mpi#PMIX}. Thread-safe.
 */
public final class LocalLauncher implements Launcher, AutoCloseable {
    /** Each keeps its log open. */
    private static final int ENDED_JOBS_KEPT = 100;

    private final Leases leases;
    private final Optional<Duration> deviceWaitLimit;
    private final Duration stopLimit;
    private final boolean emulateNodes;
    private final Events events;
    private final Optional<Executor> queue;
    private final List<Job> jobs = new ArrayList<>();
    private boolean closed;

    private LocalLauncher(Builder builder) {
        this.leases = builder.inventory
                .map(devices ->
                        builder.leases.toBuilder().inventory(() -> devices).build())
                .orElse(builder.leases);
        this.deviceWaitLimit = builder.deviceWaitLimit;
        this.stopLimit = builder.stopLimit;
        this.emulateNodes = builder.emulateNodes;
        this.events = new Events(builder.listener);
        this.queue = builder.queueJobs ? Optional.of(oneAtATime()) : Optional.empty();
    }

    /** Its thread exists only while a job is pending. */
    private static Executor oneAtATime() {
        return new ThreadPoolExecutor(0, 1, 0, TimeUnit.SECONDS, new LinkedBlockingQueue<>(), task -> {
            Thread thread = new Thread(task, "fanfleet-device-queue");
            thread.setDaemon(true);
            return thread;
        });
    }

    /** A launcher for this machine's own devices. */
    public static LocalLauncher onThisHost() {
        return builder().build();
    }

    /** Starts from the defaults of {@link #onThisHost()}. */
    public static Builder builder() {
        return new Builder();
    }

    /**
     * Leases the devices and starts the tasks. With {@link Builder#queueJobs}, leaves that to the queue.
     *
     * @throws InvalidValueException if an option needs Slurm, or the tasks do not fit the devices
     * @throws SelectionException if too few devices fit and are free
     * @throws WaitTimeoutException if they did not become free within the builder's limit
     * @throws FanfleetException if this launcher is closed
     */
    @Override
    public Job submit(Launch launch) {
        LocalRules.check(launch, emulateNodes);
        ExecLimits.checkOnHost(launch, Shell.local());
        LocalJobStarter starter = new LocalJobStarter(launch, events);
        Optional<DeviceSelector> devices = RankLayout.devicesPerNode(launch);
        if (queue.isEmpty() || devices.isEmpty()) {
            return withDevices(launch, this::acquire, held -> add(() -> start(starter, held)));
        }
        requireCouldFit(devices.get());
        Deadline deadline = Timekeeper.SYSTEM.deadline(deviceWaitLimit.orElseThrow());
        Function<DeviceSelector, Lease> acquire = selector -> leases.acquire(selector, deadline.remaining());
        QueuedLocalJob job = add(() ->
                new QueuedLocalJob(starter, () -> withDevices(launch, acquire, held -> start(starter, held))));
        job.enqueue(queue.get());
        return job;
    }

    /** The leases are the job's if it starts, and are closed if not. */
    private static LocalJob withDevices(
            Launch launch, Function<DeviceSelector, Lease> acquire, Function<List<Lease>, LocalJob> start) {
        List<Lease> held = new ArrayList<>();
        try {
            RankLayout.devicesPerNode(launch).ifPresent(selector -> {
                while (held.size() < launch.nodes()) {
                    held.add(acquire.apply(selector));
                }
            });
            held.forEach(lease -> LocalRules.check(launch, lease.selection()));
            return start.apply(held);
        } catch (RuntimeException e) {
            held.forEach(Lease::close);
            throw e;
        }
    }

    private Lease acquire(DeviceSelector selector) {
        return deviceWaitLimit.map(limit -> leases.acquire(selector, limit)).orElseGet(() -> leases.acquire(selector));
    }

    private void requireCouldFit(DeviceSelector selector) {
        try {
            leases.acquire(selector, Duration.ZERO).close();
        } catch (WaitTimeoutException busy) {
            // The devices exist, and the job will wait for them.
        }
    }

    private LocalJob start(LocalJobStarter starter, List<Lease> held) {
        return LocalJob.start(
                starter, held.stream().map(Lease::selection).toList(), stopLimit, () -> held.forEach(Lease::close));
    }

    private synchronized <J extends Job> J add(Supplier<J> make) {
        if (closed) {
            throw new FanfleetException("This local launcher is closed. Build a new one.");
        }
        List<Job> ended = jobs.stream().filter(LocalLauncher::hasEnded).toList();
        jobs.removeAll(ended.subList(0, Math.max(0, ended.size() - ENDED_JOBS_KEPT)));
        J job = make.get();
        jobs.add(job);
        return job;
    }

    @Override
    public synchronized List<Job> jobs() {
        return jobs.stream().filter(job -> !hasEnded(job)).toList();
    }

    /** A job of this launcher that has not ended, or is among the last 100 that have. */
    @Override
    public synchronized Optional<Job> find(String id) {
        return jobs.stream().filter(job -> job.id().equals(id)).findFirst();
    }

    private static boolean hasEnded(Job job) {
        return job.status().state().ended();
    }

    /**
     * Cancels the jobs that still run, and waits until their processes are gone. Their status and output can still be
     * read. May be called twice, and on an interrupted thread.
     */
    @Override
    public void close() {
        List<Job> last = refuseNewJobs();
        Collections.reverse(last); // or a pending job would start on the devices of an earlier one
        last.forEach(Job::cancel);
        Interrupts.deferDuring(() -> last.forEach(job -> job.await(stopLimit.plusMinutes(1))));
    }

    /** A listener may call this launcher, so no job is awaited under its lock. */
    private synchronized List<Job> refuseNewJobs() {
        closed = true;
        return new ArrayList<>(jobs);
    }

    @Override
    public String toString() {
        return "Local launcher" + (emulateNodes ? " that emulates nodes" : "");
    }

    /** Builds a {@link LocalLauncher}. Not thread-safe. */
    public static final class Builder {
        private Leases leases = Leases.onThisHost();
        private Optional<Inventory> inventory = Optional.empty();
        private Optional<Duration> deviceWaitLimit = Optional.empty();
        private Duration stopLimit = Duration.ofSeconds(10);
        private Listener listener = event -> {};
        private boolean emulateNodes;
        private boolean queueJobs;

        private Builder() {}

        /** Sets where devices are leased from; by default, this host's leases. */
        public Builder leases(Leases leases) {
            this.leases = Objects.requireNonNull(leases, "leases");
            return this;
        }

        /** Leases these devices, which may be made up, in place of those that the {@link #leases} would find. */
        public Builder inventory(Inventory inventory) {
            this.inventory = Optional.of(Objects.requireNonNull(inventory, "inventory"));
            return this;
        }

        /** Lets {@code submit} wait this long for a node's devices to become free. By default it does not wait. */
        public Builder deviceWaitLimit(Duration limit) {
            this.deviceWaitLimit = Optional.of(limit);
            return this;
        }

        /**
         * Has {@code submit} return at once, with a job that is {@link JobState#PENDING} until it has its devices. Jobs get
         * them in the order of submission. One fails if they are not free once it has had its turn and the
         * {@link #deviceWaitLimit} has passed, which must be set. Off by default.
         */
        public Builder queueJobs(boolean queue) {
            this.queueJobs = queue;
            return this;
        }

        /** Sets the listener for changes in the jobs' states. None by default. */
        public Builder listener(Listener listener) {
            this.listener = Objects.requireNonNull(listener, "listener");
            return this;
        }

        /** Sets how long tasks have between {@code SIGTERM} and {@code SIGKILL}. 10 seconds by default. */
        public Builder stopLimit(Duration limit) {
            this.stopLimit = limit;
            return this;
        }

        /**
         * Runs a launch of several nodes here, each with its own node rank and devices, to try a job before it goes to
         * a cluster. Off by default, which refuses such a launch.
         */
        public Builder emulateNodes(boolean emulate) {
            this.emulateNodes = emulate;
            return this;
        }

        /**
         * Builds the launcher.
         *
         * @throws InvalidValueException if a limit is not positive, or {@code queueJobs} has none
         */
        public LocalLauncher build() {
            Require.positive("stopLimit", stopLimit);
            deviceWaitLimit.ifPresent(limit -> Require.positive("deviceWaitLimit", limit));
            Require.that(!queueJobs || deviceWaitLimit.isPresent(), "queueJobs", true, "needs a deviceWaitLimit");
            return new LocalLauncher(this);
        }
    }
}
