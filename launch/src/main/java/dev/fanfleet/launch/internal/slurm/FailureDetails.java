package dev.fanfleet.launch.internal.slurm;

import dev.fanfleet.core.internal.text.Resources;
import dev.fanfleet.launch.FailureCause;
import dev.fanfleet.launch.JobState;
import dev.fanfleet.launch.JobStatus;
import dev.fanfleet.launch.internal.job.Diagnosis;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Completes the statuses of failed jobs from their files: the last lines, or the node that was lost. */
final class FailureDetails {
    private static final String READ_ENDS = Resources.text(FailureDetails.class, "read-ends.sh");
    private static final Pattern LOST_NODE = Pattern.compile("error: Node failure on (\\S+)");

    /** How many elements of one array are completed, and how many files one command reads. */
    private static final int MOST_FILES = 100;

    /** The end of a file, and what to make of it for one of these statuses. */
    private record Request(
            List<JobStatus> statuses, int index, String path, BiFunction<JobStatus, String, JobStatus> reader) {}

    private FailureDetails() {}

    /** Replaces statuses in these lists, each of which has a job's own or those of its elements. */
    static void complete(SlurmClient client, ResultStore results, Map<SlurmJobHandle, List<JobStatus>> jobs) {
        List<Request> requests = new ArrayList<>();
        jobs.forEach((job, statuses) -> {
            int most = requests.size() + MOST_FILES;
            for (int i = 0; i < statuses.size() && requests.size() < most; i++) {
                JobStatus status = statuses.get(i);
                String id = status.id();
                boolean lost = status.cause().equals(Optional.of(FailureCause.NODE_LOST));
                if (lost && status.hosts().size() == 1) {
                    statuses.set(
                            i,
                            status.toBuilder().failedHost(status.hosts().get(0)).build());
                } else if (lost) {
                    String log = job.error().orElse(job.output()).path(id);
                    requests.add(new Request(statuses, i, log, FailureDetails::withLostNode));
                } else if (status.state() == JobState.FAILED
                        && results.result(job, id).filter(ResultFile::hasLines).isPresent()) {
                    requests.add(new Request(statuses, i, job.records() + "/" + id + ".lines", Diagnosis::withOutput));
                }
            }
        });
        for (int from = 0; from < requests.size(); from += MOST_FILES) {
            read(client, requests.subList(from, Math.min(requests.size(), from + MOST_FILES)));
        }
    }

    private static void read(SlurmClient client, List<Request> requests) {
        String paths = requests.stream().map(request -> request.path + "\n").collect(Collectors.joining());
        String[] texts = client.query(client.command("sh", "-c", READ_ENDS, "fanfleet")
                        .input(paths)
                        .build())
                .stdout()
                .split("\0", -1);
        for (int i = 0; i < requests.size() && i + 1 < texts.length; i++) {
            Request request = requests.get(i);
            JobStatus status = request.statuses.get(request.index);
            request.statuses.set(request.index, request.reader.apply(status, texts[i + 1]));
        }
    }

    /** srun names the node in the log, unless it was on that node itself. */
    private static JobStatus withLostNode(JobStatus status, String log) {
        return LOST_NODE
                .matcher(log)
                .results()
                .reduce((first, second) -> second)
                .map(found -> status.toBuilder().failedHost(found.group(1)).build())
                .orElse(status);
    }
}
