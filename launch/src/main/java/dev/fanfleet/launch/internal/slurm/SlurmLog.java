package dev.fanfleet.launch.internal.slurm;

import dev.fanfleet.core.CommandResult;
import dev.fanfleet.core.internal.text.Resources;
import dev.fanfleet.launch.internal.job.JobLog;
import dev.fanfleet.launch.internal.job.LogPattern;
import dev.fanfleet.launch.internal.job.ShellLog;
import java.math.BigDecimal;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The logs of a Slurm job or array. Until a job starts, the file at its log's path may be that of an earlier job with
 * the same id or the same {@code outputFile}, and is left out.
 */
record SlurmLog(SlurmClient client, SlurmJobHandle job, LogPattern pattern) implements JobLog {
    private static final String LIST_RECORDS = Resources.text(SlurmLog.class, "list-records.sh");
    private static final Pattern RECORD = Pattern.compile("(?m)^(\\d+\\.\\d+) (\\S+)$");
    private static final Pattern TIMES = Pattern.compile("(?m)^(\\d+\\.\\d+) (\\d+\\.\\d+) (/[^\n]*)");

    @Override
    public String tail() {
        return files(ownPaths()).tail();
    }

    @Override
    public byte @Nullable [] read(long offset) {
        List<String> paths = ownPaths();
        return paths.isEmpty() ? new byte[0] : files(paths).read(offset);
    }

    /** Whether the logs of these jobs or elements can be seen. */
    boolean existsFor(List<String> ids) {
        Set<String> existing = files(ownPaths()).existing();
        return ids.stream().map(pattern::path).allMatch(existing::contains);
    }

    private ShellLog files(List<String> paths) {
        return new ShellLog(client.shell(), paths, client.timeLimit());
    }

    private List<String> ownPaths() {
        Map<String, BigDecimal> records = records();
        BigDecimal submitted = records.get("submitted");
        // Without that file, the job is from Fanfleet 0.1.0 or its records were deleted.
        List<String> notStarted = job.ids().stream()
                .filter(id -> submitted != null && !records.containsKey(id + "-started"))
                .map(pattern::path)
                .toList();
        Set<String> others = new HashSet<>(notStarted);
        if (submitted != null && !notStarted.isEmpty() && pattern.hasJobId()) {
            others.removeAll(madeAfter(submitted, notStarted)); // Slurm says there why it could not start the script
        }
        return job.ids().stream()
                .map(pattern::path)
                .filter(path -> !others.contains(path))
                .toList();
    }

    /** The time of each file, by its name. */
    private Map<String, BigDecimal> records() {
        CommandResult reply =
                client.query(client.command("sh", "-c", LIST_RECORDS, "fanfleet", job.records(), pattern.directory())
                        .putEnvironment("LC_ALL", "C")
                        .build());
        if (!reply.succeeded()) {
            throw client.failure("Listing " + job.records(), reply);
        }
        Map<String, BigDecimal> times = new HashMap<>();
        RECORD.matcher(reply.stdout())
                .results()
                .forEach(line -> times.put(line.group(2), new BigDecimal(line.group(1))));
        return times;
    }

    /** Where the file system keeps no time of creation, stat prints 0 for it, and the last change counts. */
    private Set<String> madeAfter(BigDecimal time, List<String> paths) {
        CommandResult reply = client.query(client.command("xargs", "-0", "stat", "-L", "-c", "%.9W %.9Y %n")
                .putEnvironment("LC_ALL", "C")
                .input(String.join("\0", paths))
                .build());
        Set<String> newer = new HashSet<>();
        TIMES.matcher(reply.stdout()).results().forEach(line -> {
            BigDecimal created = new BigDecimal(line.group(1));
            if ((created.signum() > 0 ? created : new BigDecimal(line.group(2))).compareTo(time) > 0) {
                newer.add(line.group(3));
            }
        });
        return newer;
    }
}
