package dev.fanfleet.launch;

import dev.fanfleet.core.InvalidValueException;
import dev.fanfleet.core.internal.text.ShellWords;
import dev.fanfleet.core.internal.value.Require;
import dev.fanfleet.core.internal.value.ValueStyle;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.immutables.value.Value;

/**
 * What one element of a job array adds to its launch, as in a sweep over learning rates. Immutable.
 *
 * @see SlurmOptions.Builder#addElements(ArrayElement...)
 */
@Value.Immutable
@ValueStyle
public abstract class ArrayElement {
    ArrayElement() {}

    /** An element with these arguments, and no variables of its own. */
    public static ArrayElement of(String... arguments) {
        return builder().addArguments(arguments).build();
    }

    /** Starts an element that adds nothing. */
    public static Builder builder() {
        return new Builder();
    }

    /** The words that follow the launch's command. */
    public abstract List<String> arguments();

    /** The variables that add to those of the launch, or replace them. */
    public abstract Map<String, String> environment();

    /** A builder that starts from this element. */
    public Builder toBuilder() {
        Builder builder = new Builder().addArguments(arguments());
        builder.environment.putAll(environment());
        return builder;
    }

    @Value.Check
    void check() {
        arguments().forEach(word -> Require.passable("arguments", word));
        Require.environment("environment", environment());
    }

    /** The arguments, and the names of the variables without their values. */
    @Override
    public String toString() {
        String names = environment().isEmpty() ? "" : " with " + environment().keySet();
        return (ShellWords.join(arguments()) + names).strip();
    }

    /** Builds an {@link ArrayElement}. Not thread-safe. */
    public static final class Builder {
        private final ImmutableArrayElement.Builder values = new ImmutableArrayElement.Builder();
        private final Map<String, String> environment = new LinkedHashMap<>();

        private Builder() {}

        /** Appends words to the launch's command. No shell interprets them. */
        public Builder addArguments(String... words) {
            return addArguments(List.of(words));
        }

        /** Appends words to the launch's command. No shell interprets them. */
        public Builder addArguments(Iterable<String> words) {
            values.addAllArguments(words);
            return this;
        }

        /**
         * Sets a variable, as {@link Launch.Builder#putEnvironment(String, String)} does. {@code PATH},
         * {@code LD_LIBRARY_PATH} and {@code LD_PRELOAD} can only be set for the whole launch.
         */
        public Builder putEnvironment(String name, String value) {
            environment.put(name, value);
            return this;
        }

        /**
         * Builds the element.
         *
         * @throws InvalidValueException if a word, name or value cannot be passed to a program
         */
        public ArrayElement build() {
            return values.environment(environment).build();
        }
    }
}
