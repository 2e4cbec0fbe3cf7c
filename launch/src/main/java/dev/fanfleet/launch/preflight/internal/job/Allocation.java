package dev.fanfleet.launch.preflight.internal.job;

import dev.fanfleet.core.Command;
import dev.fanfleet.core.CommandResult;
import dev.fanfleet.core.FanfleetException;
import dev.fanfleet.core.Shell;
import dev.fanfleet.core.internal.value.Require;
import dev.fanfleet.launch.HostList;
import dev.fanfleet.launch.internal.slurm.SlurmClient;
import java.util.List;

/** The nodes of a Slurm job. Commands reach them as steps that overlap the job's own, without SSH. */
public record Allocation(Shell loginNode, String jobId) {
    private static final String RUNNING = "RUNNING ";
    private static final String REFUSED = "Invalid generic resource (gres) specification";

    public Allocation {
        // Callers pass SLURM_JOB_ID, which is null outside a job.
        String given = String.valueOf(jobId);
        Require.that(given.matches("\\d+"), "jobId", given, "must be a number, as in SLURM_JOB_ID");
    }

    public List<Shell> shells() {
        SlurmClient client = new SlurmClient(loginNode);
        String state = client.stateAndNodes(jobId);
        if (!state.startsWith(RUNNING)) {
            throw new FanfleetException(
                    "Job " + jobId + " is " + state.strip() + ". A preflight can only enter a job that is running.");
        }
        StepGpus gpus = StepGpus.read(jobId, client.details(jobId));
        return HostList.expand(state.substring(RUNNING.length())).stream()
                .<Shell>map(
                        node -> new StepShell(client, jobId, node, gpus.byNode().getOrDefault(node, 0)))
                .toList();
    }

    /** With no {@code gpus}, a step inherits the job's request. */
    private record StepShell(SlurmClient client, String jobId, String name, int gpus) implements Shell {
        @Override
        public CommandResult run(Command command) {
            if (gpus == 0) {
                return step(command);
            }
            // Slurm 22.05 refuses more GPUs per node than the job's average, and 24.11 may never start a step with
            // --gpus.
            CommandResult result = step(command, "--gpus-per-node=" + gpus);
            return !result.succeeded() && result.stderr().contains(REFUSED) ? step(command, "--gpus=" + gpus) : result;
        }

        private CommandResult step(Command command, String... options) {
            return client.runPreflightStep(jobId, name, List.of(options), command);
        }
    }
}
