package dev.fanfleet.launch.internal.slurm;

import dev.fanfleet.core.CommandResult;
import dev.fanfleet.launch.JobState;
import dev.fanfleet.launch.JobStatus;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiPredicate;
import java.util.stream.Collectors;

/** One look at many jobs of one cluster: the queue first, then their result files, then accounting. */
final class StatusQuery {
    /** An array takes the first of these states that an element has. */
    private static final List<JobState> PRECEDENCE = List.of(
            JobState.RUNNING,
            JobState.PENDING,
            JobState.FAILED,
            JobState.TIMED_OUT,
            JobState.CANCELLED,
            JobState.UNKNOWN,
            JobState.SUCCEEDED);

    private final SlurmClient client;
    private final Optional<String> cluster;
    private final Map<String, List<SlurmJobRow>> queue;
    private final ResultStore records;
    private Map<String, List<SlurmJobRow>> accounting = Map.of();
    private String accountingAnswer = "accounting has no record of its end";

    private StatusQuery(SlurmClient client, Optional<String> cluster, List<SlurmJobHandle> handles) {
        this.client = client;
        this.cluster = cluster;
        this.queue = client.queue(cluster, numbers(handles));
        this.records = ResultStore.read(client, having(handles, this::mayHaveEnded));
        askAccounting(having(handles, this::needsAccounting));
    }

    static Map<SlurmJobHandle, JobStatus> run(SlurmClient client, List<SlurmJobHandle> handles) {
        Map<SlurmJobHandle, JobStatus> statuses = new HashMap<>();
        handles.stream().collect(Collectors.groupingBy(SlurmJobHandle::cluster)).forEach((cluster, group) -> {
            StatusQuery query = new StatusQuery(client, cluster, group);
            group.forEach(handle -> statuses.put(handle, query.status(handle)));
        });
        return statuses;
    }

    private void askAccounting(List<SlurmJobHandle> handles) {
        if (handles.isEmpty()) {
            return;
        }
        CommandResult result = sacct(handles, SlurmJobRow.ACCOUNTING_FORMAT);
        if (result.stderr().contains("Invalid field")) {
            result = sacct(handles, SlurmJobRow.OLDER_ACCOUNTING_FORMAT);
        }
        if (result.succeeded()) {
            accounting = SlurmJobRow.parseAccounting(result.stdout());
        } else {
            accountingAnswer = "sacct failed with " + result;
        }
    }

    /** Without {@code --duplicates}, a later job with the same id would hide ours. */
    private CommandResult sacct(List<SlurmJobHandle> handles, String format) {
        return client.slurm(
                "sacct",
                cluster,
                "-nP",
                "--allocations",
                "--duplicates",
                "--jobs=" + numbers(handles),
                "--format=" + format);
    }

    private boolean mayHaveEnded(SlurmJobHandle handle, String unitId) {
        return rowInQueue(handle, unitId)
                .filter(row -> !row.state().ended() && row.origin().contains(handle.tag()))
                .isEmpty();
    }

    private boolean needsAccounting(SlurmJobHandle handle, String unitId) {
        return listed(handle, unitId).isEmpty()
                && records.result(handle, unitId).filter(ResultFile::conclusive).isEmpty();
    }

    /** Elements that were cancelled together before they started may be listed under the bare number. */
    private Optional<SlurmJobRow> rowInQueue(SlurmJobHandle handle, String unitId) {
        return queue.getOrDefault(unitId, queue.getOrDefault(handle.number(), List.of())).stream()
                .reduce((first, second) -> second);
    }

    private Optional<SlurmJobRow> listed(SlurmJobHandle handle, String unitId) {
        boolean ended = records.result(handle, unitId).isPresent();
        return rowInQueue(handle, unitId)
                .filter(row -> queue.containsKey(unitId) || !ended)
                .filter(row -> isTagged(row, handle) || (!ended && isMovedScript(row, handle)));
    }

    private JobStatus status(SlurmJobHandle handle) {
        if (handle.array().isEmpty()) {
            return status(handle, handle.id());
        }
        List<Integer> indices = handle.indices();
        List<JobStatus> elements =
                handle.unitIds().stream().map(id -> status(handle, id)).toList();
        JobStatus telling = elements.stream()
                .min(Comparator.comparingInt(element -> PRECEDENCE.indexOf(element.state())))
                .orElseThrow();
        JobStatus.Builder array = JobStatus.builder(handle.id(), telling.state())
                .addHosts(elements.stream()
                        .flatMap(element -> element.hosts().stream())
                        .distinct()
                        .toList());
        telling.exitCode().ifPresent(array::exitCode);
        telling.reason().ifPresent(reason -> array.reason(telling.id() + ": " + reason));
        for (int i = 0; i < indices.size(); i++) {
            array.putElement(indices.get(i), elements.get(i));
        }
        return array.build();
    }

    private JobStatus status(SlurmJobHandle handle, String unitId) {
        Optional<ResultFile> result = records.result(handle, unitId);
        return listed(handle, unitId)
                .or(() -> needsAccounting(handle, unitId) ? accounted(handle, unitId) : Optional.empty())
                .map(row -> row.status(unitId, result))
                .or(() -> result.map(file -> file.status(unitId)))
                .orElseGet(() -> withoutResult(handle, unitId));
    }

    private JobStatus withoutResult(SlurmJobHandle handle, String unitId) {
        if (records.cancelled(handle, unitId)) {
            return JobStatus.builder(unitId, JobState.CANCELLED).build();
        }
        records.requireRead();
        return JobStatus.builder(unitId, JobState.UNKNOWN)
                .reason("Slurm no longer lists it, it left no result in " + handle.records() + ", and "
                        + accountingAnswer)
                .build();
    }

    /** Accounting can show a job as running for ever, if it missed the end. A requeued job has a row per attempt. */
    private Optional<SlurmJobRow> accounted(SlurmJobHandle handle, String unitId) {
        return accounting.getOrDefault(unitId, List.of()).stream()
                .filter(row -> isTagged(row, handle) || hasOnlyItsName(row, handle))
                .reduce((first, second) -> second)
                .filter(row -> row.state().ended());
    }

    /** Ids come round again, but a submission's tag does not. A row without an origin goes by its id. */
    private static boolean isTagged(SlurmJobRow row, SlurmJobHandle handle) {
        return row.origin().isEmpty() || row.origin().contains(handle.tag());
    }

    /** Accounting lacks the sbatch command before Slurm 21.08, and for a few seconds after a job's first record. */
    private static boolean hasOnlyItsName(SlurmJobRow row, SlurmJobHandle handle) {
        return List.of(handle.name().strip(), "|" + handle.name().stripTrailing())
                .contains(row.origin());
    }

    /** A site's sbatch may move the script, which leaves only the job's name to go by. */
    private static boolean isMovedScript(SlurmJobRow row, SlurmJobHandle handle) {
        return !row.origin().contains("/.fanfleet/")
                && row.origin().endsWith("|" + handle.name().stripTrailing());
    }

    private static List<SlurmJobHandle> having(List<SlurmJobHandle> handles, BiPredicate<SlurmJobHandle, String> unit) {
        return handles.stream()
                .filter(handle -> handle.unitIds().stream().anyMatch(id -> unit.test(handle, id)))
                .toList();
    }

    private static String numbers(List<SlurmJobHandle> handles) {
        return handles.stream().map(SlurmJobHandle::number).distinct().collect(Collectors.joining(","));
    }
}
