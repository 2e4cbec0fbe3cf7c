package dev.fanfleet.launch;

import dev.fanfleet.core.FanfleetException;

/** A job is known to have ended without success: it failed, was cancelled or reached its time limit. */
public final class JobFailedException extends FanfleetException {
    private static final long serialVersionUID = 1L;

    private final String jobId;
    private final JobState state;

    JobFailedException(JobStatus status) {
        super(status.toString());
        this.jobId = status.id();
        this.state = status.state();
    }

    /** The launcher's id for the job. */
    public String jobId() {
        return jobId;
    }

    /** How the job ended. */
    public JobState state() {
        return state;
    }
}
