package dev.fanfleet.launch.internal.slurm;

import dev.fanfleet.core.FanfleetException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * The file that a batch script writes as it exits. The format is in {@code docs/launch.md}.
 *
 * @param signalled whether the job was told to stop
 * @param slurm the job's state and reason in squeue at that moment; empty if Slurm did not answer
 * @param hasLines whether the last lines of a failure are in a file beside this one
 */
record ResultFile(int exitCode, String reason, boolean signalled, String slurm, JobTimes times, boolean hasLines) {
    /** Empty for an incomplete file, which proves nothing. */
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
        String signal = fields.get("signal");
        if (!version.equals("1") || !exit.matches("\\d{1,3}") || signal == null) {
            return Optional.empty();
        }
        String reason = fields.getOrDefault("reason", "");
        String slurm = fields.getOrDefault("slurm", "");
        String[] times = (fields.getOrDefault("times", "") + "  ").split(" ", -1);
        return Optional.of(new ResultFile(
                Integer.parseInt(exit),
                reason,
                !signal.isEmpty(),
                slurm,
                JobTimes.parse(times[2], times[0], times[1]),
                "1".equals(fields.get("lines"))));
    }
}
