package dev.fanfleet.launch.watch;

import dev.fanfleet.core.internal.future.CallFuture;
import dev.fanfleet.core.internal.text.Html;
import dev.fanfleet.core.internal.time.Deadline;
import dev.fanfleet.core.internal.time.Poller;
import dev.fanfleet.core.internal.time.Timekeeper;
import dev.fanfleet.launch.Job;
import dev.fanfleet.launch.JobResult;
import dev.fanfleet.launch.JobState;
import dev.fanfleet.launch.JobStatus;
import dev.fanfleet.launch.internal.job.JobWaiter;
import dev.fanfleet.launch.internal.slurm.SlurmJob;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Follows a job, or the jobs of a run one after another, and draws their output. A thread reads the log. */
final class JobView implements AutoCloseable {
    static final Duration LONGEST_PAUSE = Duration.ofSeconds(10);

    private final Output output = new Output();
    private final Optional<GpuUse> gpus;
    private @Nullable Followed followed;

    /** The polls of {@code reading} tell of a Slurm job's state and of any job's end, so the status is seldom asked for. */
    private static final class Followed {
        final Job job;
        final CompletableFuture<JobResult> reading;
        final Deadline since = Timekeeper.SYSTEM.deadline(JobWaiter.NO_LIMIT);
        Deadline nextQuery = Timekeeper.SYSTEM.deadline(Duration.ZERO);

        @Nullable
        JobStatus status;

        Followed(Job job, Output output) {
            this.job = job;
            this.reading = CallFuture.ofWait(
                    "fanfleet-watch-" + job.id(),
                    () -> job.elements().isEmpty() ? job.follow(output::add) : job.await());
        }
    }

    JobView(boolean withGpus) {
        this.gpus = withGpus ? Optional.of(new GpuUse()) : Optional.empty();
    }

    void follow(Job job) {
        followed = new Followed(job, output);
    }

    /** Whether all the output of the job so far has been read, or cannot be. */
    boolean isIdle() {
        return followed == null || followed.reading.isDone();
    }

    /** It shows an end only once the output is complete. */
    JobStatus status() {
        Followed now = Objects.requireNonNull(followed);
        if (now.reading.isDone() && !now.reading.isCompletedExceptionally()) {
            return now.reading.join().status();
        }
        Optional<JobStatus> recent = now.job instanceof SlurmJob slurm ? slurm.recentStatus() : Optional.empty();
        if (recent.isPresent()) {
            now.status = recent.get();
        } else if (now.status == null || now.nextQuery.passed()) {
            now.nextQuery = Timekeeper.SYSTEM.deadline(
                    Collections.min(List.of(now.since.elapsed().dividedBy(2), LONGEST_PAUSE)));
            now.status = now.job.status();
        }
        JobStatus status = now.status;
        if (status.state().ended()) {
            Poller.every(Timekeeper.SYSTEM, Duration.ofMillis(100)).until(JobWaiter.NO_LIMIT, now.reading::isDone);
            return now.reading.isCompletedExceptionally()
                    ? status
                    : now.reading.join().status();
        }
        if (status.state() == JobState.RUNNING) {
            gpus.ifPresent(use -> use.refresh(() -> GpuUse.hostsOf(now.job, status)));
        }
        return status;
    }

    String toHtml() {
        String failure = followed != null && followed.reading.isCompletedExceptionally()
                ? followed.reading
                        .handle((result, e) ->
                                Html.element("p", "ff-note ff-warn", "Cannot read the output: " + e.getMessage()))
                        .join()
                : "";
        return output.curvesHtml()
                + gpus.filter(any -> !isIdle()).map(GpuUse::toHtml).orElse("")
                + output.tailHtml()
                + failure;
    }

    @Override
    public void close() {
        gpus.ifPresent(GpuUse::close);
        if (followed != null) {
            followed.reading.cancel(true);
        }
    }
}
