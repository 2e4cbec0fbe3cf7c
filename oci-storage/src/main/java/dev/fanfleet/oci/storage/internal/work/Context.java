package dev.fanfleet.oci.storage.internal.work;

import dev.fanfleet.core.Shell;
import dev.fanfleet.core.WaitTimeoutException;
import dev.fanfleet.core.internal.event.Events;
import dev.fanfleet.core.internal.text.MessageText;
import dev.fanfleet.core.internal.time.Deadline;
import dev.fanfleet.core.internal.time.Timekeeper;
import dev.fanfleet.oci.storage.internal.cloud.Cloud;
import dev.fanfleet.oci.storage.internal.cloud.Instance;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ExecutorService;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * What one {@code OciStorage} gives to all of its operations.
 *
 * @param shells opens a shell on a running instance, for the caller to close; empty without {@code nodeShells}
 * @param compartments further compartments in which to look for attachments and clones
 * @param settleTime how far the service's listings may lag behind a change
 * @param threads makes the pool of one operation, which shuts it down
 */
public record Context(
        Cloud cloud,
        Timekeeper time,
        Events events,
        Duration waitLimit,
        Optional<Function<Instance, Shell>> shells,
        Set<String> compartments,
        Duration settleTime,
        int parallelism,
        Supplier<ExecutorService> threads) {
    private static final Duration SHORTEST_POLL = Duration.ofMillis(150);
    private static final Duration DEVICE_WAIT_LIMIT = Duration.ofMinutes(4);
    private static final Duration LONGEST_POLL = Duration.ofSeconds(10);

    /** How long to leave something alone that has been awaited for so long: a fortieth of that, within bounds. */
    public static Duration pollInterval(Duration waited) {
        return Collections.min(List.of(LONGEST_POLL, Collections.max(List.of(SHORTEST_POLL, waited.dividedBy(40)))));
    }

    /** How long a device may take to appear on a node. The Oracle Cloud Agent can take three minutes to log in. */
    public Duration deviceWaitLimit() {
        return Collections.min(List.of(waitLimit, DEVICE_WAIT_LIMIT));
    }

    /** The reading of the clock from which listings show all that has happened so far. */
    public long settledFromNow() {
        return time.nanoTime() + settleTime.toNanos();
    }

    /** Polls until there is a result. {@code what} reads on from "waiting for". */
    public <T> T await(String what, Supplier<Optional<T>> poll) {
        Deadline deadline = time.deadline(waitLimit);
        while (true) {
            Optional<T> result = poll.get();
            if (result.isPresent()) {
                return result.get();
            }
            if (deadline.passed()) {
                throw timeout(what);
            }
            deadline.pause(pollInterval(waitLimit.minus(deadline.remaining())));
        }
    }

    public WaitTimeoutException timeout(String what) {
        return new WaitTimeoutException(
                "Gave up after " + MessageText.duration(waitLimit) + " of waiting for " + what
                        + ". Look at it in the Console, or raise waitLimit.",
                waitLimit);
    }
}
