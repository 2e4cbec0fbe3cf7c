package dev.fanfleet.launch.internal.job;

import dev.fanfleet.core.CommandResult;
import java.util.List;

/** Tells files that do not exist from files that cannot be read, which a command's exit code does not. */
public final class MissingFiles {
    private MissingFiles() {}

    /** Whether a program that failed complained of nothing else. It must have run with {@code LC_ALL=C}. */
    public static boolean explain(String program, CommandResult result) {
        List<String> complaints = result.stderr()
                .lines()
                .filter(line -> line.startsWith(program + ": "))
                .toList();
        return !complaints.isEmpty()
                && complaints.stream().allMatch(line -> line.endsWith(": No such file or directory"));
    }
}
