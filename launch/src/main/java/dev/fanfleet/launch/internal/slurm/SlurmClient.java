package dev.fanfleet.launch.internal.slurm;

import dev.fanfleet.core.Command;
import dev.fanfleet.core.CommandResult;
import dev.fanfleet.core.FanfleetException;
import dev.fanfleet.core.HostUnreachableException;
import dev.fanfleet.core.OutcomeUnknownException;
import dev.fanfleet.core.Shell;
import dev.fanfleet.core.Size;
import dev.fanfleet.core.internal.text.Resources;
import dev.fanfleet.core.internal.time.Timekeeper;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Runs Slurm's commands on a login node, with the limits that its user chose. */
public record SlurmClient(
        Shell shell, Timekeeper time, Duration timeLimit, Duration pollInterval, Duration outageLimit) {
    private static final String SCRUB = Resources.text(SlurmClient.class, "client.sh");
    private static final int NOT_FOUND = 127;

    /** A question got no answer, and might get one later. */
    static final class UnansweredException extends FanfleetException {
        private static final long serialVersionUID = 1L;

        UnansweredException(String message, @Nullable Throwable cause) {
            super(message, cause);
        }
    }

    /** Arguments for bash, which reads the user's start-up files under sshd unless it is told not to. */
    static List<String> bash(String script, String name, List<String> arguments) {
        List<String> words = new ArrayList<>(List.of("--norc", "-c", script, name));
        words.addAll(arguments);
        return words;
    }

    static List<String> scrubbed(List<String> command) {
        return bash(SCRUB, "fanfleet", command);
    }

    Command.Builder command(String program, List<String> arguments) {
        return Command.builder(program)
                .addArguments(arguments)
                .timeLimit(timeLimit)
                .outputLimit(Size.mebibytes(256));
    }

    /** Runs one of Slurm's commands that is safe to repeat. */
    CommandResult slurm(String program, Optional<String> cluster, String... arguments) {
        List<String> words = new ArrayList<>(List.of(program));
        cluster.ifPresent(name -> words.add("--clusters=" + name));
        words.addAll(List.of(arguments));
        return ask(command("bash", scrubbed(words)).build());
    }

    /** What the queue still knows of these jobs, whose numbers are separated by commas. */
    Map<String, List<SlurmJobRow>> queue(Optional<String> cluster, String numbers) {
        CommandResult result = slurm(
                "squeue",
                cluster,
                "-h",
                "--all",
                "--states=all",
                "--jobs=" + numbers,
                "--Format=" + SlurmJobRow.QUEUE_FORMAT);
        if (!result.succeeded() && !result.stderr().contains("Invalid job id")) {
            throw failure("squeue", result);
        }
        return SlurmJobRow.parseQueue(result.stdout());
    }

    CommandResult ask(Command command) {
        try {
            return shell.run(command);
        } catch (HostUnreachableException | OutcomeUnknownException e) {
            throw new UnansweredException("Cannot ask Slurm: " + e.getMessage(), e);
        }
    }

    FanfleetException failure(String program, CommandResult result) {
        String message = program + " failed on " + shell.name() + " with " + result;
        return result.exitCode() == NOT_FOUND
                ? new FanfleetException(message + ". Slurm's commands must be on the PATH of a non-interactive shell.")
                : new UnansweredException(message, null);
    }
}
