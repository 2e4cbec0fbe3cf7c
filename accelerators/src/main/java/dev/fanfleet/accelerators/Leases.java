package dev.fanfleet.accelerators;

import dev.fanfleet.accelerators.internal.device.ChosenDevices;
import dev.fanfleet.accelerators.internal.lease.LeaseDirectory;
import dev.fanfleet.accelerators.internal.select.DeviceChooser;
import dev.fanfleet.core.FanfleetException;
import dev.fanfleet.core.OperationInterruptedException;
import dev.fanfleet.core.Shell;
import dev.fanfleet.core.WaitTimeoutException;
import dev.fanfleet.core.internal.text.MessageText;
import dev.fanfleet.core.internal.time.Poller;
import dev.fanfleet.core.internal.time.Timekeeper;
import dev.fanfleet.core.internal.value.Require;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * Hands out this machine's devices so that no two holders get the same one, across threads, class loaders, processes
 * and users. A MIG slice and its parent count as the same. A holder that dies frees its devices at once.
 *
 * <p>Leases are locks on files in one directory, so only users of that directory respect them. Thread-safe.
 */
public final class Leases {
    private static final Duration PAUSE = Duration.ofMillis(500);

    private final Path directory;
    private final Function<Vendor, Inventory> inventories;
    private final Timekeeper time;

    private Leases(Builder builder) {
        this.directory = builder.directory;
        this.inventories = builder.inventories;
        this.time = builder.time;
    }

    /** Leases of the devices that are discovered on this machine, kept in {@code /tmp/fanfleet-leases}. */
    public static Leases onThisHost() {
        return builder().build();
    }

    /** Starts from the defaults of {@link #onThisHost()}. */
    public static Builder builder() {
        return new Builder();
    }

    /** A builder that starts from these leases. */
    public Builder toBuilder() {
        Builder builder = new Builder().directory(directory).time(time);
        builder.inventories = inventories;
        return builder;
    }

    /**
     * Takes devices that fit and are free now: all that are asked for, or none. A selector without a count takes
     * those that nobody holds.
     *
     * @throws SelectionException if too few are; it names those who hold the others
     * @throws DiscoveryException if the devices cannot be listed
     * @throws FanfleetException if the directory cannot be used
     */
    public Lease acquire(DeviceSelector selector) {
        return acquire(selector, inventories.apply(selector.vendor()));
    }

    /**
     * As {@link #acquire(DeviceSelector)}, but waits for devices to become free or idle. There is no queue order.
     *
     * @throws SelectionException at once, if the devices would not fit even when free and idle
     * @throws WaitTimeoutException if the limit is reached
     * @throws OperationInterruptedException if the thread is interrupted
     */
    public Lease acquire(DeviceSelector selector, Duration waitLimit) {
        Require.that(!waitLimit.isNegative(), "waitLimit", waitLimit, "must not be negative");
        AtomicReference<String> lastRefusal = new AtomicReference<>();
        Optional<Lease> lease = Poller.every(time, PAUSE).poll(waitLimit, () -> {
            Inventory inventory = inventories.apply(selector.vendor());
            try {
                return Optional.of(acquire(selector, inventory));
            } catch (SelectionException refusal) {
                if (!DeviceChooser.couldFitLater(selector, inventory)) {
                    throw refusal;
                }
                lastRefusal.set(refusal.getMessage());
                return Optional.empty();
            }
        });
        return lease.orElseThrow(() -> new WaitTimeoutException(
                "Waited " + MessageText.duration(waitLimit) + " for a lease. " + lastRefusal.get(), waitLimit));
    }

    private Lease acquire(DeviceSelector selector, Inventory inventory) {
        try (LeaseDirectory leases = LeaseDirectory.enter(directory, time)) {
            ChosenDevices choice = DeviceChooser.choose(selector, inventory, leases.holders(inventory.devices()));
            return new Lease(new Selection(choice), leases.lock(choice.devices()));
        }
    }

    @Override
    public String toString() {
        return "Leases in " + directory;
    }

    /** Builds {@link Leases}. Not thread-safe. */
    public static final class Builder {
        // Not java.io.tmpdir, which differs between users and between jobs.
        private Path directory = Path.of("/tmp/fanfleet-leases");
        private Function<Vendor, Inventory> inventories =
                vendor -> Discovery.discover(Shell.local(), List.of(vendor), Discovery.TIME_LIMIT);
        private Timekeeper time = Timekeeper.SYSTEM;

        private Builder() {}

        /**
         * Sets the directory, which every user must share and which should be on a local file system. If it is
         * missing, it is made open to all users, as {@code /tmp} is. By default {@code /tmp/fanfleet-leases}.
         */
        public Builder directory(Path directory) {
            this.directory = directory.toAbsolutePath();
            return this;
        }

        /** Sets where the devices come from; it is asked before each attempt. By default, discovery on this machine. */
        public Builder inventory(Supplier<Inventory> source) {
            Objects.requireNonNull(source, "source");
            this.inventories = vendor -> source.get();
            return this;
        }

        Builder time(Timekeeper time) {
            this.time = time;
            return this;
        }

        /** Builds the leases. Nothing is touched until one is acquired. */
        public Leases build() {
            return new Leases(this);
        }
    }
}
