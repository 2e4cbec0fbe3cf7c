package dev.fanfleet.launch;

import dev.fanfleet.core.FanfleetException;
import dev.fanfleet.launch.internal.job.JobText;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A job is known to have ended without success: it failed, was cancelled or reached its time limit. The message's first
 * line is the job's result. Advice on the cause and the last lines of the rank that failed first follow, if they are known.
 */
public final class JobFailedException extends FanfleetException {
    private static final long serialVersionUID = 1L;

    private final String jobId;
    private final JobState state;
    private final @Nullable FailureCause failureCause;
    private final @Nullable String failedHost;
    private final String @Nullable [] lastLines;

    JobFailedException(JobStatus status) {
        super(JobText.report(status));
        this.jobId = status.id();
        this.state = status.state();
        this.failureCause = status.cause().orElse(null);
        this.failedHost = status.failedHost().orElse(null);
        this.lastLines = status.lastLines().toArray(String[]::new);
    }

    /** The launcher's id for the job. */
    public String jobId() {
        return jobId;
    }

    /** How the job ended. */
    public JobState state() {
        return state;
    }

    /** Why it did not succeed, if that is one of the common causes. */
    public Optional<FailureCause> failureCause() {
        return Optional.ofNullable(failureCause);
    }

    /** The host of the rank that failed first, or the node that was lost, if that is known. */
    public Optional<String> failedHost() {
        return Optional.ofNullable(failedHost);
    }

    /** The last lines of the rank that failed first. Empty if they are not known. */
    public List<String> lastLines() {
        return lastLines == null ? List.of() : List.of(lastLines);
    }
}
