package dev.fanfleet.oci.storage;

import static java.util.Objects.requireNonNull;

import com.oracle.bmc.auth.AbstractAuthenticationDetailsProvider;
import dev.fanfleet.core.DatasetSupply;
import dev.fanfleet.core.FanfleetException;
import dev.fanfleet.core.InvalidValueException;
import dev.fanfleet.core.Listener;
import dev.fanfleet.core.OperationInterruptedException;
import dev.fanfleet.core.OutcomeUnknownException;
import dev.fanfleet.core.Shell;
import dev.fanfleet.core.internal.future.BackgroundCalls;
import dev.fanfleet.core.internal.time.Interrupts;
import dev.fanfleet.core.internal.value.Require;
import dev.fanfleet.oci.storage.internal.cloud.Ocid;
import dev.fanfleet.oci.storage.internal.cloud.ProxyAddress;
import dev.fanfleet.oci.storage.internal.share.ApplyOperation;
import dev.fanfleet.oci.storage.internal.share.ReleaseOperation;
import dev.fanfleet.oci.storage.internal.share.ShareFinder;
import dev.fanfleet.oci.storage.internal.share.ShareLocks;
import dev.fanfleet.oci.storage.internal.share.SharePreview;
import dev.fanfleet.oci.storage.internal.share.execute.NodeWaits;
import dev.fanfleet.oci.storage.internal.share.label.ShareId;
import dev.fanfleet.oci.storage.internal.share.observe.NodeSource;
import dev.fanfleet.oci.storage.internal.work.StorageServices;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * The entry point for datasets on OCI Block Volume: load one, plan how to share it, apply the plan, release the share.
 *
 * <p>Thread-safe. Calls that plan, apply or release the same share take turns; a dataset has one writer at a time. Calls block, and an interrupt ends them with
 * {@link OperationInterruptedException}. Any call may throw {@link OciException}. All state lives in the cloud, so
 * closing this object releases nothing.
 */
public final class OciStorage implements AutoCloseable {
    private final StorageServices services;
    private final Prices prices;
    private final ShareLocks locks = new ShareLocks();
    private final BackgroundCalls applies = new BackgroundCalls("fanfleet-apply");
    private final BackgroundCalls releases = new BackgroundCalls("fanfleet-release");
    private final AtomicBoolean closed = new AtomicBoolean();

    private OciStorage(Prices prices, StorageServices services) {
        this.prices = prices;
        this.services = services;
    }

    /** Starts a connection. Nothing is required where {@code ~/.oci/config} exists. */
    public static Builder builder() {
        return new Builder();
    }

    /**
     * Looks up a volume that exists already. The id of any part gives the whole dataset.
     *
     * @throws InvalidValueException if the id is not that of a block volume
     */
    public Dataset dataset(String volumeId) {
        return new DatasetOperations(services()).get(volumeId);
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
        return datasets("load", volume.name()).load(volume, loader, content);
    }

    /**
     * Clones a dataset, changes the clone, and seals it as a new dataset. A directory or bucket adds files and replaces
     * those of the same name, unless it is {@linkplain Content#mirrored mirrored}; a command may also delete. The source stays as it is. In all else this is like {@link #load}.
     *
     * @param revision the new volume: in the source's availability domain, and at least as large
     */
    public Dataset revise(Dataset source, DatasetVolume revision, Loader loader, Content changes) {
        return datasets("revise", revision.name()).revise(source, revision, loader, changes);
    }

    /**
     * Works out what {@link #copy} would do and cost, changing nothing.
     *
     * @throws DatasetExistsException if the copy's compartment has a sealed dataset of its name
     * @throws FanfleetException if the source is not sealed, or the copy would not fit the limits or needs a key
     */
    public CopyPlan planCopy(DatasetCopy copy) {
        return copies("planCopy", copy).plan();
    }

    /**
     * Copies a sealed dataset to another availability domain or region, through backups that it then deletes, and seals the
     * copy. This can take hours. After an interrupt or a crash the same call resumes it. It refuses what {@link #planCopy} does.
     *
     * @return the copy; one in another region is used through an {@code OciStorage} of that region
     * @throws CopyFailedException if it failed once it had begun
     */
    public Dataset copy(DatasetCopy copy) {
        return copies("copy", copy).run();
    }

    /** Gives up an unfinished copy: deletes its volumes and backups, once OCI has finished making them. A sealed copy stays. */
    public void cancelCopy(DatasetCopy copy) {
        copies("cancelCopy", copy).cancel();
    }

    /** The sealed dataset that was loaded or copied under this name, if any. A volume made by hand is known only by its id. */
    public Optional<Dataset> findDataset(String compartmentId, String name) {
        return new DatasetOperations(services()).find(compartmentId, name);
    }

    /** The datasets of a compartment with their costs and users, and what unfinished loads and copies have left there. */
    public DatasetListing datasets(String compartmentId) {
        return new DatasetListing(this, compartmentId);
    }

    /**
     * Deletes a dataset, with all of its parts, for good. For an unfinished load, whose id {@link #dataset} takes too, it first
     * detaches the loader and terminates a temporary one. It waits while a revision is still being copied
     * from it. A dataset that is already deleted is no error.
     *
     * @throws FanfleetException if the dataset is attached anywhere, or a share has a clone of it
     */
    public void delete(Dataset dataset) {
        datasets("delete", dataset.name()).delete(dataset);
    }

    /**
     * Reads the cloud and works out what to do, changing nothing.
     *
     * @throws ObstaclesException with all that is in the way
     * @throws InvalidValueException for {@link Nodes#granted}, or a named host that matches no instance or two
     */
    public MultiattachPlan plan(Multiattach multiattach) {
        Require.that(
                multiattach.nodes().source().kind() != NodeSource.Kind.GRANTED,
                "nodes",
                "Nodes.granted",
                "must be known to a plan. Give this description to supply, or use Nodes.named");
        return withLock("plan", ShareId.of(multiattach), services -> {
            SharePreview preview =
                    SharePreview.of(services, multiattach, multiattach.nodes().source());
            preview.warnings().forEach(warning -> services.events().warning("plan", warning));
            return new MultiattachPlan(preview, prices);
        });
    }

    /**
     * Reads the cloud again, then clones, attaches and mounts whatever is missing, and confirms the result. It is safe to
     * repeat, also after a crash. If it has to do more, or costs more, than the plan showed, it warns the listener.
     *
     * @throws ObstaclesException if an obstacle has come up since the plan; nothing was changed
     * @throws ApplyFailedException if it failed, and undid its work
     * @throws OutcomeUnknownException if it failed, and could not finish undoing its work
     */
    public Share apply(MultiattachPlan plan) {
        return apply(plan, false);
    }

    /**
     * As {@link #apply}, but makes exactly the changes that the plan showed. If the need for another clone appears only
     * half way, it fails and undoes its work.
     *
     * @throws PlanChangedException if the plan's fingerprint no longer holds; nothing was changed
     */
    public Share applyExactly(MultiattachPlan plan) {
        return apply(plan, true);
    }

    /**
     * Calls {@link #apply} on a new thread. Cancelling the future interrupts that thread, and waits until it has undone its
     * work. If the share was made all the same, or the undoing failed, {@code cancel} returns false and the future has that
     * outcome.
     */
    public CompletableFuture<Share> applyAsync(MultiattachPlan plan) {
        return applies.start(() -> apply(plan));
    }

    /** Calls {@link #applyExactly} as {@link #applyAsync} calls {@code apply}. */
    public CompletableFuture<Share> applyExactlyAsync(MultiattachPlan plan) {
        return applies.start(() -> applyExactly(plan));
    }

    private Share apply(MultiattachPlan plan, boolean exact) {
        Multiattach wanted = plan.multiattach();
        return withLock("apply", ShareId.of(wanted), services -> {
            if (exact) {
                services.time()
                        .sleep(services.settleTime()); // so that listings show all that happened before this call
            }
            PlanApproval approval = new PlanApproval(plan, exact, prices, services.events());
            return new Share(
                    this, ApplyOperation.run(services, wanted, wanted.nodes().source(), approval), prices);
        });
    }

    /**
     * A share that follows a job to whichever hosts it is granted, for a runner. This makes nothing.
     *
     * <p>Hosts read only clones that are fully copied, whatever {@code attachSource} and {@code waitForHydration} say. The
     * share expires after {@code expireAfter}, by default four hours, unless it is renewed. Its release also detaches hosts
     * that cannot be reached. A call that fails undoes nothing, so end with {@link DatasetSupply#release}.
     *
     * @throws InvalidValueException without {@link Nodes#granted}, {@code mountAt} or {@link Builder#nodeShells}, or with
     *     {@code mountByHand} or {@code maxFailedNodes}
     */
    public OciSupply supply(Multiattach multiattach) {
        return new OciSupply(this, multiattach);
    }

    /**
     * Removes all of a share, whichever process made it. Finding nothing is no error, and is reported to the listener.
     *
     * @throws IncompleteReleaseException if something had to stay, such as a disk that is in use
     */
    public void release(Multiattach multiattach) {
        release(multiattach, UnreachableNodes.KEEP);
    }

    /** As {@link #release(Multiattach)}, with a choice for nodes that cannot be reached. */
    public void release(Multiattach multiattach, UnreachableNodes unreachable) {
        release(
                ShareId.of(multiattach),
                services -> ReleaseOperation.run(
                        services, multiattach, multiattach.nodes().source(), unreachable.detaches(), NodeWaits.NONE));
    }

    /** Calls {@link #release(Multiattach)} on a new thread. Cancelling the future interrupts that, and waits for its end. */
    public CompletableFuture<Void> releaseAsync(Multiattach multiattach) {
        return releaseAsync(() -> release(multiattach));
    }

    /** The live shares, oldest first. Name the compartments of their nodes and of their clones. */
    public List<Share> shares(Collection<String> compartmentIds) {
        return shares(compartmentIds, share -> true);
    }

    /** Finds the expired shares and asks their nodes whether they are in use. Changes nothing. */
    public SweepPlan planSweep(Collection<String> compartmentIds) {
        return new SweepPlan(this, compartmentIds);
    }

    /**
     * Releases the plan's removable shares that are still expired and unused, and returns them. Also terminates its removable loaders.
     *
     * @throws IncompleteReleaseException after all were tried, if something had to stay
     */
    public List<Share> sweep(SweepPlan plan) {
        return plan.sweep(this);
    }

    /**
     * Cancels the futures of applies, waits for those of releases, and closes the connections. Shares and datasets live on.
     * May be called twice.
     */
    @Override
    public void close() {
        applies.cancelAll();
        releases.awaitAll();
        if (closed.compareAndSet(false, true)) {
            Interrupts.deferDuring(services.cloud()::close);
        }
    }

    List<Share> shares(Collection<String> compartmentIds, Predicate<ShareId> filter) {
        return ShareFinder.find(services(), compartmentIds, filter).stream()
                .map(state -> new Share(this, state, prices))
                .toList();
    }

    /** Runs a release in its turn, also on an interrupted thread. */
    void release(ShareId share, Consumer<StorageServices> release) {
        Interrupts.deferDuring(() -> withLock("release", share, services -> {
            release.accept(services);
            return true;
        }));
    }

    <T> T withLock(String operation, ShareId share, Function<StorageServices, T> work) {
        StorageServices labelled = services().of(operation, event -> event.share(share.name()));
        return locks.withLock(labelled, share, () -> work.apply(labelled));
    }

    CompletableFuture<Void> releaseAsync(Runnable release) {
        return releases.start(() -> {
            release.run();
            return null;
        });
    }

    private DatasetOperations datasets(String operation, String dataset) {
        return new DatasetOperations(services().of(operation, event -> event.dataset(dataset)));
    }

    private CopyOperations copies(String operation, DatasetCopy copy) {
        return new CopyOperations(services().of(operation, event -> event.dataset(copy.name())), copy);
    }

    StorageServices services() {
        if (closed.get()) {
            throw new FanfleetException("This OciStorage is closed. Build another: it finds every share and dataset.");
        }
        return services;
    }

    /** Builds an {@link OciStorage}. Setters refuse bad values with {@link InvalidValueException}. Not thread-safe. */
    public static final class Builder {
        /** The SDK keeps 50 connections for each client. */
        private static final int MOST_PARALLELISM = 50;

        final StorageSettings settings = new StorageSettings();

        private Builder() {}

        /**
         * Sets the OCI configuration file. Defaults to {@code ~/.oci/config}, or where that is missing to what {@code
         * OCI_CLI_CONFIG_FILE} or {@code OCI_CONFIG_FILE} names.
         */
        public Builder configFile(Path file) {
            settings.signIn.configFile = requireNonNull(file, "configFile");
            return this;
        }

        /**
         * Sets the profile: an API key, a session, or an instance or resource principal. Defaults to {@code DEFAULT}, or
         * where that or the home file is missing to {@code OCI_CLI_PROFILE}.
         */
        public Builder profile(String profile) {
            Require.line("profile", profile);
            settings.signIn.profile = profile;
            return this;
        }

        /** Sets the passphrase for the profile's key, if that is encrypted. It is copied. Defaults to {@code pass_phrase}. */
        public Builder passphrase(char[] passphrase) {
            settings.signIn.passphrase =
                    requireNonNull(passphrase, "passphrase").clone();
            return this;
        }

        /** Uses any of the SDK's providers in place of a configuration file. It stays yours to close. */
        public Builder credentials(AbstractAuthenticationDetailsProvider provider) {
            settings.credentials = requireNonNull(provider, "credentials");
            return this;
        }

        /** Sets the region, such as {@code us-ashburn-1}. Defaults to that of the profile or credentials. */
        public Builder region(String region) {
            settings.signIn.region = StorageSettings.checkedRegion(region);
            return this;
        }

        /**
         * Sends requests through the proxy at {@code http://host:port}, which may have {@code user:password@} before the
         * host. A principal's requests for tokens do not use it. None by default.
         */
        public Builder proxy(URI proxy) {
            settings.signIn.proxy = ProxyAddress.parse(proxy);
            return this;
        }

        /** Sends all requests, but a principal's for tokens, to this address, such as a simulator's. Defaults to the region's. */
        public Builder endpoint(URI endpoint) {
            settings.signIn.endpoint = checked(endpoint);
            return this;
        }

        /** Sends the requests of a {@linkplain OciStorage#copy copy} to another region to this address. Defaults to that region's. */
        public Builder endpoint(String region, URI endpoint) {
            String address = checked(endpoint);
            settings.otherEndpoints.put(StorageSettings.checkedRegion(region), client -> client.endpoint(address));
            return this;
        }

        private static String checked(URI endpoint) {
            boolean web = "https".equals(endpoint.getScheme()) || "http".equals(endpoint.getScheme());
            Require.that(web && endpoint.getHost() != null, "endpoint", endpoint, "must be an http or https address");
            return endpoint.toString().replaceAll("/+$", "");
        }

        /** Caps the rate of requests; a 429 slows them further. Defaults to 20. {@code Integer.MAX_VALUE} lifts it. */
        public Builder requestsPerSecond(int rate) {
            Require.positive("requestsPerSecond", rate);
            settings.requestsPerSecond = rate;
            return this;
        }

        /** Sets how many requests, or nodes being mounted, may be under way at once: 1 to 50. Defaults to 32. */
        public Builder parallelism(int tasks) {
            Require.between("parallelism", tasks, 1, MOST_PARALLELISM);
            settings.parallelism = tasks;
            return this;
        }

        /** Limits each wait for the cloud, as for a clone's copy, which may take 30 minutes. Defaults to one hour. */
        public Builder waitLimit(Duration limit) {
            Require.positive("waitLimit", limit);
            settings.waitLimit = limit;
            return this;
        }

        /**
         * Limits how long one request is repeated after 429s, server errors or no answer. Defaults to ten minutes for
         * 429s, and two for the others.
         */
        public Builder retryLimit(Duration limit) {
            Require.positive("retryLimit", limit);
            settings.retryLimit = limit;
            settings.throttledRetryLimit = limit;
            return this;
        }

        /**
         * Sets how far OCI's listings are assumed to lag behind a change. Applying or releasing ends with a listing taken
         * at least this long after the call began, so that it sees what a process that just died had made. Defaults to
         * two seconds.
         */
        public Builder settleTime(Duration time) {
            Require.that(
                    !time.isNegative() && time.toHours() == 0,
                    "settleTime",
                    time,
                    "must be from zero to under an hour");
            settings.settleTime = time;
            return this;
        }

        /**
         * Appends compartments in which to look for attachments and clones, besides those of the dataset, the clones
         * and the nodes at hand. OCI lists an attachment only in its instance's compartment, so name any others whose
         * instances may read your datasets, or that holds a temporary loader.
         */
        public Builder addCompartments(String... compartmentIds) {
            Stream.of(compartmentIds)
                    .forEach(id -> settings.compartments.add(Ocid.require("compartments", "compartment", id)));
            return this;
        }

        /**
         * Says how to reach a node, for loading and mounting. The function is called from several threads, and each
         * shell that it returns is closed after use. Its user must be root or have {@code sudo} without a password. By
         * default nodes are not reached, and volumes can only be attached.
         */
        public Builder nodeShells(Function<Node, Shell> shells) {
            settings.nodeShells = requireNonNull(shells, "nodeShells");
            return this;
        }

        /** Sets the prices that plans and shares are costed at. Defaults to {@link Prices#list()}. */
        public Builder prices(Prices prices) {
            settings.prices = requireNonNull(prices, "prices");
            return this;
        }

        /** Sets the listener for progress and warnings. None by default. */
        public Builder listener(Listener listener) {
            settings.listener = requireNonNull(listener, "listener");
            return this;
        }

        /**
         * Reads the credentials. A principal fetches its first token, and a session is renewed from now until {@link
         * OciStorage#close}. No other request is sent.
         *
         * @throws InvalidValueException if a provider is given together with a file, profile or passphrase, or no region is known
         * @throws FanfleetException if the configuration file, its key or its token cannot be read, or the session has expired
         */
        public OciStorage build() {
            return new OciStorage(settings.prices, settings.connect());
        }
    }
}
