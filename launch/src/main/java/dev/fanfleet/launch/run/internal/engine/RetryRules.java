package dev.fanfleet.launch.run.internal.engine;

import dev.fanfleet.core.internal.text.MessageText;
import dev.fanfleet.launch.JobState;
import dev.fanfleet.launch.run.Attempt;
import dev.fanfleet.launch.run.Run;
import dev.fanfleet.launch.run.internal.state.AttemptEnd;
import dev.fanfleet.launch.run.internal.state.HostExclusions;
import dev.fanfleet.launch.run.internal.state.RunRecord;
import java.util.List;

/** Decides what follows an attempt: the run's end, a new job, or the same job's next start. These are pure functions. */
final class RetryRules {
    private RetryRules() {}

    static RunRecord afterAttempt(Run run, RunRecord before, AttemptEnd end, boolean requeued) {
        RunRecord record = before.withAttempt(before.openAttempt().orElseThrow().withEnd(end));
        if (end.outcome() == Attempt.Outcome.SUCCEEDED) {
            return record.withEnding(JobState.SUCCEEDED, "");
        }
        if (end.outcome() == Attempt.Outcome.CANCELLED) {
            return record.withEnding(
                    JobState.CANCELLED, "job " + record.job().orElseThrow().id() + " was cancelled");
        }
        long ofProgram = count(record, Attempt.Outcome.PROGRAM_FAILED, Attempt.Outcome.HUNG);
        if (ofProgram > run.retries()) {
            return record.withEnding(JobState.FAILED, tooMany(ofProgram, "program", "retries", run.retries()));
        }
        long ofCluster = count(record, Attempt.Outcome.CLUSTER_FAILED, Attempt.Outcome.PREFLIGHT_FAILED);
        if (ofCluster > run.clusterRetries()) {
            return record.withEnding(
                    JobState.FAILED, tooMany(ofCluster, "cluster", "clusterRetries", run.clusterRetries()));
        }
        // A requeued job keeps its place in the queue, but also the hosts that it was told to avoid.
        boolean keepJob = requeued && HostExclusions.of(record.attempts()).equals(HostExclusions.of(before.attempts()));
        return keepJob ? record : record.withJobUse(RunRecord.JobUse.NONE);
    }

    private static long count(RunRecord record, Attempt.Outcome... outcomes) {
        return record.attempts().stream()
                .filter(attempt -> List.of(outcomes).contains(attempt.end().outcome()))
                .count();
    }

    private static String tooMany(long failures, String whose, String option, int limit) {
        return MessageText.count(failures, "failure") + " of the " + whose + ", with " + option + "(" + limit + ")";
    }
}
