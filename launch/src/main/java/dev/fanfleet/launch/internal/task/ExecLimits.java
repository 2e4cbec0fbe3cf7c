package dev.fanfleet.launch.internal.task;

import dev.fanfleet.core.Command;
import dev.fanfleet.core.InvalidValueException;
import dev.fanfleet.core.Shell;
import dev.fanfleet.core.internal.text.MessageText;
import dev.fanfleet.core.internal.value.Require;
import dev.fanfleet.launch.Container;
import dev.fanfleet.launch.Launch;
import java.util.Collections;
import java.util.List;
import java.util.Map;

/** Checks a launch against the limits of execve on arguments and variables. A refusal shows sizes, never the text. */
public final class ExecLimits {
    /** One argument, or one variable as NAME=value, without its closing NUL. */
    private static final long LONGEST_WORD = (128 << 10) - 1;

    /** A task's functions are passed as one argument. The rest is room for the indentation that bash adds to them. */
    private static final long LONGEST_TASK = 125_000;

    /** Arguments and variables together may take a quarter of the stack limit (usually 2 MiB), and at most this. */
    private static final long LARGEST_ENVIRONMENT = 6 << 20;

    private static final long WORTH_ASKING_THE_HOST = 1 << 20;
    private static final String ROOM = "most=$(getconf ARG_MAX) && echo $(((most < $0 ? most : $0) - $(env | wc -c)))";

    /** Room for the script's functions, and for the variables that Slurm, the modules and the script add. */
    private static final long ADDED_BY_THE_JOB = 64 << 10;

    private static final List<String> APPTAINER_PREFIXES = List.of("", "APPTAINERENV_", "SINGULARITYENV_");

    private ExecLimits() {}

    public static void check(Launch launch) {
        checkCommand(launch.command());
        checkWords("srunOptions", launch.slurm().srunOptions());
        launch.container().ifPresent(container -> checkWords("options of container", container.options()));
        checkVariables(launch, launch.environment());
        launch.slurm().elements().forEach(element -> checkVariables(launch, element.environment()));
        require("environment", environmentBytes(launch), LARGEST_ENVIRONMENT);
    }

    private static void checkVariables(Launch launch, Map<String, String> environment) {
        environment.forEach((name, value) -> {
            Require.variableName("environment", name);
            for (String prefix : prefixes(launch)) {
                require("the variable " + name + " in environment", bytes(prefix + name, value), LONGEST_WORD);
            }
        });
    }

    /** Slurm passes the login node's stack limit and variables on to the job, so its limit holds on the nodes. */
    public static void checkOnHost(Launch launch, Shell host) {
        long bytes = environmentBytes(launch);
        if (bytes > WORTH_ASKING_THE_HOST) {
            String room = host.run(Command.of("sh", "-c", ROOM, "" + LARGEST_ENVIRONMENT))
                    .stdout()
                    .strip();
            if (room.matches("\\d{1,18}")) {
                long left = Long.parseLong(room) - ADDED_BY_THE_JOB - argumentBytes(launch);
                require("environment, beside the command and at the stack limit of " + host.name() + ",", bytes, left);
            }
        }
    }

    /** The task's functions are followed by one of these texts, if there are any. */
    public static void checkTask(String functions, List<String> arguments) {
        long longest = arguments.stream().mapToLong(ExecLimits::bytes).max().orElse(0);
        require("command, quoted and with the rest of the task's script,", bytes(functions) + longest, LONGEST_TASK);
    }

    private static void checkCommand(List<String> words) {
        List<Long> sizes = words.stream().map(ExecLimits::bytes).toList();
        long bytes = sizes.stream().mapToLong(Long::longValue).sum();
        if (bytes > LONGEST_TASK) {
            throw new InvalidValueException("command must leave the task's script within "
                    + MessageText.count(LONGEST_TASK, "byte") + " for Linux to pass it to a program, but takes "
                    + MessageText.count(bytes, "byte") + ". Word " + (sizes.indexOf(Collections.max(sizes)) + 1)
                    + " is the longest. Put the text in a file.");
        }
    }

    private static void checkWords(String field, List<String> words) {
        for (int i = 0; i < words.size(); i++) {
            require("word " + (i + 1) + " of " + field, bytes(words.get(i)), LONGEST_WORD);
        }
    }

    /** The command is passed twice: as words, and quoted inside the task's script, where a byte may take four. */
    private static long argumentBytes(Launch launch) {
        long command = wordBytes(launch.command());
        return Math.max(command, Math.min(4 * command, LONGEST_WORD))
                + wordBytes(launch.slurm().srunOptions())
                + wordBytes(launch.container().map(Container::options).orElse(List.of()));
    }

    private static long wordBytes(List<String> words) {
        return words.stream().mapToLong(word -> bytes(word) + 1 + Long.BYTES).sum();
    }

    /** Each variable also takes a NUL and a pointer. */
    private static long environmentBytes(Launch launch) {
        return prefixes(launch).stream()
                .flatMapToLong(prefix -> launch.environment().entrySet().stream()
                        .mapToLong(variable -> bytes(prefix + variable.getKey(), variable.getValue()) + 1 + Long.BYTES))
                .sum();
    }

    /** Apptainer is given each variable under three names. */
    private static List<String> prefixes(Launch launch) {
        return TaskSpec.usesApptainer(launch) ? APPTAINER_PREFIXES : List.of("");
    }

    private static long bytes(String name, String value) {
        return bytes(name) + 1 + bytes(value);
    }

    /** Counts UTF-8 without a copy, since the text may be huge. */
    private static long bytes(String text) {
        return text.codePoints()
                .mapToLong(c -> c < 0x80 ? 1 : c < 0x800 ? 2 : c < 0x10000 ? 3 : 4)
                .sum();
    }

    private static void require(String what, long bytes, long most) {
        if (bytes > most) {
            throw new InvalidValueException(what + " must take at most " + MessageText.count(most, "byte")
                    + " for Linux to pass it to a program, but takes " + MessageText.count(bytes, "byte")
                    + ". Put the text in a file.");
        }
    }
}
