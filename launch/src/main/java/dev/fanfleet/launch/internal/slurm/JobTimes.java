package dev.fanfleet.launch.internal.slurm;

import dev.fanfleet.launch.JobState;
import dev.fanfleet.launch.JobStatus;
import java.time.Instant;
import java.util.Optional;

/** When a job was submitted, started and ended, as far as one source knows. */
record JobTimes(Optional<Instant> submit, Optional<Instant> start, Optional<Instant> end) {
    static final JobTimes UNKNOWN = new JobTimes(Optional.empty(), Optional.empty(), Optional.empty());

    /** Reads seconds since the epoch. Anything else, such as "N/A" or a date without its zone, is unknown. */
    static JobTimes parse(String submit, String start, String end) {
        return new JobTimes(instant(submit), instant(start), instant(end));
    }

    /** Slurm estimates the start of a job that waits, and gives one to a job that was cancelled before it. */
    JobTimes withoutStart() {
        return new JobTimes(submit, Optional.empty(), end);
    }

    /** Until a job has ended, Slurm gives its time limit as its end. */
    void addTo(JobStatus.Builder status, JobState state) {
        submit.ifPresent(status::submitTime);
        start.ifPresent(status::startTime);
        end.filter(time -> state.ended()).ifPresent(status::endTime);
    }

    private static Optional<Instant> instant(String text) {
        return text.matches("[1-9]\\d{0,11}")
                ? Optional.of(Instant.ofEpochSecond(Long.parseLong(text)))
                : Optional.empty();
    }
}
