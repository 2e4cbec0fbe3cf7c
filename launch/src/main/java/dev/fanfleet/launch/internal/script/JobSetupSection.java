package dev.fanfleet.launch.internal.script;

import dev.fanfleet.core.Mount;
import dev.fanfleet.launch.Launch;
import dev.fanfleet.launch.internal.task.TaskSpec;
import java.util.ArrayList;
import java.util.List;

/** What a job's shell does before it starts the tasks: it loads modules, exports variables and runs the set-up lines. */
public final class JobSetupSection {
    private JobSetupSection() {}

    /** Comes as soon as the job's log is its own, and before anything is written to it. */
    public static List<String> rankLogs(TaskSpec task) {
        if (task.bindsRankLogs()) {
            return List.of("ff_prepare_rank_logs", "ff_require_bind_variable ff_rank_logs");
        }
        return task.launch().rankLogs() ? List.of("ff_prepare_rank_logs") : List.of();
    }

    /** {@code killWait} is a bash word for the seconds that the launcher leaves between SIGTERM and SIGKILL. */
    public static List<String> render(TaskSpec task, String killWait) {
        Launch launch = task.launch();
        List<String> lines = new ArrayList<>();
        if (!launch.mounts().isEmpty()) {
            lines.add("ff_keep_open "
                    + Bash.join(launch.mounts().stream().map(Mount::path).toList()));
        }
        lines.addAll(ModuleLoad.render(launch.modules()));
        lines.add("export PYTHONUNBUFFERED=${PYTHONUNBUFFERED-1}");
        launch.cpusPerTask().ifPresent(cpus -> lines.add("export OMP_NUM_THREADS=" + cpus));
        if (task.startsMps()) {
            lines.add("ff_mps_prepare_job " + killWait);
        }
        lines.addAll(Bash.assignments("export ", task.jobEnvironment()));
        lines.addAll(ElementSection.render(launch));
        if (!launch.setupLines().isEmpty()) {
            lines.add("\n# The launch's own set-up lines.\n" + String.join("\n", launch.setupLines()));
        }
        return lines;
    }
}
