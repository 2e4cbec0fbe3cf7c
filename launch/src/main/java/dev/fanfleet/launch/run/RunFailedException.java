package dev.fanfleet.launch.run;

import dev.fanfleet.core.FanfleetException;
import dev.fanfleet.launch.JobState;

/** A run has failed or was cancelled. */
public final class RunFailedException extends FanfleetException {
    private static final long serialVersionUID = 1L;

    private final String runName;
    private final JobState state;

    RunFailedException(RunStatus status) {
        super(status.toString());
        this.runName = status.name();
        this.state = status.state();
    }

    /** The run's name. */
    public String runName() {
        return runName;
    }

    /** How the run ended. */
    public JobState state() {
        return state;
    }
}
