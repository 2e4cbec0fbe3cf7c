package dev.fanfleet.launch.internal.local;

import dev.fanfleet.accelerators.Selection;
import dev.fanfleet.core.FanfleetException;
import dev.fanfleet.core.Shell;
import dev.fanfleet.core.internal.text.MessageText;
import dev.fanfleet.core.internal.time.Timekeeper;
import dev.fanfleet.launch.FailureCause;
import dev.fanfleet.launch.JobResult;
import dev.fanfleet.launch.JobState;
import dev.fanfleet.launch.JobStatus;
import dev.fanfleet.launch.internal.job.Diagnosis;
import dev.fanfleet.launch.internal.job.JobLog;
import dev.fanfleet.launch.internal.job.JobWaiter;
import dev.fanfleet.launch.internal.job.JobWithLogs;
import dev.fanfleet.launch.internal.job.LogFollower;
import dev.fanfleet.launch.internal.job.ShellLog;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A job on this machine. One thread waits for its supervisor, and then frees what the job held. */
public final class LocalJob implements JobWithLogs {
    private static final String HOST = "localhost";
    private static final JobWaiter WAITER = new JobWaiter(Timekeeper.SYSTEM, Duration.ofMillis(50));
    private static final JobWaiter FOLLOWER = new JobWaiter(Timekeeper.SYSTEM, Duration.ofMillis(250));

    private final LocalJobStarter starter;
    private final JobTempDirectory files;
    private final Process supervisor;
    private final Thread monitor;
    private final AtomicReference<@Nullable JobStatus> stopped = new AtomicReference<>();
    private final Instant startTime = Timekeeper.SYSTEM.now();
    private volatile JobStatus end;
    private volatile boolean released;

    private LocalJob(LocalJobStarter starter, JobTempDirectory files, Process supervisor, Runnable release) {
        this.starter = starter;
        this.files = files;
        this.supervisor = supervisor;
        this.end = status(JobState.UNKNOWN).build();
        this.monitor = new Thread(() -> monitor(release), "fanfleet-" + starter.id);
    }

    /** If the job starts, {@code release} is run once its last process has ended. */
    public static LocalJob start(LocalJobStarter starter, List<Selection> nodes, Duration stopLimit, Runnable release) {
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
            throw new FanfleetException(
                    "Cannot start " + MessageText.quoted(starter.launch.name()) + ": " + e.getMessage(), e);
        }
    }

    /** Devices must not be released while a process may hold them, so an interrupt cancels the job and waits on. */
    private void monitor(Runnable release) {
        starter.events.report(status());
        Duration limit = starter.launch.timeLimit().orElse(JobWaiter.NO_LIMIT);
        while (supervisor.isAlive()) {
            try {
                if (!supervisor.waitFor(TimeUnit.NANOSECONDS.convert(limit), TimeUnit.NANOSECONDS)) {
                    stop(status(JobState.TIMED_OUT)
                            .cause(FailureCause.TIME_LIMIT)
                            .reason("reached its time limit of " + MessageText.duration(limit)));
                    supervisor.waitFor();
                }
            } catch (InterruptedException e) {
                cancel();
            }
        }
        end = conclude(supervisor.exitValue()).toBuilder()
                .endTime(Timekeeper.SYSTEM.now())
                .build();
        files.delete();
        release.run();
        released = true;
        starter.events.report(end);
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
        String[] headAndLines = files.text("job.failure")
                .filter(text -> text.matches("(?s)\\d{1,3} .+\n.*"))
                .orElseGet(() -> Math.max(1, exitCode) + " " + fallback + "\n" + (started ? "" : endOfErrors()))
                .split("\n", 2);
        String[] codeAndReason = headAndLines[0].split(" ", 2);
        JobStatus failed = status(JobState.FAILED)
                .exitCode(Integer.parseInt(codeAndReason[0]))
                .reason(codeAndReason[1].strip())
                .build();
        return Diagnosis.withOutput(Diagnosis.withReason(failed), headAndLines[1]).toBuilder()
                .failedHost(HOST)
                .build();
    }

    /** A log that cannot be read must not keep the job from ending. */
    private String endOfErrors() {
        try {
            String text = starter.errorFile().isPresent() ? errorOutput() : output();
            return text.substring(Math.max(0, text.length() - Diagnosis.KEPT_BYTES));
        } catch (FanfleetException e) {
            return "";
        }
    }

    private JobStatus.Builder status(JobState state) {
        return started(starter.status(state));
    }

    private JobStatus.Builder started(JobStatus.Builder status) {
        return status.addHosts(HOST).startTime(startTime);
    }

    /** The first reason to stop is the one that is reported. */
    private void stop(JobStatus.Builder status) {
        stopped.compareAndSet(null, status.build());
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

    /** The job counts as running until the monitor thread has released its leases and ended. A listener on it knows sooner. */
    @Override
    public JobStatus status() {
        boolean ended = Thread.currentThread().equals(monitor) ? released : !monitor.isAlive();
        return ended ? end : status(JobState.RUNNING).build();
    }

    @Override
    public void cancel() {
        stop(started(starter.cancelled()));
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
    public String rankOutput(int rank) {
        return starter.rankFile(rank).map(path -> file(path).tail()).orElse("");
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
        return starter.toString();
    }
}
