package dev.fanfleet.launch.run.internal.engine;

import dev.fanfleet.core.Event;
import dev.fanfleet.core.FanfleetException;
import dev.fanfleet.core.HostUnreachableException;
import dev.fanfleet.core.InvalidValueException;
import dev.fanfleet.core.internal.text.MessageText;
import dev.fanfleet.core.internal.time.Deadline;
import dev.fanfleet.core.internal.time.Timekeeper;
import dev.fanfleet.launch.HostList;
import dev.fanfleet.launch.JobState;
import dev.fanfleet.launch.JobStatus;
import dev.fanfleet.launch.internal.job.JobWaiter;
import dev.fanfleet.launch.preflight.Finding;
import dev.fanfleet.launch.preflight.Preflight;
import dev.fanfleet.launch.preflight.Status;
import dev.fanfleet.launch.run.Attempt;
import dev.fanfleet.launch.run.internal.state.AttemptEnd;
import dev.fanfleet.launch.run.internal.state.AttemptRecord;
import dev.fanfleet.launch.run.internal.state.JobRecord;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;

/** Follows a run's open attempt: serves the datasets, checks the hosts, gives the go-ahead, and waits for the end. */
final class AttemptWatch {
    private static final int MOST_FINDINGS = 3;

    private final RunContext context;
    private final Datasets datasets;
    private final AttemptRecord attempt;
    private final Timekeeper time;
    private long logBytes = -1;
    private Deadline silence;

    /** @param requeued whether the scheduler will start the same job again */
    record Ended(AttemptEnd end, boolean requeued) {}

    AttemptWatch(RunContext context, Datasets datasets) {
        this.context = context;
        this.datasets = datasets;
        this.attempt = context.record().openAttempt().orElseThrow();
        this.time = context.settings.time();
        this.silence = time.deadline(JobWaiter.NO_LIMIT);
    }

    Ended awaitEnd() {
        Deadline watched = time.deadline(JobWaiter.NO_LIMIT);
        while (true) {
            Observation seen = observe();
            Optional<Ended> ended = endOf(seen);
            if (ended.isPresent()) {
                return ended.get();
            }
            Optional<AttemptEnd> failure = seen.hasGoAhead() ? checkSilence(seen.status()) : start();
            if (failure.isPresent()) {
                // What the scheduler did to the job meanwhile explains more than what that then broke.
                return endOf(observe()).orElse(new Ended(failure.get(), false));
            }
            context.pause(context.jobs.statusInterval(watched.elapsed()));
        }
    }

    /** The files are read after the status, so that they are complete if the job has ended. */
    private Observation observe() {
        JobStatus status = context.ask(() -> context.jobs.status(context.job()));
        return new Observation(attempt, status, context.ask(() -> context.jobs.latestStart(context.job())));
    }

    private Optional<Ended> endOf(Observation seen) {
        if (!seen.requeued() && !seen.status().state().ended()) {
            return Optional.empty();
        }
        List<String> down = seen.status().state() == JobState.SUCCEEDED
                ? List.of()
                : context.ask(() -> context.jobs.downHosts(context.job(), attempt.hosts()));
        return Optional.of(
                new Ended(OutcomeRules.of(seen, down, context.record().attemptsOfJob()), seen.requeued()));
    }

    /** Gives the go-ahead, or returns why not. */
    private Optional<AttemptEnd> start() {
        Optional<AttemptEnd> failure = serve().or(() -> context.run.preflight().flatMap(this::check));
        if (failure.isPresent()) {
            return failure;
        }
        context.check();
        JobRecord job =
                context.outages.get(() -> context.jobs.goAhead(context.job(), attempt.restart(), attempt.number()));
        if (!job.equals(context.job())) {
            context.save(context.record().withJob(job).withAttempt(attempt.withJob(job)));
        }
        context.emit(
                Event.Kind.STARTED,
                "attempt",
                "Attempt " + attempt.number() + " runs on " + HostList.compress(attempt.hosts()) + ", and writes to "
                        + job.logFile());
        context.ask(() -> {
            context.jobs.stopOthers(context.record().id(), job);
            return true;
        });
        return Optional.empty();
    }

    /**
     * A value that a supply refuses in the first attempt, such as a host that it cannot find, is a mistake and ends the run.
     * Later it is more likely a node that has gone before the scheduler noticed.
     */
    private Optional<AttemptEnd> serve() {
        try {
            datasets.serve(attempt.hosts());
            return Optional.empty();
        } catch (RuntimeException e) {
            if (!RunContext.isFailure(e) || (e instanceof InvalidValueException && attempt.number() == 1)) {
                throw e;
            }
            List<String> blamed = e instanceof HostUnreachableException unreachable
                            && attempt.hosts().contains(unreachable.host())
                    ? List.of(unreachable.host())
                    : List.of();
            String reason = "a dataset could not be served: " + RunContext.describe(e);
            return Optional.of(
                    AttemptEnd.of(Attempt.Outcome.CLUSTER_FAILED, reason).blaming(blamed));
        }
    }

    private Optional<AttemptEnd> check(Preflight preflight) {
        context.emit(Event.Kind.STARTED, "preflight", "Checking " + HostList.compress(attempt.hosts()));
        List<Finding> findings = new ArrayList<>();
        try {
            context.cancellably(() -> findings.addAll(
                    preflight.run(context.jobs.shells(context.job())).problems()));
        } catch (FanfleetException e) {
            if (!RunContext.isFailure(e) || e instanceof InvalidValueException) {
                throw e;
            }
            return Optional.of(
                    AttemptEnd.of(Attempt.Outcome.CLUSTER_FAILED, "the preflight could not run: " + e.getMessage()));
        }
        findings.stream()
                .filter(finding -> finding.status() == Status.WARN)
                .limit(MOST_FINDINGS)
                .forEach(warning -> context.emit(Event.Kind.WARNING, "preflight", warning.toString()));
        return failure(findings, Status.FAIL, Attempt.Outcome.PREFLIGHT_FAILED)
                .or(() -> failure(findings, Status.COULD_NOT_CHECK, Attempt.Outcome.CLUSTER_FAILED));
    }

    /** Only a failed check rules a host out. One without an answer may be the fault of a busy scheduler. */
    private static Optional<AttemptEnd> failure(List<Finding> all, Status status, Attempt.Outcome outcome) {
        List<Finding> findings =
                all.stream().filter(finding -> finding.status() == status).toList();
        if (findings.isEmpty()) {
            return Optional.empty();
        }
        String reason =
                findings.stream().limit(MOST_FINDINGS).map(Finding::toString).collect(Collectors.joining("; "))
                        + (findings.size() > MOST_FINDINGS
                                ? "; and " + (findings.size() - MOST_FINDINGS) + " more"
                                : "");
        List<String> hosts = findings.stream().map(Finding::host).distinct().toList();
        return Optional.of(AttemptEnd.of(outcome, reason).blaming(hosts));
    }

    /** A job that the scheduler has suspended, or is ending, is not expected to print. */
    private Optional<AttemptEnd> checkSilence(JobStatus status) {
        return context.run.silenceLimit().flatMap(limit -> {
            long bytes = context.ask(() -> context.jobs.logBytes(context.job()));
            if (bytes != logBytes || !status.schedulerState().orElse("RUNNING").equals("RUNNING")) {
                logBytes = bytes;
                silence = time.deadline(limit);
            }
            return silence.passed()
                    ? Optional.of(AttemptEnd.of(
                            Attempt.Outcome.HUNG, "its logs did not grow for " + MessageText.duration(limit)))
                    : Optional.empty();
        });
    }
}
