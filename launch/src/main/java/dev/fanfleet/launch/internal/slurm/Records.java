package dev.fanfleet.launch.internal.slurm;

import dev.fanfleet.core.Command;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The files that outlive Slurm's memory of a job: its results, and a note of each cancel. */
final class Records {
    private static final Pattern LINE =
            Pattern.compile("(?s).*?/(\\p{XDigit}{32}/[\\d_]+\\.(?:result|cancelled)):(.*)");

    private final Map<String, List<String>> files = new HashMap<>();

    private Records() {}

    /** One command for any number of jobs. A directory that is gone holds nothing. */
    static Records read(Client client, List<Handle> handles) {
        Records records = new Records();
        if (handles.isEmpty()) {
            return records;
        }
        Command.Builder grep = client.command(
                        "grep", List.of("-rsaH", "--include=*.result", "--include=*.cancelled", "-e", "", "--"))
                .addArguments(handles.stream().map(Handle::records).distinct().toList());
        client.ask(grep.build())
                .stdout()
                .lines()
                .map(LINE::matcher)
                .filter(Matcher::matches)
                .forEach(line -> records.files
                        .computeIfAbsent(line.group(1), file -> new ArrayList<>())
                        .add(line.group(2)));
        return records;
    }

    /** A job that is cancelled before it starts writes nothing itself. Without the note it is merely unknown. */
    static void noteCancel(Client client, Handle handle) {
        String file = handle.records() + "/" + handle.id() + ".cancelled";
        client.ask(client.command("tee", List.of(file))
                .input("fanfleet-cancel 1\n")
                .build());
    }

    Optional<ResultFile> result(Handle handle, String unitId) {
        String name = "/" + unitId + ".result";
        return Optional.ofNullable(files.get(handle.tag() + name))
                .flatMap(lines -> ResultFile.parse(handle.records() + name, lines));
    }

    boolean cancelled(Handle handle, String unitId) {
        return files.containsKey(handle.tag() + "/" + unitId + ".cancelled")
                || files.containsKey(handle.tag() + "/" + handle.number() + ".cancelled");
    }
}
