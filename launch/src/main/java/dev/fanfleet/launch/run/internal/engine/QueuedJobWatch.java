package dev.fanfleet.launch.run.internal.engine;

import dev.fanfleet.core.Event;
import dev.fanfleet.core.internal.time.Deadline;
import dev.fanfleet.core.internal.time.Timekeeper;
import dev.fanfleet.launch.JobState;
import dev.fanfleet.launch.JobStatus;
import dev.fanfleet.launch.internal.job.JobWaiter;
import dev.fanfleet.launch.run.internal.jobs.RunJobs;
import dev.fanfleet.launch.run.internal.state.AttemptEnd;
import dev.fanfleet.launch.run.internal.state.AttemptRecord;
import dev.fanfleet.launch.run.internal.state.JobRecord;
import dev.fanfleet.launch.run.internal.state.RunRecord;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/** Follows a run's job while it is in the queue, for the first time or after a requeue, and opens its next attempt. */
final class QueuedJobWatch {
    /** How often the job's files are read. Nodes are idle from its start until that is seen. */
    private static final Duration FILE_POLL_INTERVAL = Duration.ofSeconds(1);

    /** Datasets that are ready say so sooner than this. A hold is a last resort, since it resets the job's age priority. */
    private static final Duration HOLD_AFTER = Duration.ofSeconds(10);

    private final RunContext context;
    private final Datasets datasets;
    private final Timekeeper time;
    private final JobRecord job;
    private Deadline nextHold;
    private Deadline nextFilePoll;

    QueuedJobWatch(RunContext context, Datasets datasets) {
        this.context = context;
        this.datasets = datasets;
        this.time = context.settings.time();
        this.job = context.job();
        this.nextHold = time.deadline(HOLD_AFTER);
        this.nextFilePoll = time.deadline(FILE_POLL_INTERVAL);
    }

    /** Returns once the record has an open attempt, or no longer has an active job. */
    void awaitStart() {
        if (!datasets.arePrepared() || context.record().jobUse() == RunRecord.JobUse.HELD) {
            prepareAgain();
            return;
        }
        if (!context.record().attemptsOfJob().isEmpty() && newStart().isEmpty()) {
            datasets.serveNone(this::hasStartedAgain);
        }
        Deadline queued = time.deadline(JobWaiter.NO_LIMIT);
        Deadline nextQuery = time.deadline(Duration.ZERO);
        String reported = "";
        while (true) {
            boolean ended = false;
            if (nextQuery.passed()) {
                JobStatus status = context.ask(() -> context.jobs.status(job));
                nextQuery = time.deadline(context.jobs.statusInterval(queued.elapsed()));
                ended = status.state().ended();
                reported = report(status, reported);
            }
            Optional<RunJobs.Start> start = newStart();
            if (start.isPresent() || ended) {
                open(start);
                return;
            }
            context.pause(FILE_POLL_INTERVAL);
        }
    }

    /** A job that ends without reporting its hosts gets an attempt too, which then says why. */
    private void open(Optional<RunJobs.Start> start) {
        RunRecord record = context.record();
        int restart = start.map(RunJobs.Start::restart).orElse(lastRestart() + 1);
        List<String> hosts = start.map(RunJobs.Start::hosts).orElse(List.of());
        context.save(record.withAttempt(
                new AttemptRecord(record.attempts().size() + 1, job, restart, hosts, AttemptEnd.NOT_YET)));
    }

    /** A sweep may have removed the datasets while no runner was alive, and the job must not idle on nodes while they are made. */
    private void prepareAgain() {
        datasets.prepare(() -> {
            if (nextHold.passed() && context.record().jobUse() != RunRecord.JobUse.NONE) {
                keepOffNodes();
                nextHold = time.deadline(HOLD_AFTER);
            }
        });
        if (context.record().jobUse() == RunRecord.JobUse.HELD) {
            context.outages.retry(() -> context.jobs.setHold(job, false));
            context.save(context.record().withJobUse(RunRecord.JobUse.ACTIVE));
        }
    }

    private void keepOffNodes() {
        if (newStart().isPresent()) {
            context.save(context.record().withJobUse(RunRecord.JobUse.NONE));
            context.outages.get(() -> context.jobs.stopAll(context.record().id(), Optional.of(job)));
            context.emit(
                    Event.Kind.WARNING,
                    "prepare",
                    "Job " + job.id() + " gives its nodes back until the datasets are ready");
        } else {
            context.save(context.record().withJobUse(RunRecord.JobUse.HELD));
            context.outages.retry(() -> context.jobs.setHold(job, true));
        }
    }

    private boolean hasStartedAgain() {
        if (!nextFilePoll.passed()) {
            return false;
        }
        nextFilePoll = time.deadline(FILE_POLL_INTERVAL);
        return newStart().isPresent();
    }

    private Optional<RunJobs.Start> newStart() {
        return context.ask(() -> context.jobs.latestStart(job)).filter(start -> start.restart() > lastRestart());
    }

    private int lastRestart() {
        return context.record().attemptsOfJob().stream()
                .mapToInt(AttemptRecord::restart)
                .max()
                .orElse(-1);
    }

    private String report(JobStatus status, String reported) {
        String reason = status.reason().orElse("");
        if (status.state() == JobState.PENDING && !reason.isEmpty() && !reason.equals(reported)) {
            context.emit(Event.Kind.PROGRESS, "queue", "Job " + job.id() + " waits: " + reason);
        }
        return reason;
    }
}
