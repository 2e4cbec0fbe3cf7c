package dev.fanfleet.launch.internal.script;

import dev.fanfleet.core.InvalidValueException;
import dev.fanfleet.core.internal.value.Require;
import dev.fanfleet.launch.Container;
import dev.fanfleet.launch.Launch;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;

/** The variables that the scripts set, and those that a launch therefore may not. */
public final class ReservedVariables {
    static final List<String> RANKS = List.of("RANK", "LOCAL_RANK", "NODE_RANK", "WORLD_SIZE", "LOCAL_WORLD_SIZE");
    static final List<String> RENDEZVOUS = List.of("MASTER_ADDR", "MASTER_PORT");

    /** These are given to the command alone: set any sooner, they would break srun or the container's runtime. */
    private static final Set<String> LOADER = Set.of("PATH", "LD_LIBRARY_PATH", "LD_PRELOAD");

    private static final Pattern DEVICES =
            Pattern.compile("CUDA_VISIBLE_DEVICES|CUDA_DEVICE_ORDER|HABANA_VISIBLE_(DEVICES|MODULES)|HLS_MODULE_ID");
    private static final Pattern MPS =
            Pattern.compile("CUDA_MPS_(PIPE_DIRECTORY|ACTIVE_THREAD_PERCENTAGE|PINNED_DEVICE_MEM_LIMIT)");
    private static final Pattern SLURM = Pattern.compile(
            "SLURM_((JOB|ARRAY|STEP|NTASKS|GPUS)(_.*)?|JOBID|NNODES|NPROCS|PROCID|LOCALID|NODEID|RESTART_COUNT)");
    private static final Pattern BASH = Pattern.compile("ff_.*|BASH(_.*|OPTS|PID)?|_|E?UID|GROUPS|PPID|S?RANDOM|SECONDS"
            + "|EPOCH(REALTIME|SECONDS)|LINENO|HISTCMD|FUNCNAME|DIRSTACK|PIPESTATUS|OPT(IND|ERR|ARG)|IFS|(OLD)?PWD"
            + "|SHLVL|SHELLOPTS|PS[124]|POSIXLY_CORRECT|GLOBIGNORE|TMOUT|MAILCHECK");

    private ReservedVariables() {}

    public static void check(Launch launch) {
        Require.environment("environment", launch.environment());
        Optional.ofNullable(launch.environment().get("MASTER_PORT"))
                .filter(port -> !port.matches("[1-9]\\d{0,4}") || Integer.parseInt(port) > 65_535)
                .ifPresent(port -> {
                    throw new InvalidValueException("MASTER_PORT in environment must be a number from 1 to 65535");
                });
        boolean devices = RankLayout.devicesPerNode(launch).isPresent();
        boolean apptainer =
                launch.container().filter(ReservedVariables::isApptainer).isPresent();
        for (String name : launch.environment().keySet()) {
            refuseIf(RANKS.contains(name), name, "must not be one that differs by rank or follows from the shape");
            refuseIf(devices && DEVICES.matcher(name).matches(), name, "must leave the choice of devices to devices");
            refuseIf(launch.mps().isPresent() && MPS.matcher(name).matches(), name, "must leave MPS to mps");
            refuseIf(SLURM.matcher(name).matches(), name, "must not be one that Slurm sets");
            refuseIf(BASH.matcher(name).matches(), name, "must not be one that bash or the job's script uses");
            refuseIf(apptainer && name.equals("HOME"), name, "must not be one that Apptainer overrides: use --home");
        }
    }

    /** The launch's variables that the job's own shell exports. */
    public static List<Map.Entry<String, String>> shared(Launch launch) {
        return launch.environment().entrySet().stream()
                .filter(variable -> !LOADER.contains(variable.getKey()))
                .toList();
    }

    /** The launch's variables that only the command gets, as quoted {@code NAME=value} words. */
    static List<String> forCommandOnly(Launch launch, String prefix) {
        return launch.environment().entrySet().stream()
                .filter(variable -> LOADER.contains(variable.getKey()))
                .map(variable -> prefix + variable.getKey() + "=" + Bash.quote(variable.getValue()))
                .toList();
    }

    static boolean isApptainer(Container container) {
        return container.kind() == Container.Kind.APPTAINER || container.kind() == Container.Kind.SINGULARITY;
    }

    private static void refuseIf(boolean taken, String name, String rule) {
        Require.that(!taken, "a name in environment", name, rule);
    }
}
