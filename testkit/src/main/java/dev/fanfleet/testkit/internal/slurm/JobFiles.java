package dev.fanfleet.testkit.internal.slurm;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Writes what Slurm and Fanfleet's batch script would: the logs, and the records that the manual describes. */
final class JobFiles {
    private static final Pattern PLACEHOLDER = Pattern.compile("%.");

    private final String id;
    private final Path output;
    private final Path error;
    private final Path records;

    JobFiles(JobRequest request, String id) {
        this.id = id;
        this.output = log(request, id, request.option("--output").orElse("slurm-%j.out"));
        this.error = request.option("--error")
                .map(pattern -> log(request, id, pattern))
                .orElse(output);
        this.records = request.directory()
                .resolve(request.words().size() > 1 ? request.words().get(1) : ".fanfleet");
    }

    private static Path log(JobRequest request, String id, String pattern) {
        Map<String, String> values = Map.of(
                "%%",
                "%",
                "%x",
                request.name(),
                "%j",
                id,
                "%A",
                id.replaceFirst("_.*", ""),
                "%a",
                id.replaceFirst(".*_", ""));
        return request.directory()
                .resolve(PLACEHOLDER
                        .matcher(pattern)
                        .replaceAll(
                                found -> Matcher.quoteReplacement(values.getOrDefault(found.group(), found.group()))));
    }

    /** A first start empties the logs, and a later one removes the previous result. */
    void start(int restarts) {
        if (restarts == 0) {
            write(output, "");
            write(error, "");
        }
        try {
            Files.deleteIfExists(record(".result"));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        writeRecord("-started", "fanfleet-start 1\n");
    }

    void reportHosts(int restarts, List<String> hosts) {
        writeRecord("-start-" + restarts + ".hosts", "fanfleet-hosts 1\n" + String.join(",", hosts) + "\n");
    }

    boolean hasGoAhead(int restarts) {
        return Files.exists(record("-start-" + restarts + ".go"));
    }

    void print(String text) {
        write(output, text, StandardOpenOption.APPEND);
    }

    void printError(String text) {
        write(error, text, StandardOpenOption.APPEND);
    }

    void writeExit(int code, String reason, String lastLines) {
        writeRecord(".lines", lastLines);
        writeResult(code, reason, "lines " + (lastLines.isEmpty() ? 0 : 1), "signal ", "slurm RUNNING None");
    }

    void writeStopped(String slurmReason) {
        writeResult(143, "", "signal TERM", "slurm COMPLETING " + slurmReason);
    }

    private void writeResult(int code, String reason, String... rest) {
        writeRecord(
                ".result",
                "fanfleet-result 1\nexit " + code + "\nreason " + reason + "\n" + String.join("\n", rest) + "\n");
    }

    /** No reader sees half of it. */
    private void writeRecord(String suffix, String text) {
        try {
            Files.createDirectories(records);
            Files.move(Files.writeString(record("-new"), text), record(suffix), StandardCopyOption.ATOMIC_MOVE);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private Path record(String suffix) {
        return records.resolve(id + suffix);
    }

    private static void write(Path file, String text, StandardOpenOption... options) {
        try {
            Files.writeString(file, text, options);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    static String read(Path file) {
        try {
            return Files.readString(file);
        } catch (IOException e) {
            throw new Refusal("Unable to open file " + file);
        }
    }
}
