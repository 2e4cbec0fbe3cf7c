package dev.fanfleet.launch.internal.local;

import dev.fanfleet.accelerators.Accelerator;
import dev.fanfleet.accelerators.Selection;
import dev.fanfleet.accelerators.Vendor;
import dev.fanfleet.core.internal.value.Require;
import dev.fanfleet.launch.Launch;
import dev.fanfleet.launch.Mpi;
import dev.fanfleet.launch.internal.script.Bash;
import dev.fanfleet.launch.internal.script.JobSetupSection;
import dev.fanfleet.launch.internal.script.RankLayout;
import dev.fanfleet.launch.internal.script.TaskRenderer;
import dev.fanfleet.launch.internal.script.TaskSpec;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Collectors;

/** The script that runs a launch on this machine. Its tasks are those of the Slurm script. */
record LocalScript(
        Launch launch,
        List<Selection> nodes,
        String directory,
        Optional<String> output,
        Optional<String> error,
        int port,
        Duration grace) {

    String render() {
        int perNode = RankLayout.processesPerNode(launch);
        int tasks = perNode * launch.nodes();
        String functions = TaskRenderer.render(launch, placement(perNode));
        boolean mpi = launch.mpi().filter(Mpi.PMIX::equals).isPresent();
        return "#!/bin/bash\nset -eo pipefail\n"
                + "rm \"$0\" # it holds the environment\n"
                + "export ff_record=$1/job; set --\n"
                + "cd " + Bash.quote(directory) + "\n"
                + output.map(path -> "exec >" + Bash.quote(path) + " 2>&1\n").orElse("")
                + error.map(path -> "exec 2>" + Bash.quote(path) + "\n").orElse("")
                + functions
                + Bash.fragment(LocalScript.class, mpi ? "mpi-tasks.sh" : "tasks.sh")
                + "export MASTER_ADDR=127.0.0.1 MASTER_PORT=" + port + " WORLD_SIZE=" + tasks
                + " LOCAL_WORLD_SIZE=" + perNode + "\n"
                + JobSetupSection.render(launch, "" + grace.toSeconds())
                + "declare -p PATH \"${!DOCKER_@}\" >\"$ff_record.started\"\n"
                + "run_tasks " + tasks + " " + Bash.carry(functions, "ff_task") + "\n";
    }

    private TaskSpec placement(int perNode) {
        List<String> ranks = List.of("export RANK=$ff_rank LOCAL_RANK=$((ff_rank % " + perNode + "))"
                + " NODE_RANK=$((ff_rank / " + perNode + "))");
        if (nodes.isEmpty()) {
            return new TaskSpec(ranks, 0, List.of(), "", true);
        }
        List<String> granted = List.of(
                "ff_nodes=(" + perNode(LocalScript::identifiers) + ") ff_indices=(" + perNode(LocalScript::indices)
                        + ")",
                "ff_granted=${ff_nodes[NODE_RANK]}");
        return new TaskSpec(ranks, nodes.get(0).devices().size(), granted, "\"${ff_indices[NODE_RANK]}\"", true);
    }

    private String perNode(Function<Selection, String> list) {
        return Bash.join(nodes.stream().map(list).toList());
    }

    private static String identifiers(Selection node) {
        String variable = node.vendor().equals(Vendor.GAUDI) ? "HABANA_VISIBLE_MODULES" : "CUDA_VISIBLE_DEVICES";
        String identifiers = node.environment().getOrDefault(variable, "");
        Require.that(!identifiers.isEmpty(), "devices", node.devices(), "must be known well enough to set " + variable);
        return identifiers;
    }

    private static String indices(Selection node) {
        return node.devices().stream()
                .map(Accelerator::index)
                .flatMap(index -> index.stream().mapToObj(Integer::toString))
                .collect(Collectors.joining(","));
    }
}
