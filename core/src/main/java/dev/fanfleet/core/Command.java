package dev.fanfleet.core;

import dev.fanfleet.core.internal.value.Require;
import dev.fanfleet.core.internal.value.ValueStyle;
import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import org.immutables.value.Value;

/**
 * A program and how to run it. No shell interprets the arguments or values: they arrive byte for byte, as UTF-8.
 *
 * <p>Immutable. Environment values and input stay out of {@link #toString()} and of process listings, so secrets
 * belong there and not in arguments.
 */
@Value.Immutable
@ValueStyle
public abstract class Command {
    Command() {}

    /** A command with the default limits and no input. */
    public static Command of(String program, String... arguments) {
        return builder(program).addArguments(arguments).build();
    }

    /** Starts a command for {@code program}, which is a path or is looked up on the host's {@code PATH}. */
    public static Builder builder(String program) {
        return new Builder(new ImmutableCommand.Builder().program(program));
    }

    /** The program's name or path. */
    public abstract String program();

    /** The arguments after the program. */
    public abstract List<String> arguments();

    /** Variables that are added to the shell's environment. */
    @Value.Redacted
    public abstract Map<String, String> environment();

    /** Variables that are removed from the shell's environment before {@link #environment()} is applied. */
    public abstract Set<String> removedEnvironment();

    /** Where the command runs; by default, where the shell starts. */
    public abstract Optional<String> workingDirectory();

    /** Opens the standard input, once for each run. The shell closes the stream. Empty by default. */
    @Value.Default
    @Value.Auxiliary
    public Supplier<InputStream> input() {
        return InputStream::nullInputStream;
    }

    /** How long the command may take, connecting included. One minute by default. */
    @Value.Default
    public Duration timeLimit() {
        return Duration.ofMinutes(1);
    }

    /** How much of each output stream is kept. 4 MiB by default; see {@link CommandResult#truncated()}. */
    @Value.Default
    public Size outputLimit() {
        return Size.mebibytes(4);
    }

    /** A builder that starts from this command. */
    public Builder toBuilder() {
        return new Builder(new ImmutableCommand.Builder().from(this));
    }

    @Value.Check
    void check() {
        Require.text("program", program());
        Require.that(!program().startsWith("-"), "program", program(), "must not start with '-'");
        arguments().forEach(argument -> Require.passable("arguments", argument));
        Require.environment("environment", environment());
        removedEnvironment().forEach(name -> Require.variableName("removedEnvironment", name));
        workingDirectory().ifPresent(directory -> Require.text("workingDirectory", directory));
        Require.positive("timeLimit", timeLimit());
        Require.that(
                outputLimit().toBytes() > 0 && outputLimit().compareTo(Size.gibibytes(1)) <= 0,
                "outputLimit",
                outputLimit(),
                "must be from 1 B to 1 GiB");
    }

    /** Builds a {@link Command}. Not thread-safe. */
    public static final class Builder {
        private final ImmutableCommand.Builder values;

        private Builder(ImmutableCommand.Builder values) {
            this.values = values;
        }

        /** Appends arguments. */
        public Builder addArguments(String... arguments) {
            values.addArguments(arguments);
            return this;
        }

        /** Appends arguments. */
        public Builder addArguments(Iterable<String> arguments) {
            values.addAllArguments(arguments);
            return this;
        }

        /** Sets a variable. */
        public Builder putEnvironment(String name, String value) {
            values.putEnvironment(name, value);
            return this;
        }

        /** Sets variables. */
        public Builder putEnvironment(Map<String, String> variables) {
            values.putAllEnvironment(variables);
            return this;
        }

        /** Keeps the command from inheriting these variables. */
        public Builder removeEnvironment(String... names) {
            values.addRemovedEnvironment(names);
            return this;
        }

        /** Runs the command in this directory of the host. If it cannot be entered, the exit code is 126. */
        public Builder workingDirectory(String directory) {
            values.workingDirectory(directory);
            return this;
        }

        /** Sends this text, as UTF-8, to the standard input. */
        public Builder input(String text) {
            byte[] bytes = text.getBytes(StandardCharsets.UTF_8);
            return input(() -> new ByteArrayInputStream(bytes));
        }

        /** Streams the standard input. If reading fails, the command is ended and never sees a clean end of input. */
        public Builder input(Supplier<InputStream> source) {
            values.input(source);
            return this;
        }

        /** Sets how long the command may take. One minute by default. */
        public Builder timeLimit(Duration limit) {
            values.timeLimit(limit);
            return this;
        }

        /** Sets how much of each output stream is kept, up to 1 GiB. 4 MiB by default. */
        public Builder outputLimit(Size limit) {
            values.outputLimit(limit);
            return this;
        }

        /**
         * Builds the command.
         *
         * @throws InvalidValueException if a value cannot be passed to a process, or a limit is out of range
         */
        public Command build() {
            return values.build();
        }
    }
}
