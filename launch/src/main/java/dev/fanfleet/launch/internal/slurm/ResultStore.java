package dev.fanfleet.launch.internal.slurm;

import dev.fanfleet.core.Command;
import dev.fanfleet.core.CommandResult;
import dev.fanfleet.launch.internal.job.MissingFiles;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The files that outlive Slurm's memory of a job: its results, and a note of each cancel. */
final class ResultStore {
    private static final int NO_LINES = 1;
    private static final Pattern LINE =
            Pattern.compile("(?s).*?/(\\p{XDigit}{32}/[\\d_]+\\.(?:result|cancelled)):(.*)");

    private final Map<String, List<String>> files = new HashMap<>();
    private Optional<String> readError = Optional.empty();

    private ResultStore() {}

    /** One command for any number of jobs. A directory that is gone holds nothing. */
    static ResultStore read(SlurmClient client, List<SlurmJobHandle> handles) {
        ResultStore records = new ResultStore();
        if (handles.isEmpty()) {
            return records;
        }
        Command.Builder grep = client.command(
                        "grep", List.of("-raH", "--include=*.result", "--include=*.cancelled", "-e", "", "--"))
                .addArguments(
                        handles.stream().map(SlurmJobHandle::records).distinct().toList())
                .putEnvironment("LC_ALL", "C");
        CommandResult result = client.ask(grep.build());
        if (result.exitCode() > NO_LINES && !MissingFiles.explain("grep", result)) {
            records.readError = Optional.of(
                    "Cannot read the jobs' records on " + client.shell().name() + ": " + result);
        }
        result.stdout()
                .lines()
                .map(LINE::matcher)
                .filter(Matcher::matches)
                .forEach(line -> records.files
                        .computeIfAbsent(line.group(1), file -> new ArrayList<>())
                        .add(line.group(2)));
        return records;
    }

    /** A job that is cancelled before it starts writes nothing itself. Without the note it is merely unknown. */
    static void noteCancel(SlurmClient client, SlurmJobHandle handle) {
        String file = handle.records() + "/" + handle.id() + ".cancelled";
        client.ask(client.command("tee", List.of(file))
                .input("fanfleet-cancel 1\n")
                .build());
    }

    /** To be called before a job is said to have left nothing. */
    void requireRead() {
        if (readError.isPresent()) {
            throw new SlurmClient.UnansweredException(readError.get(), null);
        }
    }

    Optional<ResultFile> result(SlurmJobHandle handle, String unitId) {
        String name = "/" + unitId + ".result";
        return Optional.ofNullable(files.get(handle.tag() + name))
                .flatMap(lines -> ResultFile.parse(handle.records() + name, lines));
    }

    boolean cancelled(SlurmJobHandle handle, String unitId) {
        return files.containsKey(handle.tag() + "/" + unitId + ".cancelled")
                || files.containsKey(handle.tag() + "/" + handle.number() + ".cancelled");
    }
}
