package dev.fanfleet.launch.internal.job;

import dev.fanfleet.core.WaitTimeoutException;
import dev.fanfleet.core.internal.text.Words;
import dev.fanfleet.core.internal.time.Deadline;
import dev.fanfleet.core.internal.time.Timekeeper;
import dev.fanfleet.core.internal.value.Require;
import dev.fanfleet.launch.JobResult;
import dev.fanfleet.launch.JobStatus;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.function.Supplier;

/** Polls until jobs end: often at first, so that short jobs are quick, and then at the given interval. */
public record JobWaiter(Timekeeper time, Duration interval) {
    public static final Duration NO_LIMIT = ChronoUnit.MILLENNIA.getDuration();

    private static final Duration FIRST_PAUSE = Duration.ofMillis(200);

    /** For a job that nothing is known about. */
    public static JobWaiter plain(Timekeeper time) {
        return new JobWaiter(time, Duration.ofSeconds(5));
    }

    public List<JobResult> await(Supplier<List<JobStatus>> poll, Duration limit) {
        Require.that(!limit.isNegative(), "waitLimit", limit, "must not be negative");
        Deadline deadline = time.deadline(limit);
        Duration pause = FIRST_PAUSE;
        while (true) {
            List<JobStatus> statuses = poll.get();
            List<JobStatus> live =
                    statuses.stream().filter(status -> !status.state().ended()).toList();
            if (live.isEmpty()) {
                return statuses.stream().map(JobResult::of).toList();
            }
            if (deadline.passed()) {
                throw new WaitTimeoutException(
                        Words.count(live.size(), "job") + " did not end within " + Words.duration(limit) + ". "
                                + live.get(0) + ". Wait again, or cancel.",
                        limit);
            }
            pause = pause.compareTo(interval) < 0 ? pause : interval;
            deadline.pause(pause);
            pause = pause.plus(pause.dividedBy(2));
        }
    }
}
