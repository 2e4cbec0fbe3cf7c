package dev.fanfleet.launch.internal.script;

import dev.fanfleet.core.internal.text.MessageText;
import dev.fanfleet.launch.Launch;
import dev.fanfleet.launch.internal.task.ExecLimits;
import dev.fanfleet.launch.internal.task.RankLayout;
import dev.fanfleet.launch.internal.task.TaskSpec;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;

/** Assembles a launcher's script: a summary, its directives, the task, the helpers that are called, and the job. */
public final class JobScript {
    /** The argument for {@code bash -c} that runs one task. */
    public static final String RUN_TASK = "\"$(declare -f \"${ff_task_functions[@]}\"); ff_task\"";

    /** As {@link #RUN_TASK}, for an array whose elements have their own arguments. */
    public static final String RUN_ELEMENT = "\"$(declare -f \"${ff_task_functions[@]}\"); ff_task $ff_arguments\"";

    /** Follows the statement that uses the script's arguments. */
    public static final String CLEAR_ARGUMENTS = "set -- # sourced files must not see this script's arguments";

    private static final String LAYOUT = """
            #!/bin/bash
            %s#
            # Written by Fanfleet: first the task, then helper functions, and last the job that starts the tasks.

            %s
            set -eo pipefail

            %s%s
            # --- Job: runs once, and starts the tasks

            # Each task starts in a new shell, which is given these functions as text.
            ff_task_functions=(
            %s)

            %s
            """;

    private JobScript() {}

    /**
     * The whole script.
     *
     * @param directives comment lines for the scheduler or other tools
     * @param job the statements that run once. They start the tasks with {@link #RUN_TASK}
     */
    public static String render(TaskSpec task, ShellHelpers helpers, String directives, List<String> job) {
        String taskSection = TaskRenderer.render(task);
        String jobSection = String.join("\n", job);
        String taskCode = ShellHelpers.withoutComments(taskSection + helpers.neededBy(taskSection));
        ExecLimits.checkTask(taskCode, ElementSection.arguments(task.launch()));
        String functions = String.join("\n", Bash.wrap(ShellHelpers.functionsIn(taskCode)));
        String helperSections = helpers.neededBy(taskSection + jobSection);
        return LAYOUT.formatted(
                summary(task), directives, taskSection, helperSections, functions.indent(2), jobSection);
    }

    /** What runs, where, and on which data. Line breaks in users' text are escaped, so that it stays in its comment. */
    private static String summary(TaskSpec task) {
        Launch launch = task.launch();
        String command = (launch.usesTorchrun() ? "torchrun " : "") + Bash.join(launch.command());
        List<String> lines = new ArrayList<>();
        lines.add("Runs:      " + (command.isEmpty() ? "the image's runscript" : command));
        lines.add("On:        " + shape(task));
        launch.container()
                .ifPresent(it -> lines.add(
                        "Container: " + it.image() + " (" + it.kind().name().toLowerCase(Locale.ROOT) + ")"));
        launch.workingDirectory().ifPresent(directory -> lines.add("Directory: " + directory));
        launch.mounts().forEach(mount -> lines.add("Dataset:   " + mount.dataset() + " at " + mount.path()));
        return lines.stream()
                .map(line -> "# " + MessageText.visible(line) + "\n")
                .collect(Collectors.joining());
    }

    private static String shape(TaskSpec task) {
        Launch launch = task.launch();
        if (RankLayout.followsGpus(launch)) {
            return launch.slurm().totalGpus().orElseThrow() + " GPUs, each with 1 rank, on nodes that Slurm chooses";
        }
        String devices = RankLayout.devicesPerNode(launch)
                .map(selector -> " and " + MessageText.count(task.devices(), selector.vendor() + " device"))
                .orElse("");
        return MessageText.count(launch.nodes(), "node")
                + (launch.nodes() == 1 ? " with " : ", each with ")
                + MessageText.count(launch.tasksPerNode(), "rank")
                + devices
                + (launch.mps().isPresent() ? ", shared through MPS" : "");
    }
}
