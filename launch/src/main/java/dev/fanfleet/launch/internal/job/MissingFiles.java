package dev.fanfleet.launch.internal.job;

import dev.fanfleet.core.CommandResult;
import java.util.List;

/** Distinguishes missing files from unreadable ones, which a command's exit code does not. */
public final class MissingFiles {
    private MissingFiles() {}

    /** Whether missing files are the only errors that the program reported. It must have run with {@code LC_ALL=C}. */
    public static boolean explain(String program, CommandResult result) {
        List<String> complaints = result.stderr()
                .lines()
                .filter(line -> line.startsWith(program + ": "))
                .toList();
        return !complaints.isEmpty()
                && complaints.stream().allMatch(line -> line.endsWith(": No such file or directory"));
    }
}
