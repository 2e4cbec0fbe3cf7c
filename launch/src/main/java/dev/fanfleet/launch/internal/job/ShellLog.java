package dev.fanfleet.launch.internal.job;

import dev.fanfleet.core.Command;
import dev.fanfleet.core.CommandResult;
import dev.fanfleet.core.FanfleetException;
import dev.fanfleet.core.Shell;
import dev.fanfleet.core.Size;
import dev.fanfleet.core.internal.text.MessageText;
import dev.fanfleet.core.internal.text.Resources;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Log files on a shell's host, by absolute path. {@link #tail} covers them all, and {@link #read} only the first. */
public record ShellLog(Shell shell, List<String> paths, Duration timeLimit) implements JobLog {
    private static final String READ = Resources.text(ShellLog.class, "read-log.sh");
    private static final String READ_PARTS = Resources.text(ShellLog.class, "read-parts.sh");
    private static final String COUNT_BYTES = Resources.text(ShellLog.class, "count-bytes.sh");
    private static final Pattern SIZE = Pattern.compile("(?m)^ *(\\d+) (/[^\n]*)");

    /** The most that one command reads, unless a single log is longer. Its output is copied several times in memory. */
    private static final long BATCH_BYTES = 4 << 20;

    /** Only an upper bound: each command asks for far less. */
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
            request.append(tail.name() + "\n" + tail.offset() + " " + tail.length() + "\n");
            request.append(tail.notice().strip() + "\n");
            bytes += tail.length();
        }
        if (!request.isEmpty()) {
            parts.add(readParts(request.toString()));
        }
        return String.join("", parts);
    }

    /** The total size of the logs that exist, and of their rank logs. */
    public long bytes() {
        Command.Builder sh = Command.builder("sh").addArguments("-c", COUNT_BYTES, "count-bytes");
        return Long.parseLong(
                run(sh.input(String.join("\n", paths) + "\n")).stdout().strip());
    }

    /** The paths at which there is a file. */
    public Set<String> existing() {
        return sizes().keySet();
    }

    /** The sizes of the logs that exist, in order. Unlike stat, wc opens each file, so NFS reports its current size. */
    private Map<String, Long> sizes() {
        Command.Builder wc = Command.builder("wc").addArguments("-c", "--files0-from=-");
        CommandResult result = run(wc.putEnvironment("LC_ALL", "C").input(String.join("\0", paths)));
        Map<String, Long> sizes = new LinkedHashMap<>();
        SIZE.matcher(result.stdout()).results().forEach(line -> sizes.put(line.group(2), Long.valueOf(line.group(1))));
        return sizes;
    }

    private String readParts(String request) {
        Command.Builder sh = Command.builder("sh").addArguments("-c", READ_PARTS, "read-parts");
        return run(sh.input(request)).stdout();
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

    /** Only wc may find a file missing: that is a log which has not been created yet. */
    private CommandResult run(Command.Builder command) {
        CommandResult result =
                shell.run(command.timeLimit(timeLimit).outputLimit(OUTPUT_LIMIT).build());
        if (!result.succeeded() && !MissingFiles.explain("wc", result)) {
            throw new FanfleetException("Cannot read " + paths.get(0) + " on " + shell.name() + ": "
                    + MessageText.lastLines(result.stderr()));
        }
        return result;
    }
}
