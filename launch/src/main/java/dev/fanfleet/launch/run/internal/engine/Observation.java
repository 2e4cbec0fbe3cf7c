package dev.fanfleet.launch.run.internal.engine;

import dev.fanfleet.launch.JobState;
import dev.fanfleet.launch.JobStatus;
import dev.fanfleet.launch.run.internal.jobs.RunJobs;
import dev.fanfleet.launch.run.internal.state.AttemptRecord;
import java.util.Optional;

/** What the scheduler and the job's own files say, at one moment, about the job of an open attempt. */
record Observation(AttemptRecord attempt, JobStatus status, Optional<RunJobs.Start> latestStart) {
    /** Whether the job is back in the queue, or has even started again. */
    boolean requeued() {
        return status.state() == JobState.PENDING
                || latestStart
                        .filter(start -> start.restart() > attempt.restart())
                        .isPresent();
    }

    boolean hasGoAhead() {
        return latestStart
                .filter(start -> start.restart() == attempt.restart() && start.hasGoAhead())
                .isPresent();
    }
}
