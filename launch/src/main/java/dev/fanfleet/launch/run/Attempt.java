package dev.fanfleet.launch.run;

import dev.fanfleet.launch.FailureCause;
import dev.fanfleet.launch.Slurm;
import dev.fanfleet.launch.SlurmOptions;
import dev.fanfleet.launch.run.internal.state.AttemptRecord;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** One start of a run's job. A retry is a new attempt, and so is the start after a requeue. Immutable. */
public final class Attempt {
    private final AttemptRecord record;

    Attempt(AttemptRecord record) {
        this.record = record;
    }

    /** How an attempt ended. Later releases may add outcomes. */
    public enum Outcome {
        /** It has not ended. */
        RUNNING,
        /** Every task exited with 0. */
        SUCCEEDED,
        /** A task or the set-up failed, or the job reached its time limit. Counts against {@link Run#retries()}. */
        PROGRAM_FAILED,
        /** Its logs did not grow within {@link Run#silenceLimit()}. Counts against {@link Run#retries()}. */
        HUNG,
        /**
         * It was pre-empted or requeued, lost a node, or did not get its datasets, an answer to a preflight check or its
         * go-ahead. Counts against {@link Run#clusterRetries()}.
         */
        CLUSTER_FAILED,
        /** A host failed a check of {@link Run#preflight()}. Counts against {@link Run#clusterRetries()}. */
        PREFLIGHT_FAILED,
        /** It was warned of its time limit, and requeued itself as {@link SlurmOptions#requeueLimit()} allows. No failure. */
        CONTINUED,
        /** A person stopped it, or the run ended for another reason. */
        CANCELLED
    }

    /** Its number, from 1. The tasks see it as {@code FANFLEET_ATTEMPT}. */
    public int number() {
        return record.number();
    }

    /** The launcher's id for its job. */
    public String jobId() {
        return record.job().id();
    }

    /** The text that {@link Slurm#job} finds its job by, for example to follow the output. */
    public String jobHandle() {
        return record.job().handle();
    }

    /** The path of its log, on the launcher's host. Attempts of one job, before and after a requeue, append to one file. */
    public String logFile() {
        return record.job().logFile();
    }

    /** The hosts that it was granted. */
    public List<String> hosts() {
        return record.hosts();
    }

    /** How it ended. */
    public Outcome outcome() {
        return record.end().outcome();
    }

    /** Why it did not succeed. */
    public Optional<String> reason() {
        return Optional.of(record.end().reason()).filter(text -> !text.isEmpty());
    }

    /** The cause of its failure, if that is a common one. */
    public Optional<FailureCause> cause() {
        return record.end().cause();
    }

    /** The last lines of the rank that failed first. */
    public List<String> lastLines() {
        return record.end().lastLines();
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Attempt attempt && record.equals(attempt.record);
    }

    @Override
    public int hashCode() {
        return record.hashCode();
    }

    /** The number, the job, the hosts and the outcome, on one line. */
    @Override
    public String toString() {
        return record.toString();
    }
}
