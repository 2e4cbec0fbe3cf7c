package dev.fanfleet.launch.internal.task;

import dev.fanfleet.core.Command;
import dev.fanfleet.core.CommandResult;
import dev.fanfleet.core.FanfleetException;
import dev.fanfleet.core.Shell;
import dev.fanfleet.core.internal.value.Require;
import dev.fanfleet.launch.Launch;
import java.util.Optional;

/** A launch's working directory: an absolute path, or one under the home directory of the launcher's host. */
public final class WorkingDirectory {
    private WorkingDirectory() {}

    public static void check(String directory) {
        Require.name("workingDirectory", directory);
        boolean known = directory.startsWith("/") || isUnderHome(directory);
        Require.that(known, "workingDirectory", directory, "must be an absolute path, or start with ~/");
    }

    public static boolean isUnderHome(String directory) {
        return directory.equals("~") || directory.startsWith("~/");
    }

    /** Empty if only the launcher's host knows the directory. */
    public static Optional<String> absolute(Launch launch) {
        return launch.workingDirectory().filter(directory -> !isUnderHome(directory));
    }

    /** The launch with that host's home directory in place of a tilde. The rules for paths then apply to the whole. */
    public static Launch resolve(Launch launch, Shell host) {
        return launch.workingDirectory()
                .filter(WorkingDirectory::isUnderHome)
                .map(directory -> launch.toBuilder()
                        .workingDirectory(home(host) + directory.substring(1))
                        .build())
                .orElse(launch);
    }

    private static String home(Shell host) {
        CommandResult result = host.run(Command.of("printenv", "HOME"));
        if (!result.succeeded() || !result.stdout().startsWith("/")) {
            throw new FanfleetException("HOME is no absolute path on " + host.name() + " (" + result
                    + "). Give an absolute workingDirectory.");
        }
        return result.stdout().replaceFirst("\n\\z", "");
    }
}
