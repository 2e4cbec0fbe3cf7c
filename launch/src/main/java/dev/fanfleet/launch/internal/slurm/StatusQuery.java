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

    private final Client client;
    private final Optional<String> cluster;
    private final Map<String, List<Row>> queue;
    private final Records records;
    private Map<String, List<Row>> accounting = Map.of();
    private String accountingAnswer = "accounting has no record of its end";

    private StatusQuery(Client client, Optional<String> cluster, List<Handle> handles) {
        this.client = client;
        this.cluster = cluster;
        this.queue = client.queue(cluster, numbers(handles));
        this.records = Records.read(client, having(handles, this::mayHaveEnded));
        askAccounting(having(handles, this::needsAccounting));
    }

    static Map<Handle, JobStatus> run(Client client, List<Handle> handles) {
        Map<Handle, JobStatus> statuses = new HashMap<>();
        handles.stream().collect(Collectors.groupingBy(Handle::cluster)).forEach((cluster, group) -> {
            StatusQuery query = new StatusQuery(client, cluster, group);
            group.forEach(handle -> statuses.put(handle, query.status(handle)));
        });
        return statuses;
    }

    private void askAccounting(List<Handle> handles) {
        if (handles.isEmpty()) {
            return;
        }
        CommandResult result = sacct(handles, Row.ACCOUNTING_FORMAT);
        if (result.stderr().contains("Invalid field")) {
            result = sacct(handles, Row.OLDER_ACCOUNTING_FORMAT);
        }
        if (result.succeeded()) {
            accounting = Row.parseAccounting(result.stdout());
        } else {
            accountingAnswer = "sacct failed with " + result;
        }
    }

    /** Without {@code --duplicates}, a later job with the same id would hide ours. */
    private CommandResult sacct(List<Handle> handles, String format) {
        return client.slurm(
                "sacct",
                cluster,
                "-nP",
                "--allocations",
                "--duplicates",
                "--jobs=" + numbers(handles),
                "--format=" + format);
    }

    private boolean mayHaveEnded(Handle handle, String unitId) {
        return rowInQueue(handle, unitId)
                .filter(row -> !row.state().ended() && row.origin().contains(handle.tag()))
                .isEmpty();
    }

    private boolean needsAccounting(Handle handle, String unitId) {
        return listed(handle, unitId).isEmpty()
                && records.result(handle, unitId).filter(ResultFile::conclusive).isEmpty();
    }

    /** Elements that were cancelled together before they started may be listed under the bare number. */
    private Optional<Row> rowInQueue(Handle handle, String unitId) {
        return queue.getOrDefault(unitId, queue.getOrDefault(handle.number(), List.of())).stream()
                .reduce((first, second) -> second);
    }

    private Optional<Row> listed(Handle handle, String unitId) {
        boolean ended = records.result(handle, unitId).isPresent();
        return rowInQueue(handle, unitId)
                .filter(row -> queue.containsKey(unitId) || !ended)
                .filter(row -> isTagged(row, handle) || (!ended && isMovedScript(row, handle)));
    }

    private JobStatus status(Handle handle) {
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

    private JobStatus status(Handle handle, String unitId) {
        Optional<ResultFile> result = records.result(handle, unitId);
        return listed(handle, unitId)
                .or(() -> needsAccounting(handle, unitId) ? accounted(handle, unitId) : Optional.empty())
                .map(row -> row.status(unitId, result))
                .or(() -> result.map(file -> file.status(unitId)))
                .orElseGet(() -> withoutResult(handle, unitId));
    }

    private JobStatus withoutResult(Handle handle, String unitId) {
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
    private Optional<Row> accounted(Handle handle, String unitId) {
        return accounting.getOrDefault(unitId, List.of()).stream()
                .filter(row -> isTagged(row, handle) || hasOnlyItsName(row, handle))
                .reduce((first, second) -> second)
                .filter(row -> row.state().ended());
    }

    /** Ids come round again, but a submission's tag does not. A row without an origin goes by its id. */
    private static boolean isTagged(Row row, Handle handle) {
        return row.origin().isEmpty() || row.origin().contains(handle.tag());
    }

    /** Accounting lacks the sbatch command before Slurm 21.08, and for a few seconds after a job's first record. */
    private static boolean hasOnlyItsName(Row row, Handle handle) {
        return List.of(handle.name().strip(), "|" + handle.name().stripTrailing())
                .contains(row.origin());
    }

    /** A site's sbatch may move the script, which leaves only the job's name to go by. */
    private static boolean isMovedScript(Row row, Handle handle) {
        return !row.origin().contains("/.fanfleet/")
                && row.origin().endsWith("|" + handle.name().stripTrailing());
    }

    private static List<Handle> having(List<Handle> handles, BiPredicate<Handle, String> unit) {
        return handles.stream()
                .filter(handle -> handle.unitIds().stream().anyMatch(id -> unit.test(handle, id)))
                .toList();
    }

    private static String numbers(List<Handle> handles) {
        return handles.stream().map(Handle::number).distinct().collect(Collectors.joining(","));
    }
}
