package dev.fanfleet.launch.internal.local;

import dev.fanfleet.accelerators.Selection;
import dev.fanfleet.core.FanfleetException;
import dev.fanfleet.core.Shell;
import dev.fanfleet.core.internal.text.MessageText;
import dev.fanfleet.core.internal.time.Timekeeper;
import dev.fanfleet.launch.JobResult;
import dev.fanfleet.launch.JobState;
import dev.fanfleet.launch.JobStatus;
import dev.fanfleet.launch.Launch;
import dev.fanfleet.launch.internal.job.JobLog;
import dev.fanfleet.launch.internal.job.JobWaiter;
import dev.fanfleet.launch.internal.job.JobWithLogs;
import dev.fanfleet.launch.internal.job.LogFollower;
import dev.fanfleet.launch.internal.job.ShellLog;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A job on this machine. One thread waits for its supervisor, and then frees what the job held. */
public final class LocalJob implements JobWithLogs {
    private static final JobWaiter WAITER = new JobWaiter(Timekeeper.SYSTEM, Duration.ofMillis(50));
    private static final JobWaiter FOLLOWER = new JobWaiter(Timekeeper.SYSTEM, Duration.ofMillis(250));

    private final LocalJobStarter starter;
    private final JobTempDirectory files;
    private final Process supervisor;
    private final Thread monitor;
    private final AtomicReference<@Nullable JobStatus> stopped = new AtomicReference<>();
    private volatile JobStatus end;

    private LocalJob(LocalJobStarter starter, JobTempDirectory files, Process supervisor, Runnable release) {
        this.starter = starter;
        this.files = files;
        this.supervisor = supervisor;
        this.end = status(JobState.UNKNOWN).build();
        this.monitor = new Thread(() -> monitor(release), "fanfleet-" + starter.id);
    }

    /** If the job starts, {@code release} is run once its last process has ended. */
    public static LocalJob start(Launch launch, List<Selection> nodes, Duration stopLimit, Runnable release) {
        LocalJobStarter starter = new LocalJobStarter(launch);
        try {
            JobTempDirectory files = new JobTempDirectory();
            LocalJob job;
            try {
                job = new LocalJob(starter, files, starter.start(files, nodes, stopLimit), release);
            } catch (IOException | RuntimeException e) {
                files.delete();
                throw e;
            }
            job.monitor.setDaemon(true);
            job.monitor.start();
            return job;
        } catch (IOException e) {
            throw new FanfleetException("Cannot start " + MessageText.quoted(launch.name()) + ": " + e.getMessage(), e);
        }
    }

    /** Devices must not be released while a process may hold them, so an interrupt cancels the job and waits on. */
    private void monitor(Runnable release) {
        Duration limit = starter.launch.timeLimit().orElse(JobWaiter.NO_LIMIT);
        while (supervisor.isAlive()) {
            try {
                if (!supervisor.waitFor(TimeUnit.NANOSECONDS.convert(limit), TimeUnit.NANOSECONDS)) {
                    stop(JobState.TIMED_OUT, "reached its time limit of " + MessageText.duration(limit));
                    supervisor.waitFor();
                }
            } catch (InterruptedException e) {
                cancel();
            }
        }
        end = conclude(supervisor.exitValue());
        files.delete();
        release.run();
    }

    private JobStatus conclude(int exitCode) {
        boolean started = files.text("job.started").isPresent();
        if (started && exitCode == 0) {
            return files.text("job.stopped")
                    .map(note -> status(JobState.CANCELLED).reason(note.strip()))
                    .orElseGet(() -> status(JobState.SUCCEEDED).exitCode(0))
                    .build();
        }
        JobStatus stop = stopped.get();
        if (stop != null) {
            return stop;
        }
        String fallback =
                started ? "the tasks ended with code " + exitCode : "the set-up ended before the tasks started";
        String[] codeAndReason = files.text("job.failure")
                .filter(text -> text.matches("(?s)\\d{1,3} .+"))
                .orElse(Math.max(1, exitCode) + " " + fallback)
                .strip()
                .split(" ", 2);
        int code = Integer.parseInt(codeAndReason[0]);
        return status(JobState.FAILED).exitCode(code).reason(codeAndReason[1]).build();
    }

    private JobStatus.Builder status(JobState state) {
        return JobStatus.builder(id(), state).addHosts("localhost");
    }

    /** The first reason to stop is the one that is reported. */
    private void stop(JobState state, String reason) {
        stopped.compareAndSet(null, status(state).reason(reason).build());
        try {
            supervisor.getOutputStream().close();
        } catch (IOException e) {
            supervisor.destroy();
        }
    }

    @Override
    public String id() {
        return starter.id;
    }

    /** The job counts as running until the monitor thread has released its leases and ended. */
    @Override
    public JobStatus status() {
        return monitor.isAlive() ? status(JobState.RUNNING).build() : end;
    }

    @Override
    public void cancel() {
        stop(JobState.CANCELLED, "Job.cancel() was called, or its launcher was closed");
    }

    @Override
    public String output() {
        return log().tail();
    }

    @Override
    public String errorOutput() {
        return starter.errorFile().map(path -> file(path).tail()).orElse("");
    }

    @Override
    public long logBytes() {
        List<String> named = Stream.concat(starter.outputFile().stream(), starter.errorFile().stream())
                .toList();
        return files.size() + (named.isEmpty() ? 0 : files(named).bytes());
    }

    @Override
    public String logFile() {
        return starter.outputFile().orElse(files.path.resolve("output").toString());
    }

    @Override
    public JobResult await(Duration waitLimit) {
        return WAITER.await(waitLimit, this::status);
    }

    @Override
    public JobResult follow(Consumer<String> lines, Duration waitLimit) {
        LogFollower follower = new LogFollower(log(), lines);
        return FOLLOWER.await(waitLimit, () -> follower.catchUp(status()));
    }

    private JobLog log() {
        return starter.outputFile().map(LocalJob::file).orElse(files);
    }

    private static JobLog file(String path) {
        return files(List.of(path));
    }

    private static ShellLog files(List<String> paths) {
        return new ShellLog(Shell.local(), paths, Duration.ofMinutes(1));
    }

    @Override
    public String toString() {
        return "Local job " + id() + " " + MessageText.quoted(starter.launch.name());
    }
}
