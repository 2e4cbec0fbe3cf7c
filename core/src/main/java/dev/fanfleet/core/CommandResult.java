package dev.fanfleet.core;

import dev.fanfleet.core.internal.text.MessageText;
import dev.fanfleet.core.internal.value.ValueStyle;
import java.nio.charset.StandardCharsets;
import org.immutables.value.Value;

/** How a {@link Command} ended and what it printed. Immutable. */
@Value.Immutable
@ValueStyle
public abstract class CommandResult {
    CommandResult() {}

    /** A result with its whole output, for a {@link Shell} of your own. */
    public static CommandResult of(int exitCode, String stdout, String stderr) {
        return of(exitCode, stdout.getBytes(StandardCharsets.UTF_8), stderr.getBytes(StandardCharsets.UTF_8), false);
    }

    /** A result from raw output, for a {@link Shell} of your own. */
    public static CommandResult of(int exitCode, byte[] stdout, byte[] stderr, boolean truncated) {
        return new ImmutableCommandResult.Builder()
                .exitCode(exitCode)
                .stdoutBytes(stdout)
                .stderr(new String(stderr, StandardCharsets.UTF_8))
                .truncated(truncated)
                .build();
    }

    /** The exit code; 128 plus the signal's number if a signal ended the command. */
    public abstract int exitCode();

    /** A copy of the standard output, undecoded. */
    public abstract byte[] stdoutBytes();

    /** The standard output, read as UTF-8. */
    public String stdout() {
        return new String(stdoutBytes(), StandardCharsets.UTF_8);
    }

    /** The standard error, read as UTF-8. */
    public abstract String stderr();

    /** Whether a stream exceeded the {@linkplain Command#outputLimit() limit}, so that only its end was kept. */
    public abstract boolean truncated();

    /** Whether the exit code is 0. */
    public boolean succeeded() {
        return exitCode() == 0;
    }

    /** The exit code and the last lines that were printed, on one line fit for an error message. */
    @Override
    public String toString() {
        String said = stderr().isBlank() ? stdout() : stderr();
        return "exit code " + exitCode() + (said.isBlank() ? "" : ": " + MessageText.lastLines(said));
    }
}
