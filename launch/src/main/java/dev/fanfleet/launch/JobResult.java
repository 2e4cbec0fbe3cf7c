package dev.fanfleet.launch;

import dev.fanfleet.core.InvalidValueException;
import dev.fanfleet.core.OutcomeUnknownException;
import dev.fanfleet.core.Renderable;
import dev.fanfleet.core.internal.value.Require;
import dev.fanfleet.core.internal.value.ValueStyle;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import org.immutables.value.Value;

/** How a {@link Job} ended. Immutable. */
@Value.Immutable
@ValueStyle
public abstract class JobResult implements Renderable {
    JobResult() {}

    /**
     * The result for a final status, for use in your own {@link Job}.
     *
     * @throws InvalidValueException if the job has not ended
     */
    public static JobResult of(JobStatus status) {
        Require.that(
                status.state().ended(),
                "the state of a result",
                status.state(),
                "must be one in which the job has ended");
        return new ImmutableJobResult.Builder().status(status).build();
    }

    /** The job's last status, with its hosts and an array's elements. */
    public abstract JobStatus status();

    /** How it ended. */
    public JobState state() {
        return status().state();
    }

    /** Whether there is evidence of success. False for a job that was lost. */
    public boolean succeeded() {
        return state() == JobState.SUCCEEDED;
    }

    /**
     * Returns this result if the job succeeded.
     *
     * @throws JobFailedException if it failed, was cancelled or reached its time limit
     * @throws OutcomeUnknownException if it was lost
     */
    public JobResult requireSuccess() {
        if (state() == JobState.UNKNOWN) {
            throw new OutcomeUnknownException(this + ". Look at its output before running it again.");
        }
        if (!succeeded()) {
            throw new JobFailedException(status());
        }
        return this;
    }

    /** 0, or the code of the task that failed first. Empty if the job was cancelled, timed out or lost. */
    public OptionalInt exitCode() {
        return status().exitCode();
    }

    /** Why it did not succeed, such as which rank failed on which host. */
    public Optional<String> reason() {
        return status().reason();
    }

    /** Why it did not succeed, if that is one of the common causes. */
    public Optional<FailureCause> cause() {
        return status().cause();
    }

    /** After a failure, the last lines of the rank that failed first. Empty if they are not known. */
    public List<String> lastLines() {
        return status().lastLines();
    }

    @Override
    public String toHtml() {
        return status().toHtml();
    }

    /** The id, the state and the reason, on one line. */
    @Override
    public String toString() {
        return status().toString();
    }
}
