package dev.fanfleet.launch.internal.slurm;

import dev.fanfleet.core.Command;
import dev.fanfleet.core.CommandResult;
import dev.fanfleet.core.internal.text.Resources;
import dev.fanfleet.launch.internal.job.MissingFiles;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * The files that say how jobs ended after Slurm has forgotten them: result files and cancel markers.
 *
 * @param files the indented text of each file, by the submission's tag and the file's name, as in {@code TAG/41.result}
 * @param error why some files could not be read
 */
record ResultStore(Map<String, String> files, Optional<String> error) {
    static final ResultStore EMPTY = new ResultStore(Map.of(), Optional.empty());

    private static final int GREP_FOUND_NOTHING = 1;
    private static final String READ = Resources.text(ResultStore.class, "read-results.sh");
    private static final Pattern FILE = Pattern.compile("(?md)^\\S*(\\p{XDigit}{32}/\\S+)\n((?: .*\n)++)");

    /** Reads the files of any number of jobs with one command. A missing directory counts as an empty one. */
    static ResultStore read(SlurmClient client, List<SlurmJobHandle> jobs) {
        Command.Builder grep = client.command("bash", "--norc", "-c", READ, "fanfleet")
                .addArguments(
                        jobs.stream().map(SlurmJobHandle::records).distinct().toList())
                .putEnvironment("LC_ALL", "C");
        CommandResult result = client.query(grep.build());
        Map<String, String> files = new HashMap<>();
        FILE.matcher(result.stdout()).results().forEach(file -> files.put(file.group(1), file.group(2)));
        boolean failed = result.exitCode() > GREP_FOUND_NOTHING && !MissingFiles.explain("grep", result);
        String error = "Cannot read the jobs' records on " + client.shell().name() + ": " + result;
        return new ResultStore(files, failed ? Optional.of(error) : Optional.empty());
    }

    /** A job that is cancelled before it starts writes no result. Without this marker its state would be unknown. */
    static void markCancelled(SlurmClient client, SlurmJobHandle job) {
        String file = job.records() + "/" + job.id() + ".cancelled";
        client.query(client.command("tee", file).input("fanfleet-cancel 1\n").build());
    }

    /** The result of the job itself or of one of its array elements. */
    Optional<ResultFile> result(SlurmJobHandle job, String id) {
        String name = "/" + id + ".result";
        return Optional.ofNullable(files.get(job.tag() + name))
                .flatMap(text -> ResultFile.parse(
                        job.records() + name,
                        text.lines().map(String::stripLeading).toList()));
    }

    boolean markedCancelled(SlurmJobHandle job, String id) {
        return files.containsKey(job.tag() + "/" + id + ".cancelled")
                || files.containsKey(job.tag() + "/" + job.number() + ".cancelled");
    }
}
