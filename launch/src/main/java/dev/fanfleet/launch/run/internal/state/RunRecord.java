package dev.fanfleet.launch.run.internal.state;

import dev.fanfleet.launch.JobState;
import dev.fanfleet.launch.run.Attempt;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;

/**
 * All that a runner knows about a run.
 *
 * @param id 24 hexadecimal digits that tell this run from earlier ones of its name. They start the tag of each of its jobs
 * @param description a digest of each field of the run as it was started
 * @param upload the digest of what was uploaded, once that has arrived
 * @param submissions how many jobs were submitted, or were about to be
 * @param job the latest job that is known to have been submitted
 */
public record RunRecord(
        String id,
        Map<String, String> description,
        Optional<String> upload,
        int submissions,
        Optional<JobRecord> job,
        JobUse jobUse,
        List<AttemptRecord> attempts,
        Optional<Ending> ending) {

    /** What the runner is doing with the latest job. */
    public enum JobUse {
        /** There is none, or it has ended or must be stopped. */
        NONE,
        /** It may start, or has started. */
        ACTIVE,
        /** It is kept from starting while the datasets are prepared again. */
        HELD
    }

    /** How the run ends. That is recorded first; the job is then stopped and the datasets are released. */
    public record Ending(JobState state, String reason, boolean released) {}

    public static RunRecord start(Map<String, String> description) {
        String id = UUID.randomUUID().toString().replace("-", "").substring(0, 24);
        return new RunRecord(
                id, description, Optional.empty(), 0, Optional.empty(), JobUse.NONE, List.of(), Optional.empty());
    }

    /** The tag of the latest submission. */
    public String tag() {
        return id + HexFormat.of().toHexDigits(submissions);
    }

    public Optional<AttemptRecord> lastAttempt() {
        return attempts.stream().reduce((first, second) -> second);
    }

    public Optional<AttemptRecord> openAttempt() {
        return lastAttempt().filter(attempt -> attempt.end().outcome() == Attempt.Outcome.RUNNING);
    }

    /** The attempts of the latest job. */
    public List<AttemptRecord> attemptsOfJob() {
        return attempts.stream()
                .filter(attempt ->
                        attempt.job().handle().equals(job.orElseThrow().handle()))
                .toList();
    }

    /** Whether an error, such as Slurm's refusal of the job, ended the run before any attempt had an outcome of its own. */
    public boolean failedToStart() {
        return ending.filter(end -> end.state() == JobState.FAILED).isPresent()
                && attempts.stream().allMatch(attempt -> attempt.end().outcome() == Attempt.Outcome.CANCELLED);
    }

    public boolean released() {
        return ending.filter(Ending::released).isPresent();
    }

    public RunRecord withUpload(String digest) {
        return new RunRecord(id, description, Optional.of(digest), submissions, job, jobUse, attempts, ending);
    }

    public RunRecord withNextSubmission() {
        return new RunRecord(id, description, upload, submissions + 1, job, jobUse, attempts, ending);
    }

    public RunRecord withJob(JobRecord submitted) {
        return new RunRecord(
                id, description, upload, submissions, Optional.of(submitted), JobUse.ACTIVE, attempts, ending);
    }

    public RunRecord withJobUse(JobUse use) {
        return new RunRecord(id, description, upload, submissions, job, use, attempts, ending);
    }

    /** Adds an attempt, or replaces the last if it has the same number. */
    public RunRecord withAttempt(AttemptRecord attempt) {
        List<AttemptRecord> all = Stream.concat(attempts.stream().limit(attempt.number() - 1L), Stream.of(attempt))
                .toList();
        return new RunRecord(id, description, upload, submissions, job, jobUse, all, ending);
    }

    /** An attempt that is still open is cancelled. */
    public RunRecord withEnding(JobState state, String reason) {
        return openAttempt()
                .map(open -> withAttempt(open.withEnd(AttemptEnd.of(Attempt.Outcome.CANCELLED, reason))))
                .orElse(this)
                .with(new Ending(state, reason, false));
    }

    public RunRecord withRelease() {
        return with(
                new Ending(ending.orElseThrow().state(), ending.orElseThrow().reason(), true));
    }

    private RunRecord with(Ending end) {
        return new RunRecord(id, description, upload, submissions, job, JobUse.NONE, attempts, Optional.of(end));
    }
}
