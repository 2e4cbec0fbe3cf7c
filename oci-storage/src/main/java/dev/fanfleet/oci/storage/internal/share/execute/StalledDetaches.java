package dev.fanfleet.oci.storage.internal.share.execute;

import dev.fanfleet.core.internal.time.Deadline;
import dev.fanfleet.core.internal.time.Timekeeper;
import java.time.Duration;
import java.util.List;

/** Notices when a list of steps is held up only by detaches that do not begin, as of nodes that never answer. */
final class StalledDetaches {
    private static final Duration LIMIT = Duration.ofSeconds(5);

    private final Timekeeper time;
    private Deadline limit;
    private int fewest = Integer.MAX_VALUE;

    StalledDetaches(Timekeeper time) {
        this.time = time;
        this.limit = time.deadline(LIMIT);
    }

    /** Whether all open tasks are such detaches, and none has begun for some seconds. */
    boolean areAllOf(List<Task> open) {
        int count = notBegun(open).size();
        if (count < fewest) {
            fewest = count;
            limit = time.deadline(LIMIT);
        }
        return count == open.size() && limit.passed();
    }

    /** For tasks whose workers have stopped. */
    static void giveUp(List<Task> open) {
        notBegun(open).forEach(DetachTask::giveUp);
    }

    private static List<DetachTask> notBegun(List<Task> open) {
        return open.stream()
                .filter(DetachTask.class::isInstance)
                .map(DetachTask.class::cast)
                .filter(DetachTask::notBegun)
                .toList();
    }
}
