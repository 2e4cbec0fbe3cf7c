package dev.fanfleet.launch;

import dev.fanfleet.accelerators.DeviceSelector;

/** Starting points for clusters that need particular settings. */
public final class Sites {
    private Sites() {}

    /**
     * Isambard-AI: four tasks on each node's four GPUs, in a Singularity image that is given the host's MPI and NCCL.
     * It loads {@code brics/singularity-multi-node} or, where the site has only that, {@code brics/apptainer-multi-node}.
     * Add the nodes and the command; any setting can be replaced.
     */
    public static Launch.Builder isambardAi(String image) {
        return Launch.builder()
                .tasksPerNode(4)
                .devices(DeviceSelector.nvidia().count(4).build())
                .mpi(Mpi.PMIX)
                .addModules("brics/singularity-multi-node")
                .container(Container.singularity(image)
                        .adaptScript("/host/adapt.sh")
                        .build());
    }
}
