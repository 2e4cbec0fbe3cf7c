package dev.fanfleet.launch.internal.local;

import dev.fanfleet.accelerators.Accelerator;
import dev.fanfleet.accelerators.ComputeCapability;
import dev.fanfleet.accelerators.Mps;
import dev.fanfleet.accelerators.Selection;
import dev.fanfleet.core.internal.value.Require;
import dev.fanfleet.launch.Container;
import dev.fanfleet.launch.Launch;
import dev.fanfleet.launch.Mpi;
import dev.fanfleet.launch.SlurmOptions;
import dev.fanfleet.launch.internal.script.RankLayout;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What one machine cannot honour. */
public final class LocalRules {
    private static final Logger log = LoggerFactory.getLogger(LocalRules.class);

    private LocalRules() {}

    public static void check(Launch launch, boolean emulateNodes) {
        Require.that(
                launch.nodes() == 1 || emulateNodes,
                "nodes",
                launch.nodes(),
                "must be 1 for a local launcher, unless it is built with emulateNodes(true)");
        Require.that(
                launch.slurm().equals(SlurmOptions.builder().build()),
                "slurm",
                launch.slurm(),
                "must have nothing set for a local launcher");
        Optional<Container.Kind> kind = launch.container().map(Container::kind);
        boolean docker = usesDocker(launch);
        kind.ifPresent(it -> Require.that(it != Container.Kind.PYXIS, "container", it, "must not need Slurm"));
        launch.memoryPerNode()
                .ifPresent(memory ->
                        Require.that(docker, "memoryPerNode", memory, "needs a Docker container to be kept locally"));
        launch.mpi()
                .ifPresent(mpi -> Require.that(
                        mpi.equals(Mpi.NONE) || (mpi.equals(Mpi.PMIX) && !docker),
                        "mpi",
                        mpi,
                        "must be none for a local launcher, or pmix outside Docker"));
    }

    /** The rules that wait for the devices to be known. */
    public static void check(Launch launch, Selection node) {
        node.warnings().forEach(warning -> log.warn("{}: {}", launch.name(), warning));
        RankLayout.requireFit(launch, node.devices().size());
        launch.mps().ifPresent(mps -> {
            int clients = RankLayout.clientsPerGpu(launch, node.devices().size());
            node.devices().forEach(gpu -> checkMps(mps, gpu, clients));
        });
    }

    static boolean usesDocker(Launch launch) {
        return launch.container()
                .filter(container -> container.kind() == Container.Kind.DOCKER)
                .isPresent();
    }

    private static void checkMps(Mps mps, Accelerator gpu, int clients) {
        boolean limits = mps.threadPercentage().isPresent() || mps.memoryLimit().isPresent();
        ComputeCapability least = limits ? ComputeCapability.of(7, 0) : ComputeCapability.of(3, 5);
        gpu.computeCapability()
                .ifPresent(capability -> Require.that(
                        capability.compareTo(least) >= 0,
                        "the compute capability of " + gpu,
                        capability,
                        "must be " + least + " or more for these settings of mps"));
        Mps.clientLimit(gpu)
                .ifPresent(limit -> Require.that(
                        clients <= limit, "the tasks on " + gpu, clients, "must be at most " + limit + " for mps"));
    }
}
