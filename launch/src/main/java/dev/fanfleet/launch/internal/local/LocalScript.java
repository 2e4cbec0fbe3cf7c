package dev.fanfleet.launch.internal.local;

import dev.fanfleet.accelerators.Selection;
import dev.fanfleet.accelerators.internal.profile.VendorProfile;
import dev.fanfleet.core.internal.value.Require;
import dev.fanfleet.launch.Container;
import dev.fanfleet.launch.Launch;
import dev.fanfleet.launch.Mpi;
import dev.fanfleet.launch.internal.script.Bash;
import dev.fanfleet.launch.internal.script.JobScript;
import dev.fanfleet.launch.internal.script.JobSetupSection;
import dev.fanfleet.launch.internal.script.ShellHelpers;
import dev.fanfleet.launch.internal.task.TaskSpec;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Collectors;

/**
 * The script that runs a launch on this machine. Its argument is the job's temporary directory.
 *
 * @param nodes the leased devices of each emulated node; empty if the launch has no devices
 * @param stopLimit the time between SIGTERM and SIGKILL
 */
public record LocalScript(Launch launch, List<Selection> nodes, int port, Duration stopLimit) {
    private static final String SHELLCHECK =
            "# shellcheck disable=SC2034,SC2154 # ff_job and ff_rank are inherited, and ff_pid may be unused\n";

    public String render(String directory, Optional<String> output, Optional<String> error) {
        TaskSpec task = new TaskSpec(
                launch, nodes.isEmpty() ? 0 : nodes.get(0).devices().size(), true);
        int tasks = task.tasksPerNode() * launch.nodes();
        List<String> job = new ArrayList<>(
                List.of("ff_begin_job \"$1\"", JobScript.CLEAR_ARGUMENTS, "cd " + Bash.quote(directory)));
        output.ifPresent(path -> job.add("exec >" + Bash.quote(path) + " 2>&1"));
        error.ifPresent(path -> job.add("exec 2>" + Bash.quote(path)));
        job.addAll(JobSetupSection.rankLogs(task));
        job.add("ff_export_world " + port + " " + tasks + " " + task.tasksPerNode());
        if (!nodes.isEmpty()) {
            boolean files = TaskSpec.usesRuntime(launch, Container.Kind.DOCKER)
                    && task.vendor().orElseThrow().dockerTakesFiles();
            job.add("export ff_leased_devices="
                    + forEachNode(files ? LocalScript::numbersInContainer : LocalScript::identifiers));
            if (files) {
                job.add("export ff_leased_files=" + forEachNode(node -> String.join(" ", node.dockerArguments())));
            }
            job.add("export ff_leased_indices=" + forEachNode(LocalScript::indices));
        }
        job.addAll(JobSetupSection.render(task, "" + stopLimit.toSeconds()));
        boolean mpi = launch.mpi().filter(Mpi.PMIX::equals).isPresent();
        job.add("\nff_note_start");
        job.add((mpi ? "ff_run_mpi_tasks " : "ff_run_tasks ") + tasks + " " + JobScript.RUN_TASK);
        return JobScript.render(task, new ShellHelpers(LocalScript.class, List.of("helpers.sh")), SHELLCHECK, job);
    }

    private String forEachNode(Function<Selection, String> list) {
        return Bash.quote(nodes.stream().map(list).collect(Collectors.joining(";")));
    }

    private static String identifiers(Selection node) {
        String variable = VendorProfile.of(node.vendor()).visibleDevicesVariable();
        String identifiers = node.environment().getOrDefault(variable, "");
        Require.that(!identifiers.isEmpty(), "devices", node.devices(), "must be known well enough to set " + variable);
        return identifiers;
    }

    private static String indices(Selection node) {
        return node.devices().stream()
                .flatMap(device -> device.index().stream().mapToObj(Integer::toString))
                .collect(Collectors.joining(","));
    }

    private static String numbersInContainer(Selection node) {
        return VendorProfile.of(node.vendor()).numbersInContainer(node.devices()).stream()
                .map(String::valueOf)
                .collect(Collectors.joining(","));
    }
}
