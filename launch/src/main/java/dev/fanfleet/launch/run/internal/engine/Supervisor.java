package dev.fanfleet.launch.run.internal.engine;

import dev.fanfleet.core.Event;
import dev.fanfleet.core.InvalidValueException;
import dev.fanfleet.core.OperationInterruptedException;
import dev.fanfleet.core.internal.text.MessageText;
import dev.fanfleet.core.internal.time.Interrupts;
import dev.fanfleet.launch.JobState;
import dev.fanfleet.launch.JobStatus;
import dev.fanfleet.launch.Launch;
import dev.fanfleet.launch.internal.job.JobWaiter;
import dev.fanfleet.launch.run.Attempt;
import dev.fanfleet.launch.run.internal.state.AttemptEnd;
import dev.fanfleet.launch.run.internal.state.HostExclusions;
import dev.fanfleet.launch.run.internal.state.JobRecord;
import dev.fanfleet.launch.run.internal.state.RunDescription;
import dev.fanfleet.launch.run.internal.state.RunRecord;
import java.time.Duration;
import java.util.Locale;

/**
 * Takes a run to its end. Each step is chosen from the record alone, and writes down what it is about to do, so a runner
 * may die at any point and the next carries on.
 */
final class Supervisor {
    static final String CANCELLED = "Runner.cancel was called";

    private static final Duration STOP_POLL_INTERVAL = Duration.ofSeconds(5);

    private final RunContext context;
    private final Datasets datasets;

    Supervisor(RunContext context) {
        this.context = context;
        this.datasets = new Datasets(context);
    }

    RunRecord runToEnd() {
        try {
            takeSteps();
        } catch (RunContext.CancelRequested e) {
            cancel();
        } catch (OperationInterruptedException e) {
            if (!context.jobs.outliveRunner()) {
                Interrupts.deferDuring(() -> end(JobState.CANCELLED, "its runner was interrupted"));
            }
            throw e;
        } catch (RuntimeException e) {
            if (!RunContext.isFailure(e)) {
                throw e;
            }
            end(JobState.FAILED, RunContext.describe(e));
            if (context.record().failedToStart()) {
                throw e;
            }
        }
        release();
        return context.record();
    }

    private void takeSteps() {
        if (context.record().ending().isEmpty()) {
            datasets.keepRenewed();
        }
        while (context.record().ending().isEmpty()) {
            context.checkIfDue();
            RunRecord record = context.record();
            if (record.upload().isEmpty()) {
                upload();
            } else if (record.jobUse() == RunRecord.JobUse.NONE) {
                context.outages.retry(this::submit);
            } else if (record.openAttempt().isEmpty()) {
                new QueuedJobWatch(context, datasets).awaitStart();
            } else {
                endAttempt(new AttemptWatch(context, datasets).awaitEnd());
            }
        }
    }

    private void upload() {
        String digest = context.files.digest();
        context.outages.retry(() -> context.cancellably(context.files::upload));
        context.save(context.record().withUpload(digest));
    }

    /** Any earlier job is stopped first. That includes one whose submission an earlier runner did not live to record. */
    private void submit() {
        RunRecord record = context.record();
        if (record.submissions() > 0) {
            stopJobs();
        }
        if (record.job().isPresent()) {
            datasets.serveNone(() -> false);
            context.pause(context.run.retryPause());
        }
        datasets.prepare(() -> {});
        Launch launch = record.job().isEmpty() ? JobLaunch.first(context.run) : JobLaunch.later(context.run);
        context.save(record.withNextSubmission());
        context.check();
        JobRecord job = context.jobs.submit(launch, context.record().tag(), HostExclusions.of(record.attempts()));
        context.save(context.record().withJob(job));
        context.emit(Event.Kind.FINISHED, "submit", "Submitted job " + job.id());
    }

    private void endAttempt(AttemptWatch.Ended ended) {
        RunRecord next = RetryRules.afterAttempt(context.run, context.record(), ended.end(), ended.requeued());
        context.save(next);
        Attempt.Outcome outcome = ended.end().outcome();
        boolean expected = outcome == Attempt.Outcome.SUCCEEDED || outcome == Attempt.Outcome.CONTINUED;
        context.emit(
                expected ? Event.Kind.FINISHED : Event.Kind.WARNING,
                "attempt",
                next.lastAttempt().orElseThrow().toString());
    }

    /** A job that has already succeeded, perhaps with no runner alive, keeps its success. */
    private void cancel() {
        if (context.record().jobUse() != RunRecord.JobUse.NONE
                && context.record().openAttempt().isPresent()) {
            JobStatus status = context.outages.get(() -> context.jobs.status(context.job()));
            if (status.state() == JobState.SUCCEEDED) {
                endAttempt(new AttemptWatch.Ended(AttemptEnd.of(Attempt.Outcome.SUCCEEDED, ""), false));
                return;
            }
        }
        context.save(context.record().withEnding(JobState.CANCELLED, CANCELLED));
    }

    private void end(JobState state, String reason) {
        context.save(context.record().withEnding(state, reason));
        release();
    }

    private void release() {
        RunRecord record = context.record();
        if (record.released()) {
            return;
        }
        stopJobs();
        if (!RunDescription.sameDatasets(record.description(), RunDescription.of(context.run))) {
            throw new InvalidValueException(
                    "The job of run " + context.run.name() + " has stopped, but the run was started with other"
                            + " datasets, which are not released. Cancel it with the datasets that it had.");
        }
        datasets.release();
        context.save(record.withRelease());
        String state = record.ending().orElseThrow().state().name().toLowerCase(Locale.ROOT);
        context.emit(Event.Kind.FINISHED, "run", "Run " + context.run.name() + " has ended: " + state);
    }

    private void stopJobs() {
        RunRecord record = context.record();
        Duration limit = context.settings.stopLimit();
        boolean stopped = new JobWaiter(context.settings.time(), STOP_POLL_INTERVAL)
                .poller()
                .until(limit, () -> {
                    context.check();
                    return context.outages.get(() -> context.jobs.stopAll(record.id(), record.job()));
                });
        if (!stopped) {
            throw new CannotContinueException(
                    "The job of run " + context.run.name() + " has not left its nodes " + MessageText.duration(limit)
                            + " after it was cancelled, so it keeps its datasets. Run or cancel the run again once it has.",
                    null);
        }
    }
}
