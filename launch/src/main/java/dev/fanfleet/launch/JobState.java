package dev.fanfleet.launch;

/** The state of a job. Later releases may add states. */
public enum JobState {
    /** It waits to start, or to start again. */
    PENDING,
    /** It has started and has not yet ended. */
    RUNNING,
    /** Every task ran and exited with 0, and none was told to stop. */
    SUCCEEDED,
    /** A task, the set-up or a node failed. */
    FAILED,
    /** A person or the scheduler stopped it, for example by pre-emption. Its tasks may still have exited with 0. */
    CANCELLED,
    /** It reached its time limit. */
    TIMED_OUT,
    /** The scheduler no longer lists it, and there is no record of how it ended. */
    UNKNOWN;

    /** Whether there is nothing more to wait for. */
    public boolean ended() {
        return this != PENDING && this != RUNNING;
    }
}
