package dev.fanfleet.testkit.lab;

import dev.fanfleet.core.Command;
import dev.fanfleet.core.CommandResult;
import dev.fanfleet.core.Shell;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.List;
import java.util.Objects;

/** Finds the lab's scripts and programs. A missing part is an error, never a reason to skip. */
public final class Lab {
    private Lab() {}

    /** The checkout. */
    public static Path root() {
        return Path.of(Objects.requireNonNull(System.getProperty("fanfleet.root"), "fanfleet.root is not set"));
    }

    /** A file under {@code testkit/lab}. */
    public static Path script(String name) {
        return root().resolve("testkit/lab").resolve(name);
    }

    /** The prefix of a conda-forge program that {@code testkit/lab/install} brought. */
    public static Path conda(String name) {
        Path prefix = Path.of(System.getenv().getOrDefault("FANFLEET_LAB_TOOLS", "/opt/fanfleet-lab"), name);
        if (!Files.isDirectory(prefix)) {
            throw new IllegalStateException(prefix + " is missing. Run testkit/lab/install as root.");
        }
        return prefix;
    }

    /** Runs a program on this machine and gives its output; any exit code but 0 is an error. */
    public static String run(String program, String... arguments) {
        return run(Shell.local(), program, arguments);
    }

    /** Runs a program on a host and gives its output; any exit code but 0 is an error. */
    public static String run(Shell shell, String program, String... arguments) {
        return run(
                shell,
                Command.builder(program)
                        .addArguments(arguments)
                        .timeLimit(Duration.ofMinutes(3))
                        .build());
    }

    /** Runs a command on a host and gives its output; any exit code but 0 is an error. */
    public static String run(Shell shell, Command command) {
        CommandResult result = shell.run(command);
        if (!result.succeeded()) {
            throw new IllegalStateException(command.program() + " " + command.arguments() + " on " + shell.name()
                    + " gave exit code " + result.exitCode() + "\n" + result.stdout() + result.stderr());
        }
        return result.stdout();
    }

    /** A new directory that every account can read, with a path short enough for sockets. */
    public static Path newDirectory(String prefix) {
        try {
            Path directory = Files.createTempDirectory(Path.of("/tmp"), "fanfleet-" + prefix);
            return Files.setPosixFilePermissions(directory, PosixFilePermissions.fromString("rwxr-xr-x"));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Deletes a directory from {@link #newDirectory}. */
    public static void delete(Path directory) {
        run("rm", "-rf", "--one-file-system", directory.toString());
    }

    /** This machine, with a lab's wrappers first on the {@code PATH}. */
    static Shell withWrappers(Path lab) {
        return command -> {
            String path = command.environment().getOrDefault("PATH", System.getenv("PATH"));
            return Shell.local()
                    .run(command.toBuilder()
                            .putEnvironment("PATH", lab.resolve("bin") + ":" + path)
                            .build());
        };
    }

    static Shell keep(List<Shell> toClose, Shell shell) {
        toClose.add(shell);
        return shell;
    }
}
