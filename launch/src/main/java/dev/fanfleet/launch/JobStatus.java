package dev.fanfleet.launch;

import dev.fanfleet.core.InvalidValueException;
import dev.fanfleet.core.Renderable;
import dev.fanfleet.core.internal.value.Require;
import dev.fanfleet.core.internal.value.ValueStyle;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import org.immutables.value.Value;

/** The status of a {@link Job} at the time of a query. Immutable. */
@Value.Immutable
@ValueStyle
public abstract class JobStatus implements Renderable {
    JobStatus() {}

    /** Starts a status, for a job of your own. */
    public static Builder builder(String id, JobState state) {
        return new Builder(new ImmutableJobStatus.Builder().id(id).state(state));
    }

    /** The job's id. */
    public abstract String id();

    /** The state. An array has ended once all its elements have, and has succeeded only if they all did. */
    public abstract JobState state();

    /** The scheduler's own name for the state, such as {@code OUT_OF_MEMORY}, if the scheduler was the source. */
    public abstract Optional<String> schedulerState();

    /** Why the job waits, or why it did not succeed. */
    public abstract Optional<String> reason();

    /** The hosts that it runs or ran on, if they are known. */
    public abstract List<String> hosts();

    /**
     * 0 after a success. After a failure, the code of the task that failed first, if there was one: 128 plus the
     * signal's number if a signal ended it.
     */
    public abstract OptionalInt exitCode();

    /** The elements of an array by index; otherwise empty. */
    public abstract Map<Integer, JobStatus> elements();

    /** A builder that starts from this status. */
    public Builder toBuilder() {
        return new Builder(new ImmutableJobStatus.Builder().from(this));
    }

    @Value.Check
    void check() {
        exitCode()
                .ifPresent(code -> Require.that(
                        code == 0 || state() != JobState.SUCCEEDED, "exitCode", code, "must be 0 after a success"));
    }

    @Override
    public String toHtml() {
        return JobStatusFormat.html("Job " + id(), this, "");
    }

    /** The id, the state and the reason, on one line. */
    @Override
    public String toString() {
        return JobStatusFormat.line(this);
    }

    /** Builds a {@link JobStatus}. Not thread-safe. */
    public static final class Builder {
        private final ImmutableJobStatus.Builder values;

        private Builder(ImmutableJobStatus.Builder values) {
            this.values = values;
        }

        /** Sets the scheduler's own name for the state. */
        public Builder schedulerState(String word) {
            values.schedulerState(word);
            return this;
        }

        /** Sets why the job waits, or why it did not succeed. */
        public Builder reason(String reason) {
            values.reason(reason);
            return this;
        }

        /** Appends hosts that the job runs on. */
        public Builder addHosts(String... hosts) {
            return addHosts(List.of(hosts));
        }

        /** Appends hosts that the job runs on. */
        public Builder addHosts(Iterable<String> hosts) {
            values.addAllHosts(hosts);
            return this;
        }

        /** Sets the exit code. */
        public Builder exitCode(int code) {
            values.exitCode(code);
            return this;
        }

        /** Adds an element of an array. */
        public Builder putElement(int index, JobStatus status) {
            values.putElements(index, status);
            return this;
        }

        /**
         * Builds the status.
         *
         * @throws InvalidValueException if a success has an exit code other than 0
         */
        public JobStatus build() {
            return values.build();
        }
    }
}
