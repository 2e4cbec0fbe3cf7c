package dev.fanfleet.launch.internal.task;

import dev.fanfleet.accelerators.Vendor;
import dev.fanfleet.accelerators.internal.profile.VendorProfile;
import dev.fanfleet.core.InvalidValueException;
import dev.fanfleet.core.internal.value.Require;
import dev.fanfleet.launch.ArrayElement;
import dev.fanfleet.launch.Launch;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The variables that the scripts, Slurm or bash set, and that a launch therefore may not. */
public final class ReservedVariables {
    /** A launch may override these two. */
    public static final List<String> RENDEZVOUS = List.of("MASTER_ADDR", "MASTER_PORT");

    static final List<String> RANKS = List.of("RANK", "LOCAL_RANK", "NODE_RANK", "WORLD_SIZE", "LOCAL_WORLD_SIZE");
    static final String MPS_PIPES = "CUDA_MPS_PIPE_DIRECTORY";
    static final String MPS_THREADS = "CUDA_MPS_ACTIVE_THREAD_PERCENTAGE";
    static final String MPS_MEMORY = "CUDA_MPS_PINNED_DEVICE_MEM_LIMIT";

    private static final List<String> MPS = List.of(MPS_PIPES, MPS_THREADS, MPS_MEMORY);
    private static final Pattern SLURM = Pattern.compile(
            "SLURM_((JOB|ARRAY|STEP|NTASKS|GPUS)(_.*)?|JOBID|NNODES|NPROCS|PROCID|LOCALID|NODEID|RESTART_COUNT)");
    private static final Pattern BASH = Pattern.compile("ff_.*|BASH(_.*|OPTS|PID)?|_|E?UID|GROUPS|PPID|S?RANDOM|SECONDS"
            + "|EPOCH(REALTIME|SECONDS)|LINENO|HISTCMD|FUNCNAME|DIRSTACK|PIPESTATUS|OPT(IND|ERR|ARG)|IFS|(OLD)?PWD"
            + "|SHLVL|SHELLOPTS|PS[124]|POSIXLY_CORRECT|GLOBIGNORE|TMOUT|MAILCHECK");

    private ReservedVariables() {}

    public static void check(Launch launch) {
        Require.environment("environment", launch.environment());
        check(launch, launch.environment());
        for (ArrayElement element : launch.slurm().elements()) {
            check(launch, element.environment());
            for (String name : element.environment().keySet()) {
                refuseIf(
                        TaskSpec.LOADER_VARIABLES.contains(name),
                        name,
                        "must be set for the whole launch, not one element");
            }
        }
    }

    private static void check(Launch launch, Map<String, String> environment) {
        String port = environment.get("MASTER_PORT");
        if (port != null && (!port.matches("[1-9]\\d{0,4}") || Integer.parseInt(port) > 65_535)) {
            throw new InvalidValueException("MASTER_PORT in environment must be a number from 1 to 65535");
        }
        List<String> devices = deviceVariables(launch);
        boolean apptainer = TaskSpec.usesApptainer(launch);
        boolean tilde = launch.container()
                .filter(it -> it.image().startsWith("~/")
                        || it.binds().stream().anyMatch(bind -> bind.startsWith("~") || bind.contains(":~")))
                .isPresent();
        for (String name : environment.keySet()) {
            refuseIf(RANKS.contains(name), name, "must not be a rank or world size, which each task sets itself");
            refuseIf(devices.contains(name), name, "must leave the choice of devices to devices(..)");
            refuseIf(launch.mps().isPresent() && MPS.contains(name), name, "must leave MPS to mps(..)");
            refuseIf(SLURM.matcher(name).matches(), name, "must not be one that Slurm sets");
            refuseIf(BASH.matcher(name).matches(), name, "must not be one that bash or the job's script uses");
            refuseIf(apptainer && name.equals("HOME"), name, "must not be one that Apptainer overrides: use --home");
            refuseIf(tilde && name.equals("HOME"), name, "must not change what ~ means in the container's paths");
        }
    }

    /** A launch on other devices may set AMD's variables, as some frameworks ask it to. */
    private static List<String> deviceVariables(Launch launch) {
        return RankLayout.devicesPerNode(launch).stream()
                .flatMap(selector -> Stream.of(selector.vendor(), Vendor.NVIDIA, Vendor.GAUDI))
                .flatMap(vendor -> VendorProfile.of(vendor).deviceVariables().stream())
                .toList();
    }

    private static void refuseIf(boolean reserved, String name, String rule) {
        Require.that(!reserved, "a name in environment", name, rule);
    }
}
