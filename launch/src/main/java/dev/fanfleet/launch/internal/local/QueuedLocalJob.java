package dev.fanfleet.launch.internal.local;

import dev.fanfleet.core.internal.time.Deadline;
import dev.fanfleet.core.internal.time.Timekeeper;
import dev.fanfleet.launch.JobResult;
import dev.fanfleet.launch.JobState;
import dev.fanfleet.launch.JobStatus;
import dev.fanfleet.launch.internal.job.JobWaiter;
import dev.fanfleet.launch.internal.job.JobWithLogs;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.Executor;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** A local job that is pending until it has had its turn in a queue and got its devices. It then stands for a {@link LocalJob}. */
public final class QueuedLocalJob implements JobWithLogs {
    private static final JobWaiter WAITER = new JobWaiter(Timekeeper.SYSTEM, Duration.ofMillis(50));

    private final LocalJobStarter starter;
    private final FutureTask<Boolean> turn;

    /** Set by whichever comes first, the job's turn or a cancel. */
    private final AtomicBoolean leftQueue = new AtomicBoolean();

    private volatile boolean cancelled;
    private volatile JobStatus beforeStart;
    private volatile Optional<LocalJob> started = Optional.empty();

    /** {@code start} waits for the devices, and starts the job on them. */
    public QueuedLocalJob(LocalJobStarter starter, Supplier<LocalJob> start) {
        this.starter = starter;
        this.turn = new FutureTask<>(() -> takeTurn(start), true);
        this.beforeStart =
                starter.status(JobState.PENDING).reason("waiting for devices").build();
    }

    public void enqueue(Executor queue) {
        starter.events.report(beforeStart);
        queue.execute(turn);
    }

    private void takeTurn(Supplier<LocalJob> start) {
        if (leftQueue.getAndSet(true)) {
            return;
        }
        try {
            started = Optional.of(start.get());
            started.filter(job -> cancelled).ifPresent(LocalJob::cancel);
        } catch (RuntimeException e) {
            Thread.interrupted(); // the listener is called next
            end(
                    cancelled
                            ? starter.cancelled()
                            : starter.status(JobState.FAILED).reason(String.valueOf(e.getMessage())));
        }
    }

    private void end(JobStatus.Builder status) {
        beforeStart = status.endTime(Timekeeper.SYSTEM.now()).build();
        starter.events.report(beforeStart);
    }

    @Override
    public void cancel() {
        cancelled = true;
        if (!leftQueue.getAndSet(true)) {
            end(starter.cancelled());
        }
        turn.cancel(true);
        started.ifPresent(LocalJob::cancel);
    }

    @Override
    public String id() {
        return starter.id;
    }

    @Override
    public JobStatus status() {
        return started.map(LocalJob::status).orElse(beforeStart);
    }

    @Override
    public String output() {
        return started.map(LocalJob::output).orElse("");
    }

    @Override
    public String errorOutput() {
        return started.map(LocalJob::errorOutput).orElse("");
    }

    @Override
    public String rankOutput(int rank) {
        return started.map(job -> job.rankOutput(rank)).orElse("");
    }

    @Override
    public long logBytes() {
        return started.map(LocalJob::logBytes).orElse(0L);
    }

    @Override
    public String logFile() {
        return started.map(LocalJob::logFile).or(starter::outputFile).orElse("");
    }

    @Override
    public JobResult await(Duration waitLimit) {
        return WAITER.await(waitLimit, this::status);
    }

    @Override
    public JobResult follow(Consumer<String> lines, Duration waitLimit) {
        Deadline deadline = Timekeeper.SYSTEM.deadline(waitLimit);
        WAITER.poller().until(waitLimit, () -> status().state() != JobState.PENDING);
        return started.map(job -> job.follow(lines, deadline.remaining())).orElseGet(() -> await(deadline.remaining()));
    }

    @Override
    public String toString() {
        return starter.toString();
    }
}
