package dev.fanfleet.launch.internal.task;

import dev.fanfleet.core.Command;
import dev.fanfleet.core.CommandResult;
import dev.fanfleet.core.FanfleetException;
import dev.fanfleet.core.Shell;
import dev.fanfleet.core.internal.value.Require;
import dev.fanfleet.launch.Launch;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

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

    /** Whether the path of a log starts with a tilde. */
    public static boolean hasLogUnderHome(Launch launch) {
        return Stream.concat(launch.outputFile().stream(), launch.errorFile().stream())
                .anyMatch(path -> path.startsWith("~/"));
    }

    /**
     * The launch with that host's home directory in place of a tilde, in its working directory and its logs. The rules
     * for paths then apply to the whole.
     */
    public static Launch resolve(Launch launch, Shell host) {
        Optional<String> directory = launch.workingDirectory().filter(WorkingDirectory::isUnderHome);
        if (directory.isEmpty() && !hasLogUnderHome(launch)) {
            return launch;
        }
        String home = home(host);
        UnaryOperator<String> log = path -> path.startsWith("~/") ? home.replace("%", "%%") + path.substring(1) : path;
        Launch.Builder resolved = launch.toBuilder();
        directory.ifPresent(path -> resolved.workingDirectory(home + path.substring(1)));
        launch.outputFile().map(log).ifPresent(resolved::outputFile);
        launch.errorFile().map(log).ifPresent(resolved::errorFile);
        return resolved.build();
    }

    private static String home(Shell host) {
        CommandResult result = host.run(Command.of("printenv", "HOME"));
        if (!result.succeeded() || !result.stdout().startsWith("/")) {
            throw new FanfleetException("HOME is no absolute path on " + host.name() + " (" + result
                    + "). Give absolute paths in place of ~.");
        }
        return result.stdout().replaceFirst("\n\\z", "");
    }
}
