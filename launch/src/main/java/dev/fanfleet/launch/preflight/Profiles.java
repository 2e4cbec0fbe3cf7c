package dev.fanfleet.launch.preflight;

import dev.fanfleet.core.Size;
import dev.fanfleet.launch.Launch;
import dev.fanfleet.launch.preflight.internal.host.SystemChecks;
import dev.fanfleet.launch.preflight.internal.host.WmlChecks;
import dev.fanfleet.launch.preflight.internal.job.LaunchProfile;
import java.time.Duration;
import java.util.List;

/** Sets of checks for {@link Preflight.Builder#addChecks(Iterable)}. The lists are immutable; later releases may add to them. */
public final class Profiles {
    private static final List<Check> GPU_CLUSTER = List.of(
            SystemChecks.sameSystem().advisory(),
            Checks.sameUser(),
            Checks.clockSkew(Duration.ofSeconds(5)),
            Checks.openFiles(20_480),
            Checks.processes(40_960).advisory(),
            Checks.unlimitedLockedMemory().advisory(),
            Checks.freeSpace("/tmp", Size.gibibytes(1)),
            Checks.sameDeviceCount(),
            Checks.deviceHealth(),
            Checks.sameDriver(),
            Checks.persistenceDaemon().advisory(),
            Checks.fabricManager());

    private static final List<Check> GPU_HEALTH = List.of(
            Checks.deviceHealth(),
            Checks.eccErrors(),
            Checks.remappedRows(),
            Checks.fabricManager(),
            Checks.fabricHealth(),
            Checks.gpuLinks(),
            Checks.pcieWidth(),
            Checks.xidErrors(),
            Checks.rdmaPorts());

    private Profiles() {}

    /**
     * What every node of a GPU or Gaudi cluster should have. It needs no root, leaves no file behind, and usually takes
     * one round trip.
     *
     * <p>Required: as many healthy devices and the same driver everywhere, a fabric manager where there are NVSwitches,
     * the same UID and GID, clocks within 5 seconds, 20,480 open files, and 1 GiB free in {@code /tmp}. Advised: the same
     * system and kernel, 40,960 processes, unlimited locked memory, and the persistence daemon.
     */
    public static List<Check> gpuCluster() {
        return GPU_CLUSTER;
    }

    /**
     * Finds hardware that still answers, but would slow a job down or end it: a GPU that needs a reset, memory errors,
     * a sick fabric, links that are down or narrow, fatal Xids, and RDMA ports that are down. It takes one round trip,
     * which it shares with other profiles. Only {@link Checks#xidErrors()} needs any rights.
     */
    public static List<Check> gpuHealth() {
        return GPU_HEALTH;
    }

    /**
     * Just what this launch needs: its modules, Slurm's MPI plugin, its container or else its program, its datasets, a
     * writable working directory, its devices and MPS. For several nodes, which {@code totalGpus} may get, also a shared
     * working directory, the same UID and GID, and close clocks. Best run by {@link Preflight#runInAllocation(Shell, Launch, Duration)}.
     *
     * <p>Set-up lines are never run. As they may provide the program or the container runtime, a launch that has
     * some gets only a warning when that is missing.
     */
    public static List<Check> forLaunch(Launch launch) {
        return LaunchProfile.of(launch);
    }

    /** The prerequisites of IBM Watson Machine Learning Accelerator. The shells need root or passwordless sudo. */
    public static List<Check> wmlAccelerator(WmlAccelerator site) {
        return WmlChecks.profile(site);
    }
}
