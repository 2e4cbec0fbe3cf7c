package dev.fanfleet.launch.testing;

import dev.fanfleet.core.FanfleetException;
import dev.fanfleet.core.internal.text.MessageText;
import dev.fanfleet.core.internal.time.Timekeeper;
import dev.fanfleet.core.internal.value.Require;
import dev.fanfleet.launch.FailureCause;
import dev.fanfleet.launch.Job;
import dev.fanfleet.launch.JobResult;
import dev.fanfleet.launch.JobState;
import dev.fanfleet.launch.JobStatus;
import dev.fanfleet.launch.Launch;
import dev.fanfleet.launch.internal.job.Diagnosis;
import dev.fanfleet.launch.internal.job.JobWaiter;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Collectors;

/**
 * A job of a {@link FakeLauncher}. The methods that change it throw {@link FanfleetException} once it has ended, except
 * {@link #cancel()}. Thread-safe.
 */
public final class FakeJob implements Job {
    private static final JobWaiter WAITER = new JobWaiter(Timekeeper.SYSTEM, Duration.ofMillis(10));

    private final String id;
    private final Launch launch;
    private final Instant submitTime = Timekeeper.SYSTEM.now();
    private final List<String> lines = new ArrayList<>();
    private final CompletableFuture<JobResult> result = new CompletableFuture<>();
    private JobStatus status;

    FakeJob(String id, Launch launch) {
        this.id = id;
        this.launch = launch;
        this.status = JobStatus.builder(id, JobState.PENDING)
                .name(launch.name())
                .submitTime(submitTime)
                .build();
    }

    /** The launch that was submitted. */
    public Launch launch() {
        return launch;
    }

    /** Makes it run on these hosts. */
    public synchronized FakeJob start(String... hosts) {
        requireLive();
        status = JobStatus.builder(id, JobState.RUNNING)
                .name(launch.name())
                .submitTime(submitTime)
                .startTime(Timekeeper.SYSTEM.now())
                .addHosts(hosts)
                .build();
        return this;
    }

    /** Appends lines to its output. */
    public synchronized FakeJob print(String... text) {
        requireLive();
        lines.addAll(List.of(text));
        return this;
    }

    /** Ends it with success. */
    public void succeed() {
        end(JobState.SUCCEEDED, end -> end.exitCode(0).build());
    }

    /** Has it print these lines and exit with this code, from 1 to 255. The lines give the cause, as a real job's do. */
    public void fail(int exitCode, String... lastLines) {
        Require.between("exitCode", exitCode, 1, 255);
        print(lastLines);
        end(
                JobState.FAILED,
                end -> Diagnosis.withOutput(
                        end.exitCode(exitCode)
                                .reason("task 0 exited with code " + exitCode)
                                .build(),
                        String.join("\n", lastLines)));
    }

    /** Ends it in this state, which may be {@link JobState#UNKNOWN}. */
    public void end(JobState state) {
        end(state, JobStatus.Builder::build);
    }

    /** Ends it in this state and for this cause, such as {@link JobState#FAILED} and {@link FailureCause#NODE_LOST}. */
    public void end(JobState state, FailureCause cause) {
        end(state, end -> end.cause(cause).build());
    }

    private void end(JobState state, Function<JobStatus.Builder, JobStatus> details) {
        Require.that(state.ended(), "state", state, "must be one in which a job has ended");
        synchronized (this) {
            requireLive();
            status = details.apply(ended(state));
        }
        result.complete(JobResult.of(status()));
    }

    @Override
    public void cancel() {
        synchronized (this) {
            if (!status.state().ended()) {
                status = ended(JobState.CANCELLED).build();
            }
        }
        result.complete(JobResult.of(status()));
    }

    private JobStatus.Builder ended(JobState state) {
        JobStatus.Builder end = JobStatus.builder(id, state)
                .name(launch.name())
                .submitTime(submitTime)
                .endTime(Timekeeper.SYSTEM.now())
                .addHosts(status.hosts());
        status.startTime().ifPresent(end::startTime);
        return end;
    }

    private void requireLive() {
        if (status.state().ended()) {
            throw new FanfleetException("This job has already ended: " + status);
        }
    }

    @Override
    public String id() {
        return id;
    }

    @Override
    public synchronized JobStatus status() {
        return status;
    }

    @Override
    public synchronized String output() {
        return lines.stream().map(line -> line + "\n").collect(Collectors.joining());
    }

    @Override
    public JobResult await(Duration waitLimit) {
        return WAITER.await(waitLimit, this::status);
    }

    /** Its stages have run by the time that the call which ends the job returns. */
    @Override
    public CompletableFuture<JobResult> awaitAsync() {
        return result.copy();
    }

    @Override
    public JobResult follow(Consumer<String> consumer, Duration waitLimit) {
        List<String> passed = new ArrayList<>();
        return WAITER.await(waitLimit, () -> {
            JobStatus beforeReading = status();
            linesFrom(passed.size()).forEach(consumer.andThen(passed::add));
            return beforeReading;
        });
    }

    private synchronized List<String> linesFrom(int first) {
        return List.copyOf(lines.subList(first, lines.size()));
    }

    @Override
    public String toString() {
        return "Fake job " + id + " " + MessageText.quoted(launch.name());
    }
}
