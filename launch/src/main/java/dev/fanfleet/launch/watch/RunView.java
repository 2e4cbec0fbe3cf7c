package dev.fanfleet.launch.watch;

import dev.fanfleet.core.FanfleetException;
import dev.fanfleet.core.internal.text.Html;
import dev.fanfleet.launch.internal.job.JobCard;
import dev.fanfleet.launch.run.Attempt;
import dev.fanfleet.launch.run.Run;
import dev.fanfleet.launch.run.RunResult;
import dev.fanfleet.launch.run.RunStatus;
import dev.fanfleet.launch.run.Runner;
import dev.fanfleet.launch.run.internal.card.RunCard;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

/** Follows a run through its record, and the output of each of its jobs in turn. */
final class RunView implements AutoCloseable {
    private final Runner runner;
    private final Run run;
    private final JobView jobs;
    private final Set<String> followed = new HashSet<>();
    private final Optional<RunStatus> earlier;
    private boolean hasJob;

    /** {@code time} is that of the latest job. */
    record Look(Optional<RunStatus> status, Optional<String> time, boolean ended) {}

    RunView(Runner runner, Run run, JobView jobs) {
        this.runner = runner;
        this.run = run;
        this.jobs = jobs;
        this.earlier = runner.status(run).filter(RunStatus::released);
    }

    Look look() {
        RunStatus status = runner.status(run)
                .orElseThrow(() -> new FanfleetException("Run " + run.name() + " has not been started."));
        return look(Optional.of(status), status.released());
    }

    /** Until the runner has written a record, the one there may be that of an earlier run. */
    Look look(CompletableFuture<RunResult> result) {
        if (result.isDone() && !result.isCompletedExceptionally()) {
            return look(Optional.of(result.join().status()), true);
        }
        return result.isDone() ? new Look(current(), Optional.empty(), true) : look(current(), false);
    }

    private Optional<RunStatus> current() {
        return runner.status(run).filter(status -> !earlier.equals(Optional.of(status)));
    }

    /** The attempts of a requeued job share its log. */
    private Look look(Optional<RunStatus> status, boolean ended) {
        boolean complete = true;
        for (Attempt attempt : status.map(RunStatus::attempts).orElse(List.of())) {
            if (!jobs.isIdle()) {
                complete = false;
            } else if (followed.add(attempt.jobId())) {
                runner.job(attempt).ifPresent(job -> {
                    jobs.follow(job);
                    hasJob = true;
                });
                complete = false;
            }
        }
        return new Look(status, hasJob ? JobCard.time(jobs.status()) : Optional.empty(), ended && complete);
    }

    String toHtml(Look look) {
        String body = look.status()
                .map(status -> RunCard.body(status, look.time()))
                .orElse(Html.element("p", "", "Not started yet"));
        return Html.card("Run " + run.name(), body + jobs.toHtml());
    }

    @Override
    public void close() {
        jobs.close();
    }
}
