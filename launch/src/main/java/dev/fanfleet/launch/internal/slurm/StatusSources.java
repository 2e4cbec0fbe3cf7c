package dev.fanfleet.launch.internal.slurm;

import dev.fanfleet.launch.JobState;
import dev.fanfleet.launch.JobStatus;
import dev.fanfleet.launch.internal.job.ArrayStatus;
import dev.fanfleet.launch.internal.slurm.SlurmListing.JobRow;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiPredicate;
import java.util.stream.Collectors;

/**
 * What squeue, the result files and sacct say about some jobs of one cluster. Since Slurm reuses job ids, this picks
 * the rows that belong to each job, and {@link StatusRules} then interprets them. An {@code id} is the job's own, or that of an array element.
 */
record StatusSources(SlurmListing queue, ResultStore results, SlurmListing accounting) {
    /** The status of each job, with one set of queries for each cluster. */
    static Map<SlurmJobHandle, JobStatus> query(SlurmClient client, List<SlurmJobHandle> jobs) {
        Map<SlurmJobHandle, JobStatus> statuses = new HashMap<>();
        jobs.stream().collect(Collectors.groupingBy(SlurmJobHandle::cluster)).forEach((cluster, group) -> {
            StatusSources sources = read(client, cluster, group);
            Map<SlurmJobHandle, List<JobStatus>> elements = new HashMap<>();
            group.forEach(job -> elements.put(job, sources.statuses(job)));
            FailureDetails.complete(client, sources.results, elements);
            elements.forEach((job, its) -> statuses.put(
                    job, job.array().isEmpty() ? its.get(0) : ArrayStatus.of(job.id(), job.indices(), its)));
        });
        return statuses;
    }

    /** Asks squeue about all the jobs, and each further source only about those that need it: three commands at most. */
    private static StatusSources read(SlurmClient client, Optional<String> cluster, List<SlurmJobHandle> jobs) {
        SlurmListing queue = client.queue(cluster, numbers(jobs));
        StatusSources known = new StatusSources(queue, ResultStore.EMPTY, SlurmListing.EMPTY);
        List<SlurmJobHandle> ended = withAnyId(jobs, known::mayHaveEnded);
        if (!ended.isEmpty()) {
            known = new StatusSources(queue, ResultStore.read(client, ended), SlurmListing.EMPTY);
        }
        List<SlurmJobHandle> open = withAnyId(jobs, known::needsAccounting);
        return open.isEmpty()
                ? known
                : new StatusSources(queue, known.results, client.accounting(cluster, numbers(open)));
    }

    /** The job's own status, or those of its elements. */
    private List<JobStatus> statuses(SlurmJobHandle job) {
        return job.ids().stream()
                .map(id -> status(job, id).toBuilder().name(job.name()).build())
                .collect(Collectors.toCollection(ArrayList::new));
    }

    private JobStatus status(SlurmJobHandle job, String id) {
        return StatusRules.status(id, queueRow(job, id), results.result(job, id), accountingRow(job, id))
                .orElseGet(() -> withoutEvidence(job, id));
    }

    private JobStatus withoutEvidence(SlurmJobHandle job, String id) {
        if (results.markedCancelled(job, id)) {
            return JobStatus.builder(id, JobState.CANCELLED).build();
        }
        if (results.error().isPresent()) {
            throw new SlurmClient.TransientException(results.error().get(), null);
        }
        return JobStatus.builder(id, JobState.UNKNOWN)
                .reason("Slurm no longer lists it, it left no result in " + job.records() + ", and "
                        + accounting.error().orElse("accounting has no record of its end"))
                .build();
    }

    private boolean mayHaveEnded(SlurmJobHandle job, String id) {
        return anyQueueRow(job, id)
                .filter(row -> !StatusRules.state(row).ended() && row.origin().contains(job.tag()))
                .isEmpty();
    }

    private boolean needsAccounting(SlurmJobHandle job, String id) {
        return StatusRules.needsAccounting(queueRow(job, id), results.result(job, id));
    }

    /** Array elements that were cancelled together before they started may be listed under the array's own id. */
    private Optional<JobRow> anyQueueRow(SlurmJobHandle job, String id) {
        String listedAs = queue.rowsOf(id).isEmpty() ? job.number() : id;
        return queue.rowsOf(listedAs).stream().reduce((first, second) -> second);
    }

    /** Once there is a result file, only a row with exactly this id and the submission's tag counts. */
    private Optional<JobRow> queueRow(SlurmJobHandle job, String id) {
        boolean ended = results.result(job, id).isPresent();
        return anyQueueRow(job, id)
                .filter(row -> !queue.rowsOf(id).isEmpty() || !ended)
                .filter(row -> hasTag(row, job) || (!ended && hasMovedScript(row, job)));
    }

    /** A requeued job has a row for each attempt, and the last counts. */
    private Optional<JobRow> accountingRow(SlurmJobHandle job, String id) {
        return accounting.rowsOf(id).stream()
                .filter(row -> hasTag(row, job) || hasOnlyName(row, job))
                .reduce((first, second) -> second);
    }

    /** The tag in the script's path is unique to a submission. A row without an origin is matched by its id alone. */
    private static boolean hasTag(JobRow row, SlurmJobHandle job) {
        return row.origin().isEmpty() || row.origin().contains(job.tag());
    }

    /** sacct lacks the sbatch command line before Slurm 21.08, and for a few seconds after a job's first record. */
    private static boolean hasOnlyName(JobRow row, SlurmJobHandle job) {
        return List.of(job.name().strip(), "|" + job.name().stripTrailing()).contains(row.origin());
    }

    /** A site's sbatch wrapper may move the script. Then only the job's name can be compared. */
    private static boolean hasMovedScript(JobRow row, SlurmJobHandle job) {
        return !row.origin().contains("/.fanfleet/")
                && row.origin().endsWith("|" + job.name().stripTrailing());
    }

    private static List<SlurmJobHandle> withAnyId(List<SlurmJobHandle> jobs, BiPredicate<SlurmJobHandle, String> test) {
        return jobs.stream()
                .filter(job -> job.ids().stream().anyMatch(id -> test.test(job, id)))
                .toList();
    }

    private static String numbers(List<SlurmJobHandle> jobs) {
        return jobs.stream().map(SlurmJobHandle::number).distinct().collect(Collectors.joining(","));
    }
}
