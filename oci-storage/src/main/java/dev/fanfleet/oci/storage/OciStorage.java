package dev.fanfleet.oci.storage;

import com.oracle.bmc.auth.AbstractAuthenticationDetailsProvider;
import com.oracle.bmc.common.ClientBuilderBase;
import dev.fanfleet.core.FanfleetException;
import dev.fanfleet.core.InvalidValueException;
import dev.fanfleet.core.Listener;
import dev.fanfleet.core.OperationInterruptedException;
import dev.fanfleet.core.OutcomeUnknownException;
import dev.fanfleet.core.Shell;
import dev.fanfleet.core.internal.event.Events;
import dev.fanfleet.core.internal.time.Interrupts;
import dev.fanfleet.core.internal.time.Timekeeper;
import dev.fanfleet.core.internal.value.Require;
import dev.fanfleet.oci.storage.internal.cloud.Cloud;
import dev.fanfleet.oci.storage.internal.cloud.Ocid;
import dev.fanfleet.oci.storage.internal.share.Apply;
import dev.fanfleet.oci.storage.internal.share.Blueprint;
import dev.fanfleet.oci.storage.internal.share.Census;
import dev.fanfleet.oci.storage.internal.share.Release;
import dev.fanfleet.oci.storage.internal.work.Context;
import java.net.URI;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The front door to datasets on OCI Block Volume: load one, plan how to share it, apply the plan, release the share.
 *
 * <p>Thread-safe, though one share or dataset has one writer at a time. Calls block, and an interrupt ends them with
 * {@link OperationInterruptedException}. Any call may throw {@link OciException}. All state lives in the cloud, so
 * closing this object releases nothing.
 */
public final class OciStorage implements AutoCloseable {
    private final Context context;
    private final Prices prices;
    private final AtomicBoolean closed = new AtomicBoolean();

    private OciStorage(Prices prices, Context context) {
        this.prices = prices;
        this.context = context;
    }

    /** Starts a connection. Nothing is required where {@code ~/.oci/config} exists. */
    public static Builder builder() {
        return new Builder();
    }

    /**
     * Looks up a volume that exists already.
     *
     * @throws InvalidValueException if the id is not that of a block volume
     */
    public Dataset dataset(String volumeId) {
        return Dataset.of(context().cloud().volumes().get(volumeId));
    }

    /**
     * Creates a volume, fills it through the loader, and seals it as a dataset that never changes. Needs {@link
     * Builder#nodeShells}. After a failure or a crash the volume stays, unsealed and billed: the same call resumes it.
     *
     * @throws DatasetExistsException if the compartment has a sealed dataset of this name
     * @throws InvalidValueException if the content cannot be read or is too large, or an unfinished load of this name
     *     began with another volume description
     * @throws LoadFailedException if it failed once the volume existed
     */
    public Dataset load(DatasetVolume volume, Loader loader, Content content) {
        return new DatasetLife(context()).load(volume, loader, content);
    }

    /**
     * Clones a dataset, changes the clone, and seals it as a new dataset. A directory adds files and replaces those of
     * the same name; a command may also delete. The source stays as it is. In all else this is like {@link #load}.
     *
     * @param revision the new volume: in the source's availability domain, and at least as large
     */
    public Dataset revise(Dataset source, DatasetVolume revision, Loader loader, Content changes) {
        return new DatasetLife(context()).revise(source, revision, loader, changes);
    }

    /** The sealed dataset that was loaded under this name, if any. A volume made by hand is known only by its id. */
    public Optional<Dataset> findDataset(String compartmentId, String name) {
        return new DatasetLife(context()).find(compartmentId, name);
    }

    /**
     * Deletes a dataset's volume for good. For an unfinished load, whose id {@link #dataset} takes too, it first
     * detaches the loader and terminates a temporary one. It waits while a revision is still being copied
     * from it. A dataset that is already deleted is no error.
     *
     * @throws FanfleetException if the dataset is attached anywhere, or a share has a clone of it
     */
    public void delete(Dataset dataset) {
        new DatasetLife(context()).delete(dataset);
    }

    /** Looks at the cloud and works out what to do, changing nothing. {@link ObstaclesException} lists all that is in the way. */
    public MultiattachPlan plan(Multiattach multiattach) {
        return new MultiattachPlan(
                multiattach,
                Blueprint.draw(context(), multiattach, multiattach.nodes().source()),
                prices);
    }

    /**
     * Looks again, then clones, attaches and mounts whatever is missing. It is safe to repeat, also after a crash.
     *
     * @throws ObstaclesException if an obstacle has come up since the plan; nothing was changed
     * @throws ApplyFailedException if it failed, and undid its work
     * @throws OutcomeUnknownException if it failed, and could not see its undoing through
     */
    public Share apply(MultiattachPlan plan) {
        Multiattach wanted = plan.multiattach();
        return new Share(
                this::context, Apply.run(context(), wanted, wanted.nodes().source(), plan.removals()), prices);
    }

    /** Removes all of a share, whichever process made it. {@link IncompleteReleaseException} lists what had to stay. */
    public void release(Multiattach multiattach) {
        release(multiattach, UnreachableNodes.KEEP);
    }

    /** As {@link #release(Multiattach)}, with a say on nodes that cannot be reached. */
    public void release(Multiattach multiattach, UnreachableNodes unreachable) {
        Release.of(context(), multiattach, multiattach.nodes().source(), unreachable == UnreachableNodes.DETACH);
    }

    /** The live shares, oldest first. Name the compartments of their nodes and of their clones. */
    public List<Share> shares(Collection<String> compartmentIds) {
        return Census.take(context(), compartmentIds).stream()
                .map(state -> new Share(this::context, state, prices))
                .toList();
    }

    /** Finds the expired shares and asks their nodes whether they are in use. Changes nothing. */
    public SweepPlan planSweep(Collection<String> compartmentIds) {
        return new SweepPlan(this, compartmentIds);
    }

    /** Releases the plan's removable shares that are still expired and unused, and returns them. */
    public List<Share> sweep(SweepPlan plan) {
        return plan.sweep(this);
    }

    /** Closes the connections. Shares and datasets live on. May be called twice. */
    @Override
    public void close() {
        if (closed.compareAndSet(false, true)) {
            Interrupts.deferDuring(context.cloud()::close);
        }
    }

    Context context() {
        if (closed.get()) {
            throw new FanfleetException("This OciStorage is closed. Build another: it finds every share and dataset.");
        }
        return context;
    }

    /** Builds an {@link OciStorage}. Setters refuse bad values with {@link InvalidValueException}. Not thread-safe. */
    public static final class Builder {
        /** The SDK keeps 50 connections for each client. */
        private static final int MOST_PARALLELISM = 50;

        private final Set<String> compartments = new LinkedHashSet<>();
        private @Nullable Path configFile;
        private @Nullable String profile;
        private @Nullable AbstractAuthenticationDetailsProvider credentials;
        private @Nullable Function<Node, Shell> nodeShells;
        private @Nullable Supplier<ExecutorService> threads;
        private Consumer<ClientBuilderBase<?, ?>> transport = client -> {};
        private Listener listener = event -> {};
        private Prices prices = Prices.list();
        private int requestsPerSecond = 20;
        private int parallelism = 32;
        private Duration waitLimit = Duration.ofHours(1);
        private Duration retryLimit = Duration.ofMinutes(2);
        private Duration settleTime = Duration.ofSeconds(2);
        private Timekeeper time = Timekeeper.SYSTEM;
        private Random random = new SecureRandom();

        private Builder() {}

        /** Sets the OCI configuration file. Defaults to {@code ~/.oci/config}. */
        public Builder configFile(Path file) {
            this.configFile = file;
            return this;
        }

        /** Sets the profile in the configuration file, which must name an API key. Defaults to {@code DEFAULT}. */
        public Builder profile(String profile) {
            Require.line("profile", profile);
            this.profile = profile;
            return this;
        }

        /** Uses any of the SDK's providers in place of a configuration file. It gives the region too. */
        public Builder credentials(AbstractAuthenticationDetailsProvider provider) {
            this.credentials = provider;
            return this;
        }

        /** Sends all requests to this address, such as a simulator's. Defaults to that of the credentials' region. */
        public Builder endpoint(URI endpoint) {
            boolean web = "https".equals(endpoint.getScheme()) || "http".equals(endpoint.getScheme());
            Require.that(web && endpoint.getHost() != null, "endpoint", endpoint, "must be an http or https address");
            return transport(client -> client.endpoint(endpoint.toString().replaceAll("/+$", "")));
        }

        /** Caps the rate of requests; a 429 slows them further. Defaults to 20. {@code Integer.MAX_VALUE} lifts it. */
        public Builder requestsPerSecond(int rate) {
            Require.positive("requestsPerSecond", rate);
            this.requestsPerSecond = rate;
            return this;
        }

        /** Sets how many requests, or nodes being mounted, may be under way at once: 1 to 50. Defaults to 32. */
        public Builder parallelism(int tasks) {
            Require.between("parallelism", tasks, 1, MOST_PARALLELISM);
            this.parallelism = tasks;
            return this;
        }

        /** Limits each wait for the cloud, as for a clone's copy, which may take 30 minutes. Defaults to one hour. */
        public Builder waitLimit(Duration limit) {
            Require.positive("waitLimit", limit);
            this.waitLimit = limit;
            return this;
        }

        /** Limits how long one request is repeated after 429s, server errors or silence. Defaults to two minutes. */
        public Builder retryLimit(Duration limit) {
            Require.positive("retryLimit", limit);
            this.retryLimit = limit;
            return this;
        }

        /**
         * Sets how far OCI's listings are assumed to lag behind a change. Applying or releasing ends with a look taken
         * at least this long after the call began, so that it sees what a process that just died had made. Defaults to
         * two seconds.
         */
        public Builder settleTime(Duration time) {
            Require.that(!time.isNegative(), "settleTime", time, "must not be negative");
            this.settleTime = time;
            return this;
        }

        /**
         * Appends compartments in which to look for attachments and clones, besides those of the dataset, the clones
         * and the nodes at hand. OCI lists an attachment only in its instance's compartment, so name any others whose
         * instances may read your datasets.
         */
        public Builder addCompartments(String... compartmentIds) {
            Stream.of(compartmentIds).forEach(id -> compartments.add(Ocid.require("compartments", "compartment", id)));
            return this;
        }

        /**
         * Says how to reach a node, for loading and mounting. The function is called from several threads, and each
         * shell that it returns is closed after use. Its user must be root or have {@code sudo} without a password. By
         * default nodes are not reached, and volumes can only be attached.
         */
        public Builder nodeShells(Function<Node, Shell> shells) {
            this.nodeShells = shells;
            return this;
        }

        /** Sets the prices that plans and shares are costed at. Defaults to {@link Prices#list()}. */
        public Builder prices(Prices prices) {
            this.prices = prices;
            return this;
        }

        /** Sets who hears of progress. By default nobody does. */
        public Builder listener(Listener listener) {
            this.listener = listener;
            return this;
        }

        Builder transport(Consumer<ClientBuilderBase<?, ?>> transport) {
            this.transport = transport;
            return this;
        }

        Builder time(Timekeeper time) {
            this.time = time;
            return this;
        }

        Builder random(Random random) {
            this.random = random;
            return this;
        }

        Builder threads(Supplier<ExecutorService> threads) {
            this.threads = threads;
            return this;
        }

        /**
         * Reads the credentials. Sends no request.
         *
         * @throws InvalidValueException if a provider is given together with a file or profile
         * @throws FanfleetException if the configuration file or its key cannot be read
         */
        public OciStorage build() {
            if (credentials != null && (configFile != null || profile != null)) {
                throw new InvalidValueException("credentials cannot be combined with configFile or profile");
            }
            Cloud cloud = connect(credentials != null ? credentials : Credentials.read(configFile, profile));
            int size = parallelism;
            return new OciStorage(
                    prices,
                    new Context(
                            cloud,
                            time,
                            new Events(listener),
                            waitLimit,
                            Optional.ofNullable(nodeShells)
                                    .map(shells -> instance -> shells.apply(
                                            Node.of(instance, cloud.instances().addresses(instance)))),
                            new LinkedHashSet<>(compartments),
                            settleTime,
                            size,
                            threads != null
                                    ? threads
                                    : () -> Executors.newFixedThreadPool(
                                            size, task -> new Thread(task, "fanfleet-oci"))));
        }

        private Cloud connect(AbstractAuthenticationDetailsProvider provider) {
            try {
                return new Cloud(new Cloud.Settings(
                        provider, transport, requestsPerSecond, parallelism, retryLimit, time, random));
            } catch (RuntimeException e) {
                throw new FanfleetException("Cannot use the OCI credentials: " + e.getMessage(), e);
            }
        }
    }
}
