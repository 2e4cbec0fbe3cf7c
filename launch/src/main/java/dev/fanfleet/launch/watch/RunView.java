package dev.fanfleet.launch.watch;

import dev.fanfleet.core.FanfleetException;
import dev.fanfleet.core.internal.text.Html;
import dev.fanfleet.core.internal.time.Deadline;
import dev.fanfleet.core.internal.time.Timekeeper;
import dev.fanfleet.launch.internal.job.JobCard;
import dev.fanfleet.launch.run.Attempt;
import dev.fanfleet.launch.run.Run;
import dev.fanfleet.launch.run.RunResult;
import dev.fanfleet.launch.run.RunStatus;
import dev.fanfleet.launch.run.Runner;
import dev.fanfleet.launch.run.internal.card.RunCard;
import dev.fanfleet.launch.run.internal.card.RunnerAccess;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

/** Follows a run through its record, and the output of each of its jobs in turn. */
final class RunView implements AutoCloseable {
    private static final Duration RUNNER_CHECK = Duration.ofSeconds(5);

    private final Runner runner;
    private final Run run;
    private final JobView jobs;
    private final Set<String> followed = new HashSet<>();
    private final Optional<RunStatus> earlier;
    private boolean hasJob;
    private Deadline runnerSeen = Timekeeper.SYSTEM.deadline(Duration.ZERO);

    /** {@code time} is that of the latest job. An {@code abandoned} run is not over, and has no runner. */
    record Look(Optional<RunStatus> status, Optional<String> time, boolean ended, boolean abandoned) {}

    RunView(Runner runner, Run run, JobView jobs) {
        this.runner = runner;
        this.run = run;
        this.jobs = jobs;
        this.earlier = runner.status(run).filter(RunStatus::released);
    }

    /** The lease is read first, since a runner gives it up only after its last change to the record. */
    Look look() {
        boolean hasRunner = hasRunner();
        RunStatus status = runner.status(run)
                .orElseThrow(() -> new FanfleetException("Run " + run.name() + " has not been started."));
        Look look = look(Optional.of(status), status.released() || !hasRunner);
        return new Look(look.status(), look.time(), look.ended(), !status.released() && !hasRunner);
    }

    private boolean hasRunner() {
        if (runnerSeen.passed() && RunnerAccess.store(runner, run).isLeased()) {
            runnerSeen = Timekeeper.SYSTEM.deadline(RUNNER_CHECK);
        }
        return !runnerSeen.passed();
    }

    String noRunner() {
        return "Run " + run.name() + " has no runner, so nothing is retried, released or downloaded. "
                + "Call run to carry it on, or cancel to end it.";
    }

    /** Until the runner has written a record, the one there may be that of an earlier run. */
    Look look(CompletableFuture<RunResult> result) {
        if (result.isDone() && !result.isCompletedExceptionally()) {
            return look(Optional.of(result.join().status()), true);
        }
        return result.isDone() ? new Look(current(), Optional.empty(), true, false) : look(current(), false);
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
        return new Look(status, hasJob ? JobCard.time(jobs.status()) : Optional.empty(), ended && complete, false);
    }

    String toHtml(Look look) {
        String body = look.status()
                .map(status -> RunCard.body(status, look.time()))
                .orElse(Html.element("p", "", "Not started yet"));
        String warning = look.abandoned() ? Html.element("p", "ff-note ff-warn", noRunner()) : "";
        return Html.card("Run " + run.name(), warning + body + jobs.toHtml());
    }

    @Override
    public void close() {
        jobs.close();
    }
}
