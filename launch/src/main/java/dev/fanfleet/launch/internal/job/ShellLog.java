package dev.fanfleet.launch.internal.job;

import dev.fanfleet.core.Command;
import dev.fanfleet.core.CommandResult;
import dev.fanfleet.core.FanfleetException;
import dev.fanfleet.core.Shell;
import dev.fanfleet.core.Size;
import dev.fanfleet.core.internal.text.Resources;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Log files on a shell's host, by absolute path. Several, as an array has, can be tailed but not followed. */
public record ShellLog(Shell shell, List<String> paths, Duration timeLimit) implements Log {
    private static final String READ = Resources.text(ShellLog.class, "read-log.sh");
    private static final String TAIL_ALL = Resources.text(ShellLog.class, "tail-logs.sh");

    @Override
    public String tail() {
        return run(Command.builder("sh")
                        .addArguments("-c", TAIL_ALL, "tail-logs", "" + TAIL.toBytes())
                        .input(String.join("\n", paths) + "\n")
                        .outputLimit(Size.mebibytes(paths.size() == 1 ? TAIL.toMebibytes() : 256)))
                .stdout();
    }

    @Override
    public byte @Nullable [] read(long offset) {
        CommandResult result = run(Command.builder("sh")
                .addArguments("-c", READ, "read-log", paths.get(0), "" + offset, "" + CHUNK_BYTES));
        String size = result.stdout().lines().findFirst().orElse("");
        byte[] bytes = result.stdoutBytes();
        return Long.parseLong(size.strip()) < offset
                ? null
                : Arrays.copyOfRange(bytes, size.length() + 1, bytes.length);
    }

    private CommandResult run(Command.Builder command) {
        CommandResult result = shell.run(command.timeLimit(timeLimit).build());
        if (!result.succeeded()) {
            throw new FanfleetException("Cannot read " + paths.get(0) + " on " + shell.name() + ": " + result.stderr());
        }
        return result;
    }
}
