package dev.fanfleet.core.internal.files;

import dev.fanfleet.core.Command;
import dev.fanfleet.core.CommandResult;
import dev.fanfleet.core.CommandTimeoutException;
import dev.fanfleet.core.FanfleetException;
import dev.fanfleet.core.OperationInterruptedException;
import dev.fanfleet.core.Shell;
import dev.fanfleet.core.Size;
import dev.fanfleet.core.internal.text.MessageText;
import dev.fanfleet.core.internal.text.Resources;
import dev.fanfleet.core.internal.time.Deadline;
import dev.fanfleet.core.internal.time.Interrupts;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.AccessDeniedException;
import java.nio.file.NoSuchFileException;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Runs the functions of {@code transfer.sh} on a host, all within one time limit.
 *
 * @param purpose completes the word "Cannot" in an error
 */
public record TransferScript(Shell shell, Deadline deadline, String purpose) {
    /** The most data that one command returns. */
    static final int CHUNK_BYTES = 8 << 20;

    private static final String TEXT = Resources.text(TransferScript.class, "transfer.sh");

    byte[] run(String... arguments) {
        return run(InputStream::nullInputStream, arguments);
    }

    byte[] run(Supplier<InputStream> input, String... arguments) {
        CommandResult result;
        try {
            result = shell.run(command(arguments)
                    .input(input)
                    .timeLimit(deadline.remaining().plusMillis(1))
                    .outputLimit(Size.bytes(2L * CHUNK_BYTES))
                    .build());
        } catch (CommandTimeoutException e) {
            throw failure("it took over " + MessageText.duration(deadline.limit()) + ". Allow more with timeLimit.", e);
        }
        if (!result.succeeded()) {
            throw failure(
                    result.stderr().isBlank()
                            ? "exit code " + result.exitCode()
                            : MessageText.lastLines(result.stderr()),
                    null);
        }
        return result.stdoutBytes();
    }

    /** Also runs after the time limit, and on an interrupted thread. */
    void cleanUp(String... arguments) {
        Interrupts.deferDuring(() -> shell.run(command(arguments).build()));
    }

    FanfleetException failure(String reason, @Nullable Throwable cause) {
        return new FanfleetException("Cannot " + purpose + ": " + reason, cause);
    }

    /** An interrupt shows as an I/O error in the file channels. */
    FanfleetException failure(IOException e) {
        if (Thread.currentThread().isInterrupted()) {
            return new OperationInterruptedException("Interrupted while trying to " + purpose, e);
        }
        if (e instanceof AccessDeniedException) {
            return failure("permission denied for " + e.getMessage(), e);
        }
        return failure(e.getMessage() + (e instanceof NoSuchFileException ? " does not exist" : ""), e);
    }

    /** Without startup files, whose output would mix with the data. Under sshd, bash reads one even for {@code -c}. */
    private static Command.Builder command(String... arguments) {
        return Command.builder("bash")
                .removeEnvironment("BASH_ENV")
                .addArguments("--norc", "-c", TEXT, "fanfleet-transfer")
                .addArguments(arguments);
    }
}
