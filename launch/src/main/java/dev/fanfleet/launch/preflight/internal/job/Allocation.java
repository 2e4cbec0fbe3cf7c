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
        return HostList.expand(state.substring(RUNNING.length())).stream()
                .<Shell>map(node -> new StepShell(client, jobId, node))
                .toList();
    }

    private record StepShell(SlurmClient client, String jobId, String name) implements Shell {
        @Override
        public CommandResult run(Command command) {
            return client.runPreflightStep(jobId, name, command);
        }
    }
}
