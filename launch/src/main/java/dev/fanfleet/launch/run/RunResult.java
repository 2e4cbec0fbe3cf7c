package dev.fanfleet.launch.run;

import dev.fanfleet.core.Renderable;
import dev.fanfleet.launch.JobState;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** How a {@link Run} ended. Its job has stopped, and its datasets are released. Immutable. */
public final class RunResult implements Renderable {
    private final RunStatus status;

    RunResult(RunStatus status) {
        this.status = status;
    }

    /** The run's last status. */
    public RunStatus status() {
        return status;
    }

    /** {@code SUCCEEDED}, {@code FAILED} or {@code CANCELLED}. */
    public JobState state() {
        return status.state();
    }

    /** Whether its last attempt succeeded. */
    public boolean succeeded() {
        return state() == JobState.SUCCEEDED;
    }

    /**
     * Returns this result if the run succeeded.
     *
     * @throws RunFailedException if it failed or was cancelled
     */
    public RunResult requireSuccess() {
        if (!succeeded()) {
            throw new RunFailedException(status);
        }
        return this;
    }

    /** The attempts, in order. */
    public List<Attempt> attempts() {
        return status.attempts();
    }

    /** Why it did not succeed. */
    public Optional<String> reason() {
        return status.reason();
    }

    @Override
    public String toHtml() {
        return status.toHtml();
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof RunResult result && status.equals(result.status);
    }

    @Override
    public int hashCode() {
        return status.hashCode();
    }

    /** As {@link RunStatus#toString()}. */
    @Override
    public String toString() {
        return status.toString();
    }
}
