package dev.fanfleet.launch;

import dev.fanfleet.core.InvalidValueException;
import dev.fanfleet.core.OutcomeUnknownException;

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
}
