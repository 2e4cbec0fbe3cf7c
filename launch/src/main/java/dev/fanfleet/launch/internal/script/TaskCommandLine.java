package dev.fanfleet.launch.internal.script;

import dev.fanfleet.accelerators.Mps;
import dev.fanfleet.accelerators.Vendor;
import dev.fanfleet.accelerators.internal.profile.VendorProfile;
import dev.fanfleet.launch.Container;
import dev.fanfleet.launch.Launch;
import dev.fanfleet.launch.internal.task.ReservedVariables;
import dev.fanfleet.launch.internal.task.TaskSpec;
import dev.fanfleet.launch.internal.task.TorchrunArguments;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** The statements that start a task's command, inside its container runtime, adapt script and torchrun, in that order. */
final class TaskCommandLine {
    /** A clean container keeps these and its vendor's. Without them each task would run alone as rank 0, and succeed. */
    private static final List<String> KEPT_PREFIXES =
            List.of("SLURM_", "PMIX_", "PMI_", "OMPI_", "NCCL_", "UCX_", "FI_", "FANFLEET_ATTEMPT", "CUDA_", "HABANA_");

    private final TaskSpec task;
    private final Launch launch;
    private final List<String> preparation = new ArrayList<>();

    /** The lines of the one statement that starts the command. */
    private final List<String> command = new ArrayList<>();

    private TaskCommandLine(TaskSpec task) {
        this.task = task;
        this.launch = task.launch();
    }

    static List<String> render(TaskSpec task) {
        TaskCommandLine line = new TaskCommandLine(task);
        task.launch().container().ifPresentOrElse(line::container, line::noRuntime);
        line.program();
        if (!task.launch().slurm().elements().isEmpty()) {
            line.append("\"$@\"");
        }
        List<String> statements = new ArrayList<>(line.preparation);
        statements.add("ff_start " + Bash.continued(line.command));
        return statements;
    }

    private void container(Container container) {
        switch (container.kind()) {
            case APPTAINER -> apptainer("apptainer", container);
            case SINGULARITY -> {
                preparation.add("ff_find_singularity");
                apptainer("\"$ff_singularity\"", container);
            }
            case DOCKER -> docker(container);
            case PYXIS -> pyxis();
        }
        container.adaptScript().ifPresent(script -> {
            List<String> names = new ArrayList<>(task.taskVariables());
            names.addAll(ReservedVariables.RENDEZVOUS);
            call("ff_save_variables", names);
            append(Bash.quote(script));
            command.add("/bin/sh -c \"$ff_restore_variables\" \"$ff_record.ran.$RANK\"");
            if (container.runscript() && TaskSpec.usesApptainer(launch)) {
                command.add("/.singularity.d/runscript");
            }
        });
    }

    /** srun has already entered the container. */
    private void pyxis() {
        if (task.usesNvidia()) {
            preparation.add("ff_warn_without_cuda");
        }
        noRuntime();
    }

    private void noRuntime() {
        List<String> variables = Bash.assignments("", task.commandEnvironment());
        if (!variables.isEmpty()) {
            // Through sh, because env would read a program with "=" in its path as one more variable.
            command.add("env " + String.join(" ", variables) + " /bin/sh -c 'exec \"$@\"' sh");
        }
    }

    private void apptainer(String program, Container container) {
        preparation.addAll(Binds.checks(container.binds()));
        forward("ff_forward_to_apptainer", container.cleanEnvironment());
        preparation.addAll(Bash.assignments("export APPTAINERENV_", task.commandEnvironment()));
        preparation.addAll(Bash.assignments("export SINGULARITYENV_", task.commandEnvironment()));
        boolean runscript = container.runscript() && container.adaptScript().isEmpty();
        command.add(program + (runscript ? " run" : " exec") + " --no-eval");
        append(container.cleanEnvironment() ? "--cleanenv" : "");
        task.vendor().ifPresent(vendor -> append(Bash.join(vendor.apptainerFlags())));
        if (launch.slurm().mpsUnits().isPresent() || launch.slurm().shards().isPresent()) {
            // These requests name no vendor, and have always meant part of an NVIDIA GPU.
            append(Bash.join(VendorProfile.of(Vendor.NVIDIA).apptainerFlags()));
        }
        append("--pwd \"$PWD\"");
        binds("--bind ", container);
        if (launch.mpi().filter(mpi -> mpi.plugin().startsWith("pmix")).isPresent()) {
            command.add("${PMIX_SERVER_TMPDIR:+--bind \"$PMIX_SERVER_TMPDIR\"}");
        }
        image(container);
    }

    private void docker(Container container) {
        preparation.addAll(Binds.checks(container.binds()));
        container.binds().stream()
                .filter(bind -> bind.endsWith(":ro"))
                .forEach(bind -> preparation.add(
                        "ff_require_bind_source " + HostPath.ofBind(bind).get(0).toBash()));
        forward("ff_forward_to_docker", true);
        command.add("docker run --rm --init --name \"$ff_job-$RANK\" --network host --ipc host");
        command.add("--user \"$UID:$(id -g)\" --workdir \"$PWD\" \"${ff_docker_variables[@]}\"");
        command.addAll(Bash.assignments("--env ", task.commandEnvironment()));
        command.add(""); // the device and resource options get a line of their own
        task.vendor().ifPresent(vendor -> {
            if (vendor.dockerTakesFiles()) {
                preparation.add("ff_add_device_files");
                append("\"${ff_device_files[@]}\"");
            }
            for (String flag : vendor.dockerFlags("$ff_granted", "$(ff_print_host_indices)")) {
                append(flag.contains("$") ? '"' + flag.replace("\"", "\\\"") + '"' : flag);
            }
        });
        task.cpus().ifPresent(cpus -> append("--cpus " + cpus));
        launch.memoryPerNode().ifPresent(memory -> append("--memory " + memory.toBytes() / task.tasksPerNode()));
        append(container.runscript() ? "" : "--entrypoint ''");
        binds("--volume ", container);
        image(container);
    }

    private void binds(String option, Container container) {
        command.add(option + "\"$PWD:$PWD\"");
        if (container.adaptScript().isPresent() || launch.usesTorchrun()) {
            command.add(option + "\"${ff_record%/*}:${ff_record%/*}\"");
        }
        if (task.bindsRankLogs()) {
            command.add(option + "\"$ff_rank_logs:$ff_rank_logs\"");
        }
        launch.mps().ifPresent(mps -> command.add(option + mpsBind(mps)));
        task.binds().forEach(bind -> command.add(option + Binds.toBash(bind)));
    }

    /** A rank needs the pipes of one daemon. The workers of a torchrun agent may use all of the node's. */
    private String mpsBind(Mps mps) {
        if (!launch.usesTorchrun()) {
            return "\"$CUDA_MPS_PIPE_DIRECTORY:$CUDA_MPS_PIPE_DIRECTORY\"";
        }
        String site = TaskSpec.mpsDirectory(mps);
        return task.startsMps() ? "\"$ff_mps:$ff_mps\"" : Bash.quote(site + ":" + site);
    }

    private void image(Container container) {
        command.add(Bash.join(container.options()));
        command.add(HostPath.ofImage(container).toBash());
    }

    private void program() {
        if (!launch.usesTorchrun()) {
            command.add(Bash.join(launch.command()));
            return;
        }
        if (task.warnsWorkers()) {
            // SIGUSR1 would kill the agent, and its workers with it.
            command.add("/bin/sh -c 'trap \"\" USR1; exec \"$@\"' sh");
        }
        TorchrunArguments arguments = TorchrunArguments.of(launch);
        command.add("torchrun --nnodes=\"$WORLD_SIZE\" --nproc_per_node=" + task.ranksWord());
        command.add("--node_rank=\"$RANK\" --master_addr=\"$MASTER_ADDR\" --master_port=\"$MASTER_PORT\"");
        if (arguments.needsEndpoint()) {
            // Without is_host an agent compares host names, and Slurm's name for a node may be another.
            command.add("--rdzv_endpoint=\"$MASTER_ADDR:$MASTER_PORT\" --rdzv_id=\"${ff_record##*/}\"");
            command.add("--rdzv_conf=is_host=$((RANK == 0))");
        }
        command.add(Bash.join(arguments.agentOptions()));
        command.add("--no_python bash -c \"$(ff_print_worker_script)\" worker " + Bash.join(arguments.pythonOptions()));
        command.add(forWorker(arguments.worker()));
    }

    /** torchrun reads a worker's arguments as templates, in which "$$" stands for "$". */
    static String forWorker(List<String> words) {
        return Bash.join(words.stream().map(word -> word.replace("$", "$$")).toList());
    }

    private void forward(String function, boolean cleanEnvironment) {
        List<String> names = new ArrayList<>(task.taskVariables());
        names.addAll(task.jobVariables());
        if (cleanEnvironment) {
            Set<String> prefixes = new LinkedHashSet<>(KEPT_PREFIXES);
            task.vendor().ifPresent(vendor -> prefixes.addAll(vendor.variablePrefixes()));
            prefixes.forEach(prefix -> names.add("\"${!" + prefix + "@}\""));
        }
        call(function, names);
    }

    private void call(String function, List<String> names) {
        preparation.add(function + " \\\n  " + Bash.continued(Bash.wrap(names)));
    }

    /** Adds words to the command's last line. */
    private void append(String words) {
        String last = command.isEmpty() ? "" : command.remove(command.size() - 1);
        command.add((last + " " + words).strip());
    }
}
