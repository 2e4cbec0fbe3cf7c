package dev.fanfleet.launch.internal.slurm;

import dev.fanfleet.core.FanfleetException;
import dev.fanfleet.launch.JobState;
import dev.fanfleet.launch.JobStatus;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * What a job's script wrote as it ended.
 *
 * @param slurm Slurm's state and reason at that moment, if it answered
 */
record ResultFile(int exitCode, String reason, boolean signalled, String slurm) {
    private static final String CUT_SHORT = "cut short: ";

    /** Empty for a file that was cut short, which is no evidence. */
    static Optional<ResultFile> parse(String path, List<String> lines) {
        Map<String, String> fields = new HashMap<>();
        for (String line : lines) {
            String[] parts = line.split(" ", 2);
            fields.putIfAbsent(parts[0], parts.length == 2 ? parts[1].strip() : "");
        }
        String version = fields.getOrDefault("fanfleet-result", "");
        if (version.matches("\\d+") && !version.equals("1")) {
            throw new FanfleetException(
                    path + " is a result file of version " + version + ". Reading it needs a newer Fanfleet.");
        }
        String exit = fields.getOrDefault("exit", "");
        if (!version.equals("1") || !exit.matches("\\d{1,3}") || !fields.containsKey("signal")) {
            return Optional.empty();
        }
        return Optional.of(new ResultFile(
                Integer.parseInt(exit),
                fields.getOrDefault("reason", ""),
                !fields.getOrDefault("signal", "").isEmpty(),
                fields.getOrDefault("slurm", "")));
    }

    /** A job that Slurm no longer counted as running was stopped from outside, whatever its tasks then did. */
    JobState state() {
        if (slurm.startsWith("TIMEOUT") || slurm.endsWith(" TimeLimit")) {
            return JobState.TIMED_OUT;
        }
        if (signalled || slurm.matches("(COMPLETING|CANCELLED|PENDING|REQUEUE|PREEMPTED|NODE_FAIL).*")) {
            return JobState.CANCELLED;
        }
        return exitCode == 0 ? JobState.SUCCEEDED : JobState.FAILED;
    }

    /** The script cannot tell a person's cancel from pre-emption or a lost node; accounting can. */
    boolean conclusive() {
        return state() != JobState.CANCELLED;
    }

    JobStatus status(String id) {
        JobStatus.Builder status = JobStatus.builder(id, state());
        switch (state()) {
            case SUCCEEDED -> status.exitCode(0);
            case FAILED -> explain(status);
            case TIMED_OUT -> status.reason("TimeLimit");
            default -> status.reason(whyStopped());
        }
        return status.build();
    }

    /** Whether the script itself turned its end into an error, which Slurm then takes for a failure. */
    boolean cutShort() {
        return reason.startsWith(CUT_SHORT);
    }

    String whyStopped() {
        return cutShort() ? reason.substring(CUT_SHORT.length()) : "Slurm stopped it";
    }

    void explain(JobStatus.Builder status) {
        status.exitCode(exitCode).reason(reason.isEmpty() ? "srun exited with code " + exitCode : reason);
    }
}
