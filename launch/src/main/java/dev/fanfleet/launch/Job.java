package dev.fanfleet.launch;

import dev.fanfleet.core.FanfleetException;
import dev.fanfleet.core.OperationInterruptedException;
import dev.fanfleet.core.Renderable;
import dev.fanfleet.core.WaitTimeoutException;
import dev.fanfleet.core.internal.future.CallFuture;
import dev.fanfleet.core.internal.time.Timekeeper;
import dev.fanfleet.launch.internal.job.JobCard;
import dev.fanfleet.launch.internal.job.JobWaiter;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/**
 * A launch that was submitted. For another scheduler, implement the four methods that have no default.
 * Implementations must be safe for use by several threads at once.
 *
 * <p>A wait that reaches its limit or is interrupted leaves the job running.
 */
public interface Job extends Renderable {
    /** The launcher's id for the job. */
    String id();

    /**
     * Asks for the job's current status.
     *
     * @throws FanfleetException if the scheduler cannot be asked
     */
    JobStatus status();

    /** Asks for the job to be stopped, and returns at once; {@link #await()} waits for it. Harmless after the end. */
    void cancel();

    /**
     * What the tasks have printed so far. The built-in launchers give the last 16 MiB of each log, and 32 MiB of an
     * array's logs together. A log that was cut starts with a line that says so.
     */
    String output();

    /** What the tasks have written to their {@linkplain Launch#errorFile() error file}; empty if they have none. */
    default String errorOutput() {
        return "";
    }

    /** What one rank has printed so far, if the launch has {@linkplain Launch#rankLogs() rank logs}; otherwise empty. */
    default String rankOutput(int rank) {
        return "";
    }

    /** Text that {@link Slurm#job} finds the job by, from any process. Other launchers' jobs give their id. */
    default String handle() {
        return id();
    }

    /** The elements of an array by index, each a job with its own status and output; otherwise empty. */
    default Map<Integer, Job> elements() {
        return Map.of();
    }

    /**
     * Waits for the end, however long the queue and the job take. A job that fails is a result, not an error.
     *
     * @throws OperationInterruptedException if the thread is interrupted
     */
    default JobResult await() {
        return await(JobWaiter.NO_LIMIT);
    }

    /**
     * Waits for the end. A job that fails is a result, not an error.
     *
     * @throws WaitTimeoutException if the job has not ended within the limit
     * @throws OperationInterruptedException if the thread is interrupted
     */
    default JobResult await(Duration waitLimit) {
        return new JobWaiter(Timekeeper.SYSTEM, Duration.ofSeconds(5)).await(waitLimit, this::status);
    }

    /**
     * The outcome of {@link #await()}, as a future. Cancelling it ends the wait and leaves the job running. All the futures
     * of a {@link Slurm} share one thread and one query a poll, so give a stage that blocks an executor of its own. This
     * default waits on a new thread.
     */
    default CompletableFuture<JobResult> awaitAsync() {
        return CallFuture.ofWait("fanfleet-await-" + id(), this::await);
    }

    /** As {@link #await()}, and passes every line of the output to the consumer, on the calling thread. */
    default JobResult follow(Consumer<String> lines) {
        return follow(lines, JobWaiter.NO_LIMIT);
    }

    /**
     * As {@link #await(Duration)}, and passes every line of the output to the consumer, on the calling thread. The
     * built-in launchers do so as the lines appear; this default does so at the end. A carriage return ends a line
     * too, so each update of a progress bar is one.
     */
    default JobResult follow(Consumer<String> lines, Duration waitLimit) {
        JobResult result = await(waitLimit);
        output().lines().forEach(lines);
        return result;
    }

    /** The current status and the end of the output. Asks the scheduler. */
    @Override
    default String toHtml() {
        return JobCard.html(id(), status(), output());
    }
}
