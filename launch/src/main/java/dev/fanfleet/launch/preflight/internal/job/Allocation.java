package dev.fanfleet.launch.preflight.internal.job;

import dev.fanfleet.core.Command;
import dev.fanfleet.core.CommandResult;
import dev.fanfleet.core.FanfleetException;
import dev.fanfleet.core.Shell;
import dev.fanfleet.core.internal.text.Resources;
import dev.fanfleet.core.internal.value.Require;
import dev.fanfleet.launch.HostList;
import dev.fanfleet.launch.internal.slurm.SlurmClient;
import java.util.List;

/** The nodes of a Slurm job, reached by steps that overlap the job's own. No SSH is involved. */
public record Allocation(Shell loginNode, String jobId) {
    private static final String CLIENT = Resources.text(SlurmClient.class, "client.sh");

    /** The detail is the node list of a running job, and the reason of any other. */
    record State(String name, String detail) {
        boolean running() {
            return name.equals("RUNNING");
        }

        @Override
        public String toString() {
            return (name + " " + detail).strip();
        }
    }

    public Allocation {
        // Outside a job, the variable that callers pass here is null.
        String given = String.valueOf(jobId);
        Require.that(given.matches("\\d+"), "jobId", given, "must be a number, as in SLURM_JOB_ID");
    }

    static Command.Builder slurm(String... words) {
        return Command.builder("bash")
                .addArguments("--norc", "-c", CLIENT, "fanfleet")
                .addArguments(words);
    }

    public List<Shell> shells() {
        State state = state();
        if (!state.running()) {
            throw new FanfleetException(
                    "Job " + jobId + " is " + state + ". A preflight can only enter a job that is running.");
        }
        return HostList.expand(state.detail()).stream()
                .<Shell>map(node -> new Step(this, node))
                .toList();
    }

    State state() {
        CommandResult result =
                loginNode.run(slurm("squeue", "--noheader", "--states=all", "--jobs=" + jobId, "--format=%A|%T|%R")
                        .build());
        return result.stdout()
                .lines()
                .map(line -> line.strip().split("\\|", 3))
                .filter(fields -> fields.length == 3 && fields[0].equals(jobId))
                .map(fields -> new State(fields[1], fields[2]))
                .findFirst()
                .orElseThrow(() -> new FanfleetException("Slurm on " + loginNode.name() + " does not list job " + jobId
                        + " (" + result + "). Check the id with squeue."));
    }

    /** Carries what a batch of probes uses of a command: its words, its input and its limits. */
    private record Step(Allocation job, String name) implements Shell {
        @Override
        public CommandResult run(Command command) {
            return job.loginNode()
                    .run(slurm("srun", "--jobid=" + job.jobId(), "--nodelist=" + name, "--nodes=1", "--ntasks=1")
                            .addArguments("--overlap", "--mpi=none", "--export=ALL", "--quiet", "--job-name=preflight")
                            .addArguments("env", "FANFLEET_PREFLIGHT_STEP=1", command.program())
                            .addArguments(command.arguments())
                            .input(command.input())
                            .timeLimit(command.timeLimit())
                            .outputLimit(command.outputLimit())
                            .build());
        }
    }
}
