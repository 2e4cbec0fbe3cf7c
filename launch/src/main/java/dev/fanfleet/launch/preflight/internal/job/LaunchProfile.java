package dev.fanfleet.launch.preflight.internal.job;

import dev.fanfleet.accelerators.DeviceSelector;
import dev.fanfleet.accelerators.Vendor;
import dev.fanfleet.launch.Launch;
import dev.fanfleet.launch.Mpi;
import dev.fanfleet.launch.internal.task.RankLayout;
import dev.fanfleet.launch.preflight.Check;
import dev.fanfleet.launch.preflight.Checks;
import dev.fanfleet.launch.preflight.internal.accelerator.DeviceChecks;
import dev.fanfleet.launch.preflight.internal.directory.MountChecks;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** The checks for exactly what one launch needs of its hosts. */
public final class LaunchProfile {
    /** MUNGE refuses a credential that is older than 300 seconds. */
    private static final Duration CLOCK_SKEW = Duration.ofMinutes(1);

    private LaunchProfile() {}

    public static List<Check> of(Launch launch) {
        List<Check> checks = new ArrayList<>(software(launch));
        launch.mounts().forEach(mount -> checks.add(MountChecks.present(mount)));
        launch.workingDirectory()
                .ifPresent(directory -> checks.add(JobChecks.ofWorkingDirectory(directory, Checks::writableDirectory)));
        Optional<DeviceSelector> devices = perNode(launch);
        devices.ifPresent(selector -> checks.addAll(List.of(DeviceChecks.selectable(selector), Checks.deviceHealth())));
        devices.filter(selector -> selector.vendor().equals(Vendor.NVIDIA))
                .ifPresent(selector -> checks.add(Checks.fabricManager()));
        launch.mps().ifPresent(mps -> checks.add(Checks.mps(mps)));
        if (launch.nodes() > 1 || RankLayout.followsGpus(launch)) {
            launch.workingDirectory()
                    .ifPresent(
                            directory -> checks.add(JobChecks.ofWorkingDirectory(directory, Checks::sharedDirectory)));
            checks.addAll(List.of(Checks.sameUser(), Checks.clockSkew(CLOCK_SKEW)));
            // Only RDMA needs locked memory, and mixed drivers often work, so both are only warnings.
            devices.ifPresent(selector -> checks.addAll(List.of(
                    Checks.sameDriver().advisory(),
                    Checks.unlimitedLockedMemory().advisory())));
        }
        return List.copyOf(checks);
    }

    private static List<Check> software(Launch launch) {
        JobChecks job = new JobChecks(
                launch.workingDirectory().orElse(""), launch.environment().getOrDefault("PATH", ""), launch.modules());
        List<Check> checks = new ArrayList<>();
        if (!launch.modules().isEmpty()) {
            checks.add(job.modulesLoad());
        }
        launch.mpi().filter(mpi -> !mpi.equals(Mpi.NONE)).ifPresent(mpi -> checks.add(job.mpiPlugin(mpi)));
        Check runnable = launch.container()
                .map(job::container)
                .orElseGet(() -> job.program(
                        launch.usesTorchrun() ? "torchrun" : launch.command().get(0)));
        // Set-up lines are never run, since they can change anything. They may install the program, so only warn.
        checks.add(launch.setupLines().isEmpty() ? runnable : runnable.advisory());
        return checks;
    }

    /**
     * The devices for one node. It omits the model, which on Slurm is the site's own type name, and criteria about
     * current load.
     */
    private static Optional<DeviceSelector> perNode(Launch launch) {
        int tasks = launch.devices().isPresent() ? 1 : launch.tasksPerNode();
        return launch.devices().or(launch::devicesPerTask).map(wanted -> {
            DeviceSelector.Builder selector = DeviceSelector.builder(wanted.vendor());
            wanted.count().ifPresent(count -> selector.count(count * tasks));
            wanted.migProfile().ifPresent(selector::migProfile);
            wanted.minMemory().ifPresent(selector::minMemory);
            wanted.minComputeCapability().ifPresent(selector::minComputeCapability);
            wanted.indices().forEach(selector::addIndices);
            wanted.uuids().forEach(selector::addUuids);
            wanted.modules().forEach(selector::addModules);
            return selector.build();
        });
    }
}
