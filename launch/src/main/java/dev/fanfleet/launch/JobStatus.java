package dev.fanfleet.launch;

import dev.fanfleet.core.InvalidValueException;
import dev.fanfleet.core.Renderable;
import dev.fanfleet.core.internal.value.Require;
import dev.fanfleet.core.internal.value.ValueStyle;
import dev.fanfleet.launch.internal.job.JobCard;
import dev.fanfleet.launch.internal.job.JobText;
import java.time.Instant;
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

    /** The job's name, if it is known. */
    public abstract Optional<String> name();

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

    /** Why it did not succeed, if that is one of the common causes. */
    public abstract Optional<FailureCause> cause();

    /** The host of the rank that failed first, or the node that was lost if the scheduler names it. */
    public abstract Optional<String> failedHost();

    /** After a failure, the last lines of the rank that failed first. Empty if they are not known. */
    public abstract List<String> lastLines();

    /** When it was submitted, if that is known. */
    public abstract Optional<Instant> submitTime();

    /** When it last started. Empty while it waits. An array started with its first element. */
    public abstract Optional<Instant> startTime();

    /** When it ended. Empty until then. An array ended with its last element. */
    public abstract Optional<Instant> endTime();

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
        return JobCard.html(id(), this, "");
    }

    /** The id, the state and the reason, on one line. */
    @Override
    public String toString() {
        return JobText.line(this);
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

        /** Sets the job's name. */
        public Builder name(String name) {
            values.name(name);
            return this;
        }

        /** Sets the cause of a failure. */
        public Builder cause(FailureCause cause) {
            values.cause(cause);
            return this;
        }

        /** Sets the host that failed first. */
        public Builder failedHost(String host) {
            values.failedHost(host);
            return this;
        }

        /** Sets the last lines of the rank that failed first, replacing any earlier ones. */
        public Builder lastLines(Iterable<String> lines) {
            values.lastLines(lines);
            return this;
        }

        /** Sets when the job was submitted. */
        public Builder submitTime(Instant time) {
            values.submitTime(time);
            return this;
        }

        /** Sets when the job started. */
        public Builder startTime(Instant time) {
            values.startTime(time);
            return this;
        }

        /** Sets when the job ended. */
        public Builder endTime(Instant time) {
            values.endTime(time);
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
