package dev.fanfleet.launch.internal.script;

import dev.fanfleet.accelerators.Mps;
import dev.fanfleet.accelerators.Vendor;
import dev.fanfleet.launch.Container;
import dev.fanfleet.launch.Launch;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The command line of a task: the container's runtime, the adapt script, torchrun and the user's command. */
public final class TaskCommandLine {
    /** Without these, each task of a clean container would run alone as rank 0 of 1, and succeed. */
    private static final List<String> KEPT_PREFIXES =
            List.of("SLURM_", "PMIX_", "PMI_", "OMPI_", "NCCL_", "CUDA_", "HABANA_", "UCX_", "FI_");

    private static final String NEXT_LINE = "\\\n ";

    private final TaskRenderer task;
    private final Launch launch;
    private final List<String> words = new ArrayList<>();

    private TaskCommandLine(TaskRenderer task, Launch launch) {
        this.task = task;
        this.launch = launch;
    }

    static String render(TaskRenderer task, Launch launch, TaskSpec placement) {
        TaskCommandLine invocation = new TaskCommandLine(task, launch);
        launch.container().ifPresentOrElse(container -> invocation.enter(container, placement), invocation::direct);
        invocation.command();
        return String.join(" ", invocation.words);
    }

    static boolean warnsWorkers(Launch launch) {
        return launch.usesTorchrun() && launch.slurm().warningTime().isPresent();
    }

    /** The variables that the job's shell exports, and that must win over an image's. */
    public static List<String> jobVariables(Launch launch) {
        return Stream.of(
                        ReservedVariables.RENDEZVOUS.stream(),
                        launch.cpusPerTask().stream().mapToObj(cpus -> "OMP_NUM_THREADS"),
                        ReservedVariables.shared(launch).stream().map(Map.Entry::getKey))
                .flatMap(names -> names)
                .distinct()
                .toList();
    }

    /** The container's own binds, then the datasets, read-only. */
    public static List<String> binds(Launch launch, Container container) {
        return Stream.concat(
                        container.binds().stream(),
                        launch.mounts().stream().map(mount -> mount.path() + ":" + mount.path() + ":ro"))
                .toList();
    }

    /** A bind of the directory that holds the pipes of all a node's daemons. */
    public static String mpsBind(Mps mps) {
        String directory = mpsDirectory(mps);
        return directory + ":" + directory;
    }

    /** That directory, which is empty if it is the root. */
    public static String mpsDirectory(Mps mps) {
        return mps.sitePipeDirectory().orElse(mps.directory()).replaceFirst("/[^/]*\\{index}.*", "");
    }

    private void enter(Container container, TaskSpec placement) {
        switch (container.kind()) {
            case APPTAINER -> apptainer("apptainer", container);
            case SINGULARITY -> apptainer("singularity", container);
            case DOCKER -> docker(container, placement);
            case PYXIS -> direct();
        }
        container.adaptScript().ifPresent(script -> adapt(script, container));
    }

    private void direct() {
        List<String> variables = ReservedVariables.forCommandOnly(launch, "");
        if (!variables.isEmpty()) {
            // Through sh, because env would take a program with "=" in its path for one more variable.
            add("env", String.join(" ", variables), "/bin/sh -c 'exec \"$@\"' sh", NEXT_LINE);
        }
    }

    private void apptainer(String program, Container container) {
        task.use("apptainer.sh");
        task.add("ff_forward " + forwarded(container.cleanEnvironment()));
        Stream.of("APPTAINERENV_", "SINGULARITYENV_")
                .flatMap(prefix -> ReservedVariables.forCommandOnly(launch, prefix).stream())
                .forEach(variable -> task.add("export " + variable));
        boolean run = container.runscript() && container.adaptScript().isEmpty();
        add(program, run ? "run" : "exec", "--no-eval");
        addIf(container.cleanEnvironment(), "--cleanenv");
        addIf(DeviceSection.uses(launch, Vendor.NVIDIA) || sharesThroughSlurm(), "--nv");
        add("--pwd \"$PWD\"");
        bind("--bind", container);
        addIf(
                launch.mpi().filter(mpi -> mpi.plugin().startsWith("pmix")).isPresent(),
                "${PMIX_SERVER_TMPDIR:+--bind \"$PMIX_SERVER_TMPDIR\"}");
        image(container);
    }

    private void docker(Container container, TaskSpec placement) {
        task.use("docker.sh");
        container.binds().stream()
                .filter(bind -> bind.endsWith(":ro"))
                .forEach(bind -> task.add("ff_require_source " + Bash.quote(bind.substring(0, bind.indexOf(':')))));
        task.add("ff_forward " + forwarded(true));
        add("docker run --rm --init --name \"$ff_job-$RANK\" --network host --ipc host --user \"$UID:$(id -g)\"");
        add(NEXT_LINE, "\"${ff_variables[@]}\" --workdir \"$PWD\"");
        ReservedVariables.forCommandOnly(launch, "").forEach(variable -> add("--env", variable));
        addIf(DeviceSection.uses(launch, Vendor.NVIDIA), "--gpus \"\\\"device=$ff_granted\\\"\"");
        addIf(
                DeviceSection.uses(launch, Vendor.GAUDI),
                "--runtime habana --env HABANA_VISIBLE_DEVICES=" + placement.indices());
        int processes = RankLayout.processesPerNode(launch);
        launch.cpusPerTask().ifPresent(cpus -> add("--cpus " + cpus * (launch.tasksPerNode() / processes)));
        launch.memoryPerNode().ifPresent(memory -> add("--memory " + memory.toBytes() / processes));
        addIf(!container.runscript(), "--entrypoint ''");
        bind("--volume", container);
        image(container);
    }

    private void bind(String option, Container container) {
        add(NEXT_LINE, option, "\"$PWD:$PWD\"");
        addIf(
                container.adaptScript().isPresent() || launch.usesTorchrun(),
                option + " \"${ff_record%/*}:${ff_record%/*}\"");
        launch.mps().ifPresent(mps -> add(option, pipes(mps)));
        binds(launch, container).forEach(bind -> add(NEXT_LINE, option, Bash.quote(bind)));
    }

    /** The workers of one agent may use several daemons. */
    private String pipes(Mps mps) {
        if (!launch.usesTorchrun()) {
            return "\"$CUDA_MPS_PIPE_DIRECTORY:$CUDA_MPS_PIPE_DIRECTORY\"";
        }
        return mps.sitePipeDirectory().isPresent() ? Bash.quote(mpsBind(mps)) : "\"$ff_mps:$ff_mps\"";
    }

    private void image(Container container) {
        container.options().forEach(option -> add(Bash.quote(option)));
        add(NEXT_LINE, Bash.quote(container.image()));
    }

    private void adapt(String script, Container container) {
        task.use("adapt.sh");
        task.add("ff_keep " + String.join(" ", taskVariables()) + " " + String.join(" ", ReservedVariables.RENDEZVOUS));
        task.afterSuccess("ff_require_ran");
        add(Bash.quote(script), "/bin/sh -c \"$ff_restore\" \"$ff_record.ran.$RANK\"", NEXT_LINE);
        addIf(container.runscript() && ReservedVariables.isApptainer(container), "/.singularity.d/runscript");
    }

    private void command() {
        if (launch.usesTorchrun()) {
            // The agent would die of the warning, and take its workers with it.
            addIf(warnsWorkers(launch), "/bin/sh -c 'trap \"\" USR1; exec \"$@\"' sh");
            add("torchrun --nnodes=\"$WORLD_SIZE\" --nproc_per_node=" + launch.tasksPerNode());
            add("--node_rank=\"$NODE_RANK\"", NEXT_LINE);
            add("--master_addr=\"$MASTER_ADDR\" --master_port=\"$MASTER_PORT\"");
            add(NEXT_LINE);
            words.addAll(TorchrunArguments.of(launch).words());
        } else {
            launch.command().forEach(word -> add(Bash.quote(word)));
        }
    }

    private String forwarded(boolean clean) {
        return String.join(" ", taskVariables()) + " " + NEXT_LINE + " " + String.join(" ", jobVariables(launch))
                + (clean ? " " + NEXT_LINE + " \"${!" + String.join("@}\" \"${!", KEPT_PREFIXES) + "@}\"" : "");
    }

    private List<String> taskVariables() {
        return Stream.concat(ReservedVariables.RANKS.stream(), task.deviceVariables().stream())
                .toList();
    }

    private boolean sharesThroughSlurm() {
        return launch.slurm().mpsUnits().isPresent() || launch.slurm().shards().isPresent();
    }

    private void add(String... more) {
        words.addAll(List.of(more));
    }

    private void addIf(boolean wanted, String word) {
        if (wanted) {
            words.add(word);
        }
    }
}
