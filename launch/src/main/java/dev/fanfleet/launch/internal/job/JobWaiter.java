package dev.fanfleet.launch.internal.job;

import dev.fanfleet.core.WaitTimeoutException;
import dev.fanfleet.core.internal.text.MessageText;
import dev.fanfleet.core.internal.time.Poller;
import dev.fanfleet.core.internal.time.Timekeeper;
import dev.fanfleet.core.internal.value.Require;
import dev.fanfleet.launch.JobResult;
import dev.fanfleet.launch.JobStatus;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Supplier;

/** Polls until jobs end: often at first, so that a short job returns quickly, and then at the given interval. */
public record JobWaiter(Timekeeper time, Duration interval) {
    public static final Duration NO_LIMIT = ChronoUnit.MILLENNIA.getDuration();

    /** The first pause is 0.2 seconds, and each later one is half as long again. */
    public Poller poller() {
        return new Poller(
                time, waited -> Collections.min(List.of(waited.dividedBy(2).plusMillis(200), interval)));
    }

    public JobResult await(Duration limit, Supplier<JobStatus> poll) {
        return awaitAll(limit, () -> List.of(poll.get())).get(0);
    }

    public List<JobResult> awaitAll(Duration limit, Supplier<List<JobStatus>> poll) {
        Require.that(!limit.isNegative(), "waitLimit", limit, "must not be negative");
        List<JobStatus> latest = new ArrayList<>();
        boolean ended = poller().until(limit, () -> {
            latest.clear();
            latest.addAll(poll.get());
            return latest.stream().allMatch(status -> status.state().ended());
        });
        if (!ended) {
            latest.removeIf(status -> status.state().ended());
            String message =
                    MessageText.count(latest.size(), "job") + " did not end within " + MessageText.duration(limit);
            throw new WaitTimeoutException(message + ". " + latest.get(0) + ". Wait again, or cancel.", limit);
        }
        return latest.stream().map(JobResult::of).toList();
    }
}
