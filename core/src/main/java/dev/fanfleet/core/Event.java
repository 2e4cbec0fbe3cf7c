package dev.fanfleet.core;

import dev.fanfleet.core.internal.value.ValueStyle;
import java.time.Instant;
import java.util.Optional;
import java.util.OptionalLong;
import org.immutables.value.Value;

/** Something that happened during a long call. Immutable; never holds a secret. */
@Value.Immutable
@ValueStyle
public abstract class Event {
    Event() {}

    /** Starts an event, for a test of a listener or for a launcher of your own. */
    public static Builder builder(Kind kind, String step, String message) {
        return new Builder(new ImmutableEvent.Builder().kind(kind).step(step).message(message));
    }

    /** What an event says about its step. Later releases may add kinds. */
    public enum Kind {
        /** The step began. */
        STARTED,
        /** The step made progress. */
        PROGRESS,
        /** The step succeeded. */
        FINISHED,
        /** Something needs attention, but the operation continues. */
        WARNING
    }

    /** What the event says about its step. */
    public abstract Kind kind();

    /** One stable lower-case word for the work, such as {@code clone}, {@code attach} or {@code queue}. */
    public abstract String step();

    /**
     * One stable lower-case word for the call that the step belongs to, such as {@code apply}, {@code release},
     * {@code load}, {@code submit} or {@code run}.
     */
    public abstract Optional<String> operation();

    /** The name of the dataset that the operation makes or deletes, if it does. */
    public abstract Optional<String> dataset();

    /** The name of the share that the operation works on, if there is one. */
    public abstract Optional<String> share();

    /** The id of the job that a launcher reports on. */
    public abstract Optional<String> job();

    /** The name of the run that a runner reports on. */
    public abstract Optional<String> run();

    /** A sentence for people. Its wording may change between releases. */
    public abstract String message();

    /** The id of the volume, node or job concerned, if there is one. */
    public abstract Optional<String> subject();

    /** How many of the step's units (nodes, volumes or bytes) are done, if they are counted. */
    public abstract OptionalLong completed();

    /** How many units the step has in all, if that is known. */
    public abstract OptionalLong total();

    /** When it happened. */
    @Value.Default
    public Instant time() {
        return Instant.now();
    }

    /** A builder that starts from this event. */
    public Builder toBuilder() {
        return new Builder(new ImmutableEvent.Builder().from(this));
    }

    /** The step and the message, on one line. */
    @Override
    public String toString() {
        return "[" + step() + "] " + (kind() == Kind.WARNING ? "warning: " : "") + message();
    }

    /** Builds an {@link Event}. Not thread-safe. */
    public static final class Builder {
        private final ImmutableEvent.Builder values;

        private Builder(ImmutableEvent.Builder values) {
            this.values = values;
        }

        /** Sets the word for the call that the step belongs to. */
        public Builder operation(String word) {
            values.operation(word);
            return this;
        }

        /** Sets the dataset's name. */
        public Builder dataset(String name) {
            values.dataset(name);
            return this;
        }

        /** Sets the share's name. */
        public Builder share(String name) {
            values.share(name);
            return this;
        }

        /** Sets the job's id. */
        public Builder job(String id) {
            values.job(id);
            return this;
        }

        /** Sets the run's name. */
        public Builder run(String name) {
            values.run(name);
            return this;
        }

        /** Sets the id of the volume, node or job concerned. */
        public Builder subject(String id) {
            values.subject(id);
            return this;
        }

        /** Sets how many units are done. */
        public Builder completed(long units) {
            values.completed(units);
            return this;
        }

        /** Sets how many units there are. */
        public Builder total(long units) {
            values.total(units);
            return this;
        }

        /** Sets when it happened. Defaults to the moment of building. */
        public Builder time(Instant time) {
            values.time(time);
            return this;
        }

        /** Builds the event. */
        public Event build() {
            return values.build();
        }
    }
}
