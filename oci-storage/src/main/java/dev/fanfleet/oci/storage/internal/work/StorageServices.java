package dev.fanfleet.oci.storage.internal.work;

import dev.fanfleet.core.Event;
import dev.fanfleet.core.Shell;
import dev.fanfleet.core.WaitTimeoutException;
import dev.fanfleet.core.internal.event.Events;
import dev.fanfleet.core.internal.text.MessageText;
import dev.fanfleet.core.internal.time.Poller;
import dev.fanfleet.core.internal.time.Timekeeper;
import dev.fanfleet.oci.storage.Prices;
import dev.fanfleet.oci.storage.internal.cloud.Addresses;
import dev.fanfleet.oci.storage.internal.cloud.Instance;
import dev.fanfleet.oci.storage.internal.cloud.OciClients;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ExecutorService;
import java.util.function.BiFunction;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;

/**
 * What one {@code OciStorage} gives to all of its operations.
 *
 * @param otherRegions opens the clients of a region, for the caller to close
 * @param waitLimitName the option that sets {@code waitLimit}, for messages
 * @param shells opens a shell on a running instance, for the caller to close; empty without {@code nodeShells}
 * @param compartments further compartments in which to look for attachments and clones
 * @param settleTime how far the service's listings may lag behind a change
 * @param threads makes the pool of one operation, which shuts it down
 */
public record StorageServices(
        OciClients cloud,
        Function<String, OciClients> otherRegions,
        Timekeeper time,
        Events events,
        Prices prices,
        Duration waitLimit,
        String waitLimitName,
        Optional<BiFunction<Instance, Addresses, Shell>> shells,
        Set<String> compartments,
        Duration settleTime,
        int parallelism,
        Supplier<ExecutorService> threads) {
    private static final Duration SHORTEST_POLL = Duration.ofMillis(150);
    private static final Duration DEVICE_WAIT_LIMIT = Duration.ofMinutes(4);
    private static final Duration AGENT_LOGOUT_LIMIT = Duration.ofSeconds(90);
    private static final Duration LONGEST_POLL = Duration.ofSeconds(10);

    /** For an operation with a limit of its own, in this region or another. */
    public StorageServices with(OciClients clients, Duration limit, String limitName) {
        return new StorageServices(
                clients,
                otherRegions,
                time,
                events,
                prices,
                limit,
                limitName,
                shells,
                compartments,
                settleTime,
                parallelism,
                threads);
    }

    /** The pause between two polls: a fortieth of the time waited so far, within bounds. */
    public static Duration pollInterval(Duration waited) {
        return Collections.min(List.of(LONGEST_POLL, Collections.max(List.of(SHORTEST_POLL, waited.dividedBy(40)))));
    }

    /** The same services, whose events name this operation and what the label adds. */
    public StorageServices of(String operation, UnaryOperator<Event.Builder> label) {
        Events labelled = events.of(operation).with(label);
        return new StorageServices(
                cloud,
                otherRegions,
                time,
                labelled,
                prices,
                waitLimit,
                waitLimitName,
                shells,
                compartments,
                settleTime,
                parallelism,
                threads);
    }

    /** How long a device may take to appear on a node. The Oracle Cloud Agent can take three minutes to log in. */
    public Duration deviceWaitLimit() {
        return Collections.min(List.of(waitLimit, DEVICE_WAIT_LIMIT));
    }

    /** How long the Oracle Cloud Agent gets to log out after a detach. Oracle's Kubernetes driver waits as long. */
    public Duration agentLogoutLimit() {
        return Collections.min(List.of(waitLimit, AGENT_LOGOUT_LIMIT));
    }

    /** The reading of the clock from which listings show all that has happened so far. */
    public long settledFromNow() {
        return time.nanoTime() + settleTime.toNanos();
    }

    /** Polls until there is a result. {@code what} completes the words "waiting for". */
    public <T> T await(String what, Supplier<Optional<T>> poll) {
        return new Poller(time, StorageServices::pollInterval)
                .poll(waitLimit, poll)
                .orElseThrow(() -> timeout(what));
    }

    public void awaitUntil(String what, BooleanSupplier condition) {
        await(what, () -> Optional.of(what).filter(any -> condition.getAsBoolean()));
    }

    public WaitTimeoutException timeout(String what) {
        return new WaitTimeoutException(
                "Gave up after " + MessageText.duration(waitLimit) + " of waiting for " + what
                        + ". Look at it in the Console, or raise " + waitLimitName + ".",
                waitLimit);
    }
}
