package dev.fanfleet.launch.internal.job;

import dev.fanfleet.core.internal.event.Events;
import dev.fanfleet.launch.JobState;
import dev.fanfleet.launch.JobStatus;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** Tells a launcher's listener of each change in one job's state. Thread-safe. */
public final class JobEvents {
    private final Events events;
    private final AtomicReference<@Nullable JobState> reported = new AtomicReference<>();

    public JobEvents(Events launcher, String id) {
        this.events = launcher.of("submit").with(event -> event.job(id).subject(id));
    }

    public void report(JobStatus status) {
        JobState state = status.state();
        JobState before = reported.getAndUpdate(last -> isFinal(last) ? last : state);
        if (before == state || isFinal(before)) {
            return;
        }
        switch (state) {
            case PENDING -> events.started("queue", status.toString());
            case RUNNING -> events.started("job", status.toString());
            case SUCCEEDED -> events.finished("job", status.toString());
            default -> events.warning("job", status.toString());
        }
    }

    /** The record of a job that seemed lost may still appear. */
    private static boolean isFinal(@Nullable JobState state) {
        return state != null && state.ended() && state != JobState.UNKNOWN;
    }
}
