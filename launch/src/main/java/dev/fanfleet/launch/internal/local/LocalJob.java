package dev.fanfleet.launch.internal.local;

import dev.fanfleet.accelerators.Selection;
import dev.fanfleet.core.FanfleetException;
import dev.fanfleet.core.Shell;
import dev.fanfleet.core.internal.text.Words;
import dev.fanfleet.core.internal.time.Timekeeper;
import dev.fanfleet.launch.Job;
import dev.fanfleet.launch.JobResult;
import dev.fanfleet.launch.JobState;
import dev.fanfleet.launch.JobStatus;
import dev.fanfleet.launch.Launch;
import dev.fanfleet.launch.internal.job.JobLog;
import dev.fanfleet.launch.internal.job.JobWaiter;
import dev.fanfleet.launch.internal.job.LogFollower;
import dev.fanfleet.launch.internal.job.ShellLog;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A job on this machine. One thread waits for its supervisor, and then frees what the job held. */
public final class LocalJob implements Job {
    private static final JobWaiter WAITER = new JobWaiter(Timekeeper.SYSTEM, Duration.ofMillis(50));
    private static final JobWaiter FOLLOWER = new JobWaiter(Timekeeper.SYSTEM, Duration.ofMillis(250));

    private final Launch launch;
    private final LocalJobStarter start;
    private final JobTempDirectory scratch;
    private final Process supervisor;
    private final Thread monitor;
    private final AtomicReference<@Nullable JobState> stop = new AtomicReference<>();
    private volatile @Nullable JobStatus end;

    private LocalJob(
            Launch launch, LocalJobStarter start, JobTempDirectory scratch, Process supervisor, Runnable release) {
        this.launch = launch;
        this.start = start;
        this.scratch = scratch;
        this.supervisor = supervisor;
        this.monitor = new Thread(() -> monitor(release), "fanfleet-" + start.id());
    }

    /** Once the job has started, {@code release} is run when its last process has ended. */
    public static LocalJob start(Launch launch, List<Selection> nodes, Duration grace, Runnable release) {
        LocalJobStarter start = new LocalJobStarter(launch);
        try {
            JobTempDirectory scratch = new JobTempDirectory();
            LocalJob job;
            try {
                job = new LocalJob(launch, start, scratch, start.supervisor(scratch, nodes, grace), release);
            } catch (IOException | RuntimeException e) {
                scratch.delete();
                throw e;
            }
            job.monitor.setDaemon(true);
            job.monitor.start();
            return job;
        } catch (IOException e) {
            throw new FanfleetException("Cannot start " + Words.quoted(launch.name()) + ": " + e.getMessage(), e);
        }
    }

    private void monitor(Runnable release) {
        try {
            Duration limit = launch.timeLimit().orElse(JobWaiter.NO_LIMIT);
            if (!supervisor.waitFor(TimeUnit.NANOSECONDS.convert(limit), TimeUnit.NANOSECONDS)) {
                stop(JobState.TIMED_OUT);
            }
        } catch (InterruptedException e) {
            stop(JobState.CANCELLED);
        }
        end = conclude(exitCode());
        scratch.delete();
        release.run();
    }

    /** Devices must not be freed while a process may hold them, so an interrupt does not end this wait. */
    private int exitCode() {
        while (true) {
            try {
                return supervisor.waitFor();
            } catch (InterruptedException e) {
                stop(JobState.CANCELLED);
            }
        }
    }

    private JobStatus conclude(int exitCode) {
        boolean started = scratch.text("job.started").isPresent();
        if (started && exitCode == 0) {
            return scratch.text("job.stopped")
                    .map(note -> status(JobState.CANCELLED).reason(note.strip()))
                    .orElseGet(() -> status(JobState.SUCCEEDED).exitCode(0))
                    .build();
        }
        JobState stopped = stop.get();
        if (stopped != null) {
            return status(stopped)
                    .reason(launch.timeLimit()
                            .filter(limit -> stopped == JobState.TIMED_OUT)
                            .map(limit -> "reached its time limit of " + Words.duration(limit))
                            .orElse("Job.cancel() was called, or its launcher was closed"))
                    .build();
        }
        String[] failure = scratch.text("job.failure")
                .filter(text -> text.matches("(?s)\\d{1,3} .+"))
                .orElse(Math.max(1, exitCode)
                        + (started
                                ? " the tasks ended with code " + exitCode
                                : " the set-up ended before the tasks started"))
                .strip()
                .split(" ", 2);
        return status(JobState.FAILED)
                .exitCode(Integer.parseInt(failure[0]))
                .reason(failure[1])
                .build();
    }

    private JobStatus.Builder status(JobState state) {
        return JobStatus.builder(id(), state).addHosts(List.of("localhost"));
    }

    private void stop(JobState why) {
        stop.compareAndSet(null, why);
        try {
            supervisor.getOutputStream().close();
        } catch (IOException e) {
            supervisor.destroy();
        }
    }

    @Override
    public String id() {
        return start.id();
    }

    /** An end shows only once the thread is gone, and with it the leases. */
    @Override
    public JobStatus status() {
        if (monitor.isAlive()) {
            return status(JobState.RUNNING).build();
        }
        return Optional.ofNullable(end).orElseGet(() -> status(JobState.UNKNOWN).build());
    }

    @Override
    public void cancel() {
        stop(JobState.CANCELLED);
    }

    @Override
    public String output() {
        return log().tail();
    }

    @Override
    public String errorOutput() {
        return start.errorFile().map(path -> file(path).tail()).orElse("");
    }

    @Override
    public JobResult await(Duration waitLimit) {
        return WAITER.await(() -> List.of(status()), waitLimit).get(0);
    }

    @Override
    public JobResult follow(Consumer<String> lines, Duration waitLimit) {
        LogFollower follower = new LogFollower(log(), lines);
        return FOLLOWER.await(() -> List.of(follower.catchUp(status())), waitLimit)
                .get(0);
    }

    private JobLog log() {
        return start.outputFile().map(LocalJob::file).orElse(scratch);
    }

    private static JobLog file(String path) {
        return new ShellLog(Shell.local(), List.of(path), Duration.ofMinutes(1));
    }

    @Override
    public String toString() {
        return "Local job " + id() + " " + Words.quoted(launch.name());
    }
}
