package dev.fanfleet.launch.internal.job;

import dev.fanfleet.core.Command;
import dev.fanfleet.core.CommandResult;
import dev.fanfleet.core.FanfleetException;
import dev.fanfleet.core.Shell;
import dev.fanfleet.core.Size;
import dev.fanfleet.core.internal.text.Resources;
import dev.fanfleet.core.internal.text.Words;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Log files on a shell's host, by absolute path. Several, as an array has, can be tailed but not followed. */
public record ShellLog(Shell shell, List<String> paths, Duration timeLimit) implements JobLog {
    private static final String READ = Resources.text(ShellLog.class, "read-log.sh");
    private static final String READ_PARTS = Resources.text(ShellLog.class, "read-parts.sh");
    private static final Pattern SIZE = Pattern.compile("(?m)^ *(\\d+) (/[^\n]*)");

    /** A command's output is copied several times on its way here, so each is kept small. */
    private static final long BATCH_BYTES = 4 << 20;

    /** Only an upper bound: the requests see to it that far less is printed. */
    private static final Size OUTPUT_LIMIT = Size.mebibytes(256);

    @Override
    public String tail() {
        Map<String, Long> sizes = sizes();
        long longest = LogTail.longest(List.copyOf(sizes.values()));
        List<String> parts = new ArrayList<>();
        StringBuilder request = new StringBuilder();
        long bytes = 0;
        for (Map.Entry<String, Long> log : sizes.entrySet()) {
            LogTail tail = LogTail.of(log.getKey(), log.getValue(), longest);
            if (bytes > 0 && bytes + tail.length() > BATCH_BYTES) {
                parts.add(readParts(request.toString()));
                request.setLength(0);
                bytes = 0;
            }
            request.append(String.join(
                    "\n",
                    tail.name(),
                    tail.offset() + " " + tail.length(),
                    tail.notice().strip(),
                    ""));
            bytes += tail.length();
        }
        if (!request.isEmpty()) {
            parts.add(readParts(request.toString()));
        }
        return String.join("", parts);
    }

    /** Of the logs that exist, in order. Unlike stat, wc opens each file, which makes NFS give its present size. */
    private Map<String, Long> sizes() {
        CommandResult result = shell.run(Command.builder("wc")
                .addArguments("-c", "--files0-from=-")
                .putEnvironment("LC_ALL", "C")
                .input(String.join("\0", paths))
                .outputLimit(OUTPUT_LIMIT)
                .timeLimit(timeLimit)
                .build());
        if (!result.succeeded() && !MissingFiles.explain("wc", result)) {
            throw failure(result);
        }
        Map<String, Long> sizes = new LinkedHashMap<>();
        SIZE.matcher(result.stdout()).results().forEach(line -> sizes.put(line.group(2), Long.valueOf(line.group(1))));
        return sizes;
    }

    private String readParts(String request) {
        return run(Command.builder("sh")
                        .addArguments("-c", READ_PARTS, "read-parts")
                        .input(request)
                        .outputLimit(OUTPUT_LIMIT))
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
            throw failure(result);
        }
        return result;
    }

    private FanfleetException failure(CommandResult result) {
        return new FanfleetException(
                "Cannot read " + paths.get(0) + " on " + shell.name() + ": " + Words.lastLines(result.stderr()));
    }
}
