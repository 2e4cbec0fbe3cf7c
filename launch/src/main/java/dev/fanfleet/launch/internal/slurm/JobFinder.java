package dev.fanfleet.launch.internal.slurm;

import dev.fanfleet.core.CommandResult;
import dev.fanfleet.core.internal.text.Invisible;
import dev.fanfleet.core.internal.text.Resources;
import dev.fanfleet.core.internal.value.Require;
import dev.fanfleet.launch.internal.slurm.SlurmListing.JobRow;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Finds jobs without their handles. Slurm keeps the path of a job's script, and beside it lies the rest of the handle. */
public record JobFinder(SlurmClient client) {
    private static final String READ_HANDLES = Resources.text(JobFinder.class, "read-handles.sh");
    private static final String RECORDS = "(.*?/\\.fanfleet/\\p{XDigit}{32})";
    private static final Pattern NUMBER_AND_SCRIPT = Pattern.compile("(?s)^(\\d{1,18})\\|" + RECORDS + "/job\\.sbatch");
    private static final Pattern SCRIPT = Pattern.compile("(?s)^" + RECORDS + "/job\\.sbatch");

    /** The script's one argument is the directory of its records. */
    private static final Pattern SBATCH_COMMAND = Pattern.compile("(?s)/job\\.sbatch " + RECORDS);

    /** The user's jobs that have not ended, by number. */
    public List<SlurmJobHandle> live() {
        Map<Long, String> records = new TreeMap<>();
        client.scriptsOfLiveJobs().stream()
                .map(NUMBER_AND_SCRIPT::matcher)
                .filter(Matcher::find)
                .forEach(job -> records.put(Long.valueOf(job.group(1)), job.group(2)));
        return handles(records);
    }

    /** The latest job or array element with this id, in the queue or else in accounting. */
    public Optional<SlurmJobHandle> find(String text) {
        String id = Invisible.strip(text);
        Require.that(
                id.matches("[1-9]\\d{0,8}(_(0|[1-9]\\d{0,6}))?"),
                "id",
                text,
                "must be like 41, or 41_7 for an array's element");
        String number = SlurmJobHandle.number(id);
        SlurmListing queue = client.queue(Optional.empty(), number);
        Optional<String> records = queue.lists(number)
                ? records(queue, number, SCRIPT)
                : records(client.accounting(Optional.empty(), number), number, SBATCH_COMMAND);
        Optional<SlurmJobHandle> job = records.flatMap(
                path -> handles(Map.of(Long.valueOf(number), path)).stream().findFirst());
        if (id.equals(number)) {
            return job;
        }
        int index = Integer.parseInt(id.substring(number.length() + 1));
        return job.filter(array -> array.indices().contains(index)).map(array -> array.element(index));
    }

    private static Optional<String> records(SlurmListing listing, String number, Pattern path) {
        return listing.allRowsOf(number)
                .map(JobRow::origin)
                .reduce((earlier, later) -> later)
                .map(path::matcher)
                .filter(Matcher::find)
                .map(found -> found.group(1));
    }

    /** A job whose records are gone, or are from Fanfleet 0.1.0, is left out. */
    private List<SlurmJobHandle> handles(Map<Long, String> records) {
        if (records.isEmpty()) {
            return List.of();
        }
        CommandResult reply = client.query(client.command("sh", "-c", READ_HANDLES)
                .input(String.join("\n", records.values()) + "\n")
                .build());
        if (!reply.succeeded()) {
            throw client.failure("Reading the jobs' records", reply);
        }
        Map<String, SlurmJobHandle> stored = new HashMap<>();
        reply.stdout().lines().map(SlurmJobHandle::parse).forEach(handle -> stored.put(handle.records(), handle));
        return records.entrySet().stream()
                .flatMap(job ->
                        Optional.ofNullable(stored.get(job.getValue()))
                                .map(it -> it.withId("" + job.getKey()))
                                .stream())
                .toList();
    }
}
