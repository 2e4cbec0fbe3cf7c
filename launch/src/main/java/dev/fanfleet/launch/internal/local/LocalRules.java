package dev.fanfleet.launch.internal.local;

import dev.fanfleet.accelerators.Accelerator;
import dev.fanfleet.accelerators.ComputeCapability;
import dev.fanfleet.accelerators.Mps;
import dev.fanfleet.accelerators.Selection;
import dev.fanfleet.accelerators.internal.profile.MpsLimits;
import dev.fanfleet.core.internal.value.Require;
import dev.fanfleet.launch.Container;
import dev.fanfleet.launch.Launch;
import dev.fanfleet.launch.Mpi;
import dev.fanfleet.launch.SlurmOptions;
import dev.fanfleet.launch.internal.task.RankLayout;
import dev.fanfleet.launch.internal.task.TaskSpec;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Refuses what a launch asks for and one machine cannot provide. */
public final class LocalRules {
    private static final Logger log = LoggerFactory.getLogger(LocalRules.class);

    private LocalRules() {}

    public static void check(Launch launch, boolean emulateNodes) {
        String oneNode = "must be 1 for a local launcher, unless it is built with emulateNodes(true)";
        Require.that(launch.nodes() == 1 || emulateNodes, "nodes", launch.nodes(), oneNode);
        boolean noSlurm = launch.slurm().equals(SlurmOptions.builder().build());
        Require.that(noSlurm, "slurm", launch.slurm(), "must have nothing set for a local launcher");
        boolean pyxis = TaskSpec.usesRuntime(launch, Container.Kind.PYXIS);
        Require.that(!pyxis, "container", Container.Kind.PYXIS, "must not need Slurm");
        boolean docker = TaskSpec.usesRuntime(launch, Container.Kind.DOCKER);
        launch.memoryPerNode().ifPresent(memory -> {
            Require.that(docker, "memoryPerNode", memory, "needs a Docker container to be enforced locally");
        });
        Mpi mpi = launch.mpi().orElse(Mpi.NONE);
        boolean supported = mpi.equals(Mpi.NONE) || (mpi.equals(Mpi.PMIX) && !docker);
        Require.that(supported, "mpi", mpi, "must be none for a local launcher, or pmix outside Docker");
    }

    /** The rules that can be checked only once the devices are leased. */
    public static void check(Launch launch, Selection node) {
        node.warnings().forEach(warning -> log.warn("{}: {}", launch.name(), warning));
        RankLayout.requireFit(launch, node.devices().size());
        launch.mps().ifPresent(mps -> {
            int clients = RankLayout.clientsPerGpu(launch, node.devices().size());
            node.devices().forEach(gpu -> checkMps(mps, gpu, clients));
        });
    }

    private static void checkMps(Mps mps, Accelerator gpu, int clients) {
        ComputeCapability least = MpsLimits.minCapability(mps);
        ComputeCapability actual = gpu.computeCapability().orElse(least);
        String rule = "must be " + least + " or more for these settings of mps";
        Require.that(actual.compareTo(least) >= 0, "the compute capability of " + gpu, actual, rule);
        int limit = MpsLimits.clientLimit(gpu).orElse(clients);
        Require.that(clients <= limit, "the tasks on " + gpu, clients, "must be at most " + limit + " for mps");
    }
}
