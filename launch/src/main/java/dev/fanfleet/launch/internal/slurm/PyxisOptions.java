package dev.fanfleet.launch.internal.slurm;

import dev.fanfleet.core.internal.value.Require;
import dev.fanfleet.launch.Container;
import dev.fanfleet.launch.internal.script.Bash;
import dev.fanfleet.launch.internal.script.Binds;
import dev.fanfleet.launch.internal.script.HostPath;
import dev.fanfleet.launch.internal.task.TaskSpec;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;

/** What a batch script needs so that srun starts the tasks in a Pyxis container. */
final class PyxisOptions {
    private PyxisOptions() {}

    /** The statements that come before srun; none without Pyxis. */
    static List<String> preparation(TaskSpec task) {
        if (!TaskSpec.usesRuntime(task.launch(), Container.Kind.PYXIS)) {
            return List.of();
        }
        List<String> lines = new ArrayList<>(Binds.checks(task.binds()));
        if (task.usesNvidia()) {
            lines.add("export NVIDIA_VISIBLE_DEVICES=${NVIDIA_VISIBLE_DEVICES:-all} # or Enroot adds no driver");
        }
        return lines;
    }

    /** The options of srun. */
    static List<String> render(TaskSpec task, Container container) {
        Require.that(!task.launch().command().isEmpty(), "command", "empty", "must name a program under Pyxis");
        List<String> binds = new ArrayList<>(task.binds());
        task.launch().mps().map(TaskSpec::mpsDirectory).ifPresent(path -> binds.add(path + ":" + path));
        return List.of(
                "--container-image=" + HostPath.ofImage(container).toBash(),
                "--container-mounts=\"$PWD:$PWD,${ff_record%/*}:${ff_record%/*}"
                        + (task.bindsRankLogs() ? ",$ff_rank_logs:$ff_rank_logs\"" : "\"")
                        + binds.stream().map(PyxisOptions::furtherMount).collect(Collectors.joining()),
                "--container-workdir=\"$PWD\"",
                "--container-env=" + String.join(",", task.jobVariables()),
                container.runscript() ? "--container-entrypoint" : "--no-container-entrypoint",
                Bash.join(container.options()));
    }

    /** ShellCheck takes a bare comma between two double quotes for a mistake. */
    private static String furtherMount(String bind) {
        String word = Binds.toBash(bind);
        return (word.startsWith("\"") ? "','" : ",") + word;
    }
}
