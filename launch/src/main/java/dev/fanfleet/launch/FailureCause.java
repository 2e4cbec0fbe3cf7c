package dev.fanfleet.launch;

/**
 * A common reason for which a job does not succeed. Later releases may add constants, so give a switch a default.
 *
 * @see JobStatus#cause()
 */
public enum FailureCause {
    /** A rank needed more of its node's memory than it could have. */
    HOST_OUT_OF_MEMORY("A rank ran out of host memory. Raise memoryPerNode, or use fewer data loader workers."),
    /** A rank needed more memory than its GPU had free. */
    GPU_OUT_OF_MEMORY("A rank ran out of GPU memory. Use a smaller batch, or spread the model over more GPUs."),
    /** A rank gave up waiting for the others in a collective operation of NCCL. */
    NCCL_TIMEOUT("NCCL timed out waiting for another rank. Look for a rank that hangs or skips a collective"
            + " operation, and check the network with NcclCheck."),
    /** A Python module could not be imported, or an environment module could not be loaded. */
    MISSING_MODULE("A module was not found. Check its name, and install it in the job's environment or image."),
    /** The program, or the script that Python was to run, was not found. */
    MISSING_PROGRAM("The program was not found. Check its path from the working directory, and the PATH on the nodes"
            + " or in the image."),
    /** A node did not have one of the launch's mounts. */
    MISSING_DATASET("A node lacks a dataset. Mount it on every node that the job may get."),
    /** The job reached its time limit, or stopped when it was warned of it. */
    TIME_LIMIT("The job reached its time limit. Raise timeLimit, or save checkpoints and continue from them."),
    /** A node went down or did not boot. */
    NODE_LOST("A node was lost. Run the job again, and tell the cluster's administrators if it recurs."),
    /** The scheduler took the nodes for a job of higher priority. */
    PREEMPTED("The job was pre-empted. Run it again, or use a partition or QOS that is not pre-empted.");

    private final String advice;

    FailureCause(String advice) {
        this.advice = advice;
    }

    /** What happened and what to do about it, for people to read. */
    public String advice() {
        return advice;
    }
}
