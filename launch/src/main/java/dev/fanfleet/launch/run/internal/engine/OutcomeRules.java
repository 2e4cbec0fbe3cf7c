package dev.fanfleet.launch.run.internal.engine;

import dev.fanfleet.launch.FailureCause;
import dev.fanfleet.launch.HostList;
import dev.fanfleet.launch.JobState;
import dev.fanfleet.launch.JobStatus;
import dev.fanfleet.launch.run.Attempt;
import dev.fanfleet.launch.run.internal.jobs.RunJobs;
import dev.fanfleet.launch.run.internal.state.AttemptEnd;
import dev.fanfleet.launch.run.internal.state.AttemptRecord;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;

/** Decides whose failure ended an attempt. These are pure functions. */
final class OutcomeRules {
    private static final Set<FailureCause> OF_THE_CLUSTER =
            EnumSet.of(FailureCause.PREEMPTED, FailureCause.NODE_LOST, FailureCause.MISSING_DATASET);

    private OutcomeRules() {}

    /**
     * How the attempt ended, given that its job has ended or was requeued.
     *
     * @param down those of its hosts that are down
     * @param attemptsOfJob all attempts of the same job
     */
    static AttemptEnd of(Observation seen, List<String> down, List<AttemptRecord> attemptsOfJob) {
        JobStatus status = seen.status();
        boolean byPerson = status.state() == JobState.CANCELLED
                && status.cause().filter(OF_THE_CLUSTER::contains).isEmpty();
        if (!seen.requeued() && status.state() == JobState.SUCCEEDED) {
            return AttemptEnd.of(Attempt.Outcome.SUCCEEDED, "");
        }
        if (!seen.requeued() && byPerson && down.isEmpty()) {
            return AttemptEnd.of(Attempt.Outcome.CANCELLED, status.reason().orElse("its job was cancelled"));
        }
        // The first task to fail is often one that only lost its connection to the node that is down.
        if (!down.isEmpty()) {
            return AttemptEnd.of(Attempt.Outcome.CLUSTER_FAILED, HostList.compress(down) + " went down")
                    .causedBy(FailureCause.NODE_LOST)
                    .blaming(down);
        }
        return seen.requeued() ? ofRequeue(seen, attemptsOfJob) : ofFailure(seen);
    }

    private static AttemptEnd ofRequeue(Observation seen, List<AttemptRecord> attemptsOfJob) {
        long continued = attemptsOfJob.stream()
                .filter(attempt -> attempt.end().outcome() == Attempt.Outcome.CONTINUED)
                .count();
        if (seen.latestStart().filter(start -> start.ownRequeues() > continued).isPresent()) {
            return AttemptEnd.of(Attempt.Outcome.CONTINUED, "warned of its time limit, and requeued");
        }
        if (seen.latestStart().filter(RunJobs.Start::preempted).isPresent()) {
            return AttemptEnd.of(Attempt.Outcome.CLUSTER_FAILED, "pre-empted and requeued")
                    .causedBy(FailureCause.PREEMPTED);
        }
        return AttemptEnd.of(Attempt.Outcome.CLUSTER_FAILED, "requeued by Slurm or by a person");
    }

    /** Without a go-ahead, nothing of the user's has run. */
    private static AttemptEnd ofFailure(Observation seen) {
        JobStatus status = seen.status();
        boolean ofTheCluster = !seen.hasGoAhead()
                || status.state() == JobState.UNKNOWN
                || status.cause().filter(OF_THE_CLUSTER::contains).isPresent();
        return new AttemptEnd(
                ofTheCluster ? Attempt.Outcome.CLUSTER_FAILED : Attempt.Outcome.PROGRAM_FAILED,
                status.reason().orElse("its job failed"),
                status.cause(),
                status.failedHost().filter(seen.attempt().hosts()::contains).stream()
                        .toList(),
                status.lastLines());
    }
}
