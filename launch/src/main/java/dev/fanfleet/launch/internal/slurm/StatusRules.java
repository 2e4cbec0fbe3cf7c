package dev.fanfleet.launch.internal.slurm;

import dev.fanfleet.launch.FailureCause;
import dev.fanfleet.launch.JobState;
import dev.fanfleet.launch.JobStatus;
import dev.fanfleet.launch.internal.job.Diagnosis;
import dev.fanfleet.launch.internal.slurm.SlurmListing.JobRow;
import java.util.Map;
import java.util.Optional;

/** Decides a job's status from its queue row, its result file and its accounting row. These are pure functions. */
final class StatusRules {
    /** Starts the reason of a script that exited with an error only because the job was told to stop. */
    private static final String CUT_SHORT = "cut short: ";

    private static final String WARNED = CUT_SHORT + "warned of its time limit";

    private static final int KILLED = 137;

    /** sacct stores no reason, so these states supply their own. */
    private static final Map<String, String> REASONS = Map.of(
            "OUT_OF_MEMORY", "OutOfMemory",
            "NODE_FAIL", "NodeDown",
            "BOOT_FAIL", "a node did not boot",
            "TIMEOUT", "TimeLimit",
            "DEADLINE", "DeadLine",
            "PREEMPTED", "pre-empted");

    private StatusRules() {}

    /**
     * The queue decides if it lists the job, then the result file if it is conclusive, then accounting. Accounting
     * counts only if it shows an end: it shows a job as running for ever if it missed the end.
     *
     * @return empty if no source knows the job
     */
    static Optional<JobStatus> status(
            String id, Optional<JobRow> queue, Optional<ResultFile> result, Optional<JobRow> accounting) {
        Optional<JobRow> deciding = queue.or(() -> accounting.filter(
                row -> needsAccounting(queue, result) && state(row).ended()));
        return deciding.map(row -> ofRow(id, row, result))
                .or(() -> result.map(file -> ofResult(id, file)))
                .map(status -> withTimesAndCause(status, deciding, result));
    }

    private static JobStatus withTimesAndCause(JobStatus plain, Optional<JobRow> row, Optional<ResultFile> result) {
        JobState state = plain.state();
        JobTimes times =
                row.map(JobRow::times).or(() -> result.map(ResultFile::times)).orElse(JobTimes.UNKNOWN);
        boolean started =
                state != JobState.PENDING && (row.isEmpty() || !plain.hosts().isEmpty());
        JobStatus.Builder status = plain.toBuilder();
        (started ? times : times.withoutStart()).addTo(status, state);
        if (state.ended() && state != JobState.SUCCEEDED) {
            String slurm = row.map(JobRow::state)
                    .or(() -> result.map(ResultFile::slurm))
                    .orElse("");
            cause(plain, slurm).ifPresent(status::cause);
        }
        return state == JobState.FAILED ? Diagnosis.withReason(status.build()) : status.build();
    }

    /** The causes that Slurm knows of. The others show in a task's output. */
    private static Optional<FailureCause> cause(JobStatus status, String slurmState) {
        String reason = status.reason().orElse("");
        if (slurmState.matches("(NODE_FAIL|BOOT_FAIL).*|.* NodeDown")) {
            return Optional.of(FailureCause.NODE_LOST);
        }
        if (slurmState.startsWith("OUT_OF_MEMORY")) {
            return Optional.of(FailureCause.HOST_OUT_OF_MEMORY);
        }
        if (reason.equals("TimeLimit") || reason.startsWith("warned of its time limit")) {
            return Optional.of(FailureCause.TIME_LIMIT);
        }
        boolean preempted = slurmState.startsWith("PREEMPTED") || reason.matches("pre-empted.*|.* was pre-empted");
        return preempted ? Optional.of(FailureCause.PREEMPTED) : Optional.empty();
    }

    /** The script cannot distinguish scancel from pre-emption or a node failure. Accounting can. */
    static boolean needsAccounting(Optional<JobRow> queue, Optional<ResultFile> result) {
        return queue.isEmpty()
                && result.filter(file -> state(file) != JobState.CANCELLED).isEmpty();
    }

    /** Whether Slurm itself reports an end that a job which never started cannot have. */
    static boolean ranItsScript(JobStatus status) {
        return status.schedulerState().isPresent()
                && !status.hosts().isEmpty()
                && (status.exitCode().isPresent() || status.state() == JobState.TIMED_OUT);
    }

    /** Whether squeue saw the script exit with an error, and the result file that it must have written was not found. */
    static boolean lacksResultFile(JobStatus status) {
        return status.elements().isEmpty()
                ? status.reason().equals(Optional.of("NonZeroExitCode"))
                        && status.exitCode().orElse(KILLED) != KILLED
                : status.elements().values().stream().anyMatch(StatusRules::lacksResultFile);
    }

    /** A state that only a newer Slurm has does not prove an end, so such a job is awaited while it is listed. */
    static JobState state(JobRow row) {
        return switch (row.state()) {
            case "COMPLETED" -> row.exitCode().orElse(0) == 0 ? JobState.SUCCEEDED : JobState.FAILED;
            case "FAILED", "NODE_FAIL", "BOOT_FAIL", "OUT_OF_MEMORY" -> JobState.FAILED;
            case "CANCELLED", "PREEMPTED" -> JobState.CANCELLED;
            case "TIMEOUT", "DEADLINE" -> JobState.TIMED_OUT;
            case "RUNNING", "COMPLETING", "CONFIGURING", "SUSPENDED" -> JobState.RUNNING;
            case "PENDING", "REQUEUED", "REQUEUE_HOLD", "SPECIAL_EXIT" -> JobState.PENDING;
            default -> row.hosts().isEmpty() ? JobState.PENDING : JobState.RUNNING;
        };
    }

    /** If Slurm no longer listed the job as running when its script exited, it was stopped, whatever its tasks did. */
    private static JobState state(ResultFile file) {
        if (file.slurm().startsWith("TIMEOUT")
                || file.slurm().endsWith(" TimeLimit")
                || file.reason().equals(WARNED)) {
            return JobState.TIMED_OUT;
        }
        if (file.signalled() || file.slurm().matches("(COMPLETING|CANCELLED|PENDING|REQUEUE|PREEMPTED|NODE_FAIL).*")) {
            return JobState.CANCELLED;
        }
        return file.exitCode() == 0 ? JobState.SUCCEEDED : JobState.FAILED;
    }

    /** The result file may have what Slurm does not: which task failed with which code, or that the job was cut short. */
    private static boolean knowsBetter(ResultFile file, JobRow row) {
        return file.reason().startsWith(CUT_SHORT)
                ? row.state().matches("COMPLETED|FAILED")
                : state(file) == JobState.FAILED && row.state().matches("FAILED|PREEMPTED");
    }

    private static JobStatus ofRow(String id, JobRow row, Optional<ResultFile> result) {
        if (result.filter(file -> knowsBetter(file, row)).isPresent()) {
            return ofResult(id, result.get()).toBuilder()
                    .schedulerState(row.state())
                    .addHosts(row.hosts())
                    .build();
        }
        Optional<ResultFile> stopped = result.filter(file -> state(file) == JobState.CANCELLED);
        JobState state = state(row);
        JobStatus.Builder status =
                JobStatus.builder(id, state).schedulerState(row.state()).addHosts(row.hosts());
        if (state == JobState.SUCCEEDED) {
            return status.exitCode(0).build();
        }
        // A job that is cancelled while pending keeps its reason for waiting, which is seldom why it was cancelled.
        boolean stale = state == JobState.CANCELLED && !row.reason().startsWith("Dependency");
        if (REASONS.containsKey(row.state())) {
            status.reason(REASONS.get(row.state()));
        } else if (!row.reason().matches("|None") && !stale) {
            status.reason(row.reason());
        } else if (state == JobState.CANCELLED) {
            stopped.ifPresent(file -> status.reason(whyStopped(file)));
        }
        if (state == JobState.FAILED) {
            row.exitCode().stream().filter(code -> code != 0).forEach(status::exitCode);
        }
        return status.build();
    }

    private static JobStatus ofResult(String id, ResultFile file) {
        JobStatus.Builder status = JobStatus.builder(id, state(file));
        switch (state(file)) {
            case SUCCEEDED -> status.exitCode(0);
            case FAILED -> status.exitCode(file.exitCode()).reason(whyFailed(file));
            case TIMED_OUT -> status.reason(file.reason().equals(WARNED) ? whyStopped(file) : "TimeLimit");
            default -> status.reason(whyStopped(file));
        }
        return status.build();
    }

    private static String whyStopped(ResultFile file) {
        return file.reason().startsWith(CUT_SHORT) ? file.reason().substring(CUT_SHORT.length()) : "Slurm stopped it";
    }

    private static String whyFailed(ResultFile file) {
        return file.reason().isEmpty() ? "srun exited with code " + file.exitCode() : file.reason();
    }
}
