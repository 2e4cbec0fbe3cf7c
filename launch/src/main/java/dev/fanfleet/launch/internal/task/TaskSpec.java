package dev.fanfleet.launch.internal.task;

import dev.fanfleet.accelerators.Mps;
import dev.fanfleet.accelerators.Vendor;
import dev.fanfleet.accelerators.internal.profile.VendorProfile;
import dev.fanfleet.core.internal.value.Require;
import dev.fanfleet.launch.Container;
import dev.fanfleet.launch.Launch;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * What each task of a launch runs, and with which devices, variables and binds. Every launcher makes one, and the
 * {@code script} package turns it into bash. A task is a process that the launcher starts: a rank, or a torchrun agent.
 *
 * @param devices the number of devices on each node; 0 for none
 * @param devicesKnown whether the launcher has seen the devices and checked their limits. If not, the tasks check them
 */
public record TaskSpec(Launch launch, int devices, boolean devicesKnown) {
    /** Only the command gets these. In the job's own shell they could break srun or the container runtime. */
    static final Set<String> LOADER_VARIABLES = Set.of("PATH", "LD_LIBRARY_PATH", "LD_PRELOAD");

    private static final String GPUS_ON_NODE = "\"$SLURM_GPUS_ON_NODE\"";

    public TaskSpec {
        Set<?> gpus = launch.mps().map(Mps::memoryLimits).orElse(Map.of()).keySet();
        String rule = "must be empty in a launch, whose GPUs are not known beforehand: use memoryLimit";
        Require.that(gpus.isEmpty(), "memoryLimits of mps", gpus, rule);
    }

    public static boolean usesRuntime(Launch launch, Container.Kind... kinds) {
        return launch.container()
                .map(Container::kind)
                .filter(List.of(kinds)::contains)
                .isPresent();
    }

    public static boolean usesApptainer(Launch launch) {
        return usesRuntime(launch, Container.Kind.APPTAINER, Container.Kind.SINGULARITY);
    }

    /** The directory that holds the pipes of all of a node's MPS daemons. Empty if that is the root. */
    public static String mpsDirectory(Mps mps) {
        return mps.sitePipeDirectory().orElse(mps.directory()).replaceFirst("/[^/]*\\{index}.*", "");
    }

    public Optional<VendorProfile> vendor() {
        return RankLayout.devicesPerNode(launch).map(selector -> VendorProfile.of(selector.vendor()));
    }

    /** Requests for MPS units or shards name no vendor, and mean part of an NVIDIA GPU. */
    public boolean usesNvidia() {
        return launch.slurm().mpsUnits().isPresent()
                || launch.slurm().shards().isPresent()
                || vendor().equals(Optional.of(VendorProfile.of(Vendor.NVIDIA)));
    }

    public int tasksPerNode() {
        return RankLayout.processesPerNode(launch);
    }

    /** A bash word for the number of devices on the task's node. */
    public String devicesWord() {
        return RankLayout.followsGpus(launch) ? GPUS_ON_NODE : "" + devices;
    }

    /** A bash word for the number of ranks on the task's node. */
    public String ranksWord() {
        return RankLayout.followsGpus(launch) ? GPUS_ON_NODE : "" + launch.tasksPerNode();
    }

    /** Whether a task has other tasks' GPUs hidden from it, so that device {@code LOCAL_RANK} may not exist. */
    public boolean hidesDevices() {
        return vendor().isPresent()
                && RankLayout.pins(launch)
                && launch.mps().isEmpty()
                && ownDeviceVariable().isEmpty()
                && (tasksPerNode() > 1 || RankLayout.followsGpus(launch));
    }

    /** The CPUs of all the ranks in one task. Empty if they are requested for each GPU. */
    public Optional<Integer> cpus() {
        if (RankLayout.followsGpus(launch)) {
            return Optional.empty();
        }
        int ranks = launch.tasksPerNode() / tasksPerNode();
        return launch.cpusPerTask().stream().mapToObj(cpus -> cpus * ranks).findFirst();
    }

    /** The vendor's variable for a task's own device, if it has one and there is exactly one device for each task. */
    public Optional<String> ownDeviceVariable() {
        return vendor().flatMap(VendorProfile::ownDeviceVariable).filter(name -> devices == tasksPerNode());
    }

    /** Whether the job starts MPS daemons of its own, as opposed to using the site's. */
    public boolean startsMps() {
        return launch.mps().filter(mps -> mps.sitePipeDirectory().isEmpty()).isPresent();
    }

    /** Pyxis starts a task inside the container, where it can neither check the host's mounts nor keep them open. */
    public boolean needsDatasetStep() {
        return !launch.mounts().isEmpty() && usesRuntime(launch, Container.Kind.PYXIS);
    }

    /** Whether a warning of the time limit must get past a torchrun agent to its workers. */
    public boolean warnsWorkers() {
        return launch.usesTorchrun() && launch.slurm().warningTime().isPresent();
    }

    /** Whether rank logs are written inside a container, which must then have their directory. */
    public boolean bindsRankLogs() {
        return launch.rankLogs()
                && launch.container().isPresent()
                && (launch.usesTorchrun() || usesRuntime(launch, Container.Kind.PYXIS));
    }

    /** The launch's variables that the job's shell exports. */
    public Map<String, String> jobEnvironment() {
        Map<String, String> variables = new LinkedHashMap<>(launch.environment());
        variables.keySet().removeAll(LOADER_VARIABLES);
        return variables;
    }

    /** The launch's variables that only the command gets. */
    public Map<String, String> commandEnvironment() {
        Map<String, String> variables = new LinkedHashMap<>(launch.environment());
        variables.keySet().retainAll(LOADER_VARIABLES);
        return variables;
    }

    /** The variables that limit each MPS client. */
    public Map<String, String> mpsLimits() {
        Map<String, String> variables = new LinkedHashMap<>();
        launch.mps().ifPresent(mps -> {
            mps.threadPercentage().ifPresent(percent -> variables.put(ReservedVariables.MPS_THREADS, "" + percent));
            mps.memoryLimit()
                    .ifPresent(size -> variables.put(ReservedVariables.MPS_MEMORY, "0=" + size.toMebibytes() + "MB"));
        });
        return variables;
    }

    /** The names that the job's shell exports. They must override those of a container's image. */
    public Set<String> jobVariables() {
        Set<String> names = new LinkedHashSet<>(ReservedVariables.RENDEZVOUS);
        names.add("PYTHONUNBUFFERED");
        launch.cpusPerTask().ifPresent(cpus -> names.add("OMP_NUM_THREADS"));
        names.addAll(jobEnvironment().keySet());
        launch.slurm()
                .elements()
                .forEach(element -> names.addAll(element.environment().keySet()));
        return names;
    }

    /** The names that each task exports. They must override those of an image and of its adapt script. */
    public List<String> taskVariables() {
        List<String> names = new ArrayList<>(ReservedVariables.RANKS);
        vendor().ifPresent(vendor -> {
            names.addAll(vendor.fixedEnvironment().keySet());
            names.add(vendor.visibleDevicesVariable());
        });
        ownDeviceVariable().ifPresent(names::add);
        launch.mps().ifPresent(mps -> names.add(ReservedVariables.MPS_PIPES));
        names.addAll(mpsLimits().keySet());
        return names;
    }

    /** The container's own binds, and then the datasets, read-only. */
    public List<String> binds() {
        List<String> binds =
                new ArrayList<>(launch.container().map(Container::binds).orElse(List.of()));
        launch.mounts().forEach(mount -> binds.add(mount.path() + ":" + mount.path() + ":ro"));
        return binds;
    }
}
