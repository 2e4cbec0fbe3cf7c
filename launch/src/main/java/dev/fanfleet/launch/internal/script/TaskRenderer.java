package dev.fanfleet.launch.internal.script;

import dev.fanfleet.core.Mount;
import dev.fanfleet.launch.Container;
import dev.fanfleet.launch.Launch;
import dev.fanfleet.launch.internal.task.RankLayout;
import dev.fanfleet.launch.internal.task.TaskSpec;
import java.util.ArrayList;
import java.util.List;

/** Renders {@code ff_task}, the function that every task runs. It is the same under every launcher. */
final class TaskRenderer {
    private TaskRenderer() {}

    static String render(TaskSpec task) {
        Launch launch = task.launch();
        List<String> datasets =
                launch.mounts().stream().map(TaskRenderer::requireDataset).toList();
        List<String> body = new ArrayList<>(List.of("ff_export_ranks"));
        if (RankLayout.followsGpus(launch) && !launch.usesTorchrun()) {
            body.add("export LOCAL_WORLD_SIZE=" + task.ranksWord());
        }
        if (!task.needsDatasetStep()) {
            body.addAll(datasets);
        }
        task.vendor().ifPresent(vendor -> body.addAll(DeviceSection.render(task, vendor)));
        launch.slurm().mpsUnits().ifPresent(units -> body.add("ff_mps_warn_without_daemon"));
        body.addAll(rankOutput(launch));
        body.addAll(TaskCommandLine.render(task));
        body.add("ff_handle_signals");
        if (task.warnsWorkers()) {
            body.add("trap 'ff_warn_workers \"$ff_pid\"' USR1 URG");
        } else if (launch.slurm().warningTime().isPresent()) {
            body.add("trap 'ff_warn_command \"$ff_pid\"' URG");
        }
        if (task.startsMps()) {
            body.add("ff_mps_register_command");
        }
        body.add(launch.usesTorchrun() ? "ff_wait_for_torchrun" : task.hidesDevices() ? "ff_wait_pinned" : "ff_wait");
        if (task.startsMps()) {
            body.add("ff_mps_wait_for_other_ranks");
        }
        launch.container().flatMap(Container::adaptScript).ifPresent(script -> body.add("ff_require_command_ran"));
        String title = "# --- Task: runs once " + (launch.usesTorchrun() ? "on each node" : "for each rank") + "\n\n";
        String datasetStep =
                "\n# Runs on each node, outside the container.\n" + function("ff_check_datasets", datasets);
        return title + function("ff_task", body) + (task.needsDatasetStep() ? datasetStep : "");
    }

    /** Under torchrun a rank is a worker, and the agent's own lines stay as they are. */
    private static List<String> rankOutput(Launch launch) {
        List<String> calls = new ArrayList<>();
        if (launch.rankLabels()) {
            calls.add("ff_label_lines");
        }
        if (launch.rankLogs()) {
            calls.add("ff_write_rank_log");
        }
        return launch.usesTorchrun() && !calls.isEmpty()
                ? List.of("ff_call_in_workers " + String.join(" ", calls))
                : calls;
    }

    private static String requireDataset(Mount mount) {
        List<String> marker = new ArrayList<>();
        mount.markerFile().ifPresent(marker::add);
        mount.markerLine().ifPresent(marker::add);
        String dataset = Bash.join(List.of(mount.dataset(), mount.path()));
        return Bash.continued(List.of("ff_require_dataset " + dataset, Bash.join(marker)));
    }

    private static String function(String name, List<String> body) {
        return name + "() {\n" + String.join("\n", body).indent(2) + "}\n";
    }
}
