package dev.fanfleet.launch;

import dev.fanfleet.core.FanfleetException;
import dev.fanfleet.core.InvalidValueException;
import dev.fanfleet.core.OutcomeUnknownException;
import java.util.List;
import java.util.Optional;

/** Runs launches: {@link Slurm}, {@link LocalLauncher}, or your own for another scheduler. */
@FunctionalInterface
public interface Launcher {
    /**
     * Submits a launch, and returns without waiting for it to run.
     *
     * @throws InvalidValueException if this launcher cannot honour one of its options; nothing was started
     * @throws OutcomeUnknownException if the job may or may not exist
     */
    Job submit(Launch launch);

    /**
     * The jobs that have not ended, oldest first.
     *
     * @throws FanfleetException if the scheduler cannot be asked. This default always throws
     */
    default List<Job> jobs() {
        throw new FanfleetException(this + " cannot list its jobs. Keep those that submit returns.");
    }

    /**
     * The job with this {@linkplain Job#id() id}, if it is still known. This default looks among the {@link #jobs()}.
     *
     * @throws FanfleetException if the scheduler cannot be asked
     */
    default Optional<Job> find(String id) {
        return jobs().stream().filter(job -> job.id().equals(id)).findFirst();
    }
}
