package dev.fanfleet.oci.storage;

import dev.fanfleet.core.DatasetSupply;
import dev.fanfleet.core.Mount;
import dev.fanfleet.core.internal.text.MessageText;
import dev.fanfleet.core.internal.value.Require;
import dev.fanfleet.oci.storage.internal.cloud.Volume;
import dev.fanfleet.oci.storage.internal.host.MountPoint;
import dev.fanfleet.oci.storage.internal.share.FormerHosts;
import dev.fanfleet.oci.storage.internal.share.PrepareOperation;
import dev.fanfleet.oci.storage.internal.share.ReleaseOperation;
import dev.fanfleet.oci.storage.internal.share.ServeOperation;
import dev.fanfleet.oci.storage.internal.share.SupplyExpiry;
import dev.fanfleet.oci.storage.internal.share.execute.NodeWaits;
import dev.fanfleet.oci.storage.internal.share.label.ShareId;
import dev.fanfleet.oci.storage.internal.share.observe.NodeSource;
import dev.fanfleet.oci.storage.internal.share.observe.WantedShare;
import dev.fanfleet.oci.storage.internal.work.StorageServices;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.function.Consumer;

/** A share that follows a job from host to host. {@link OciStorage#supply} makes one. Thread-safe. */
public final class OciSupply implements DatasetSupply {
    private static final Duration DEFAULT_EXPIRY = Duration.ofHours(4);
    private static final int MOST_NODES = 100_000;

    private final OciStorage oci;
    private final Multiattach given;
    private final Multiattach description;
    private final NodeSource granted;
    private final SupplyExpiry expiry;

    OciSupply(OciStorage oci, Multiattach given) {
        this.oci = oci;
        this.given = given;
        this.granted = given.nodes().source();
        Require.that(
                granted.kind() == NodeSource.Kind.GRANTED,
                "nodes",
                given.nodes(),
                "must be Nodes.granted for a supply");
        Require.that(given.mountAt().isPresent(), "mountAt", "unset", "must be set for a supply");
        Require.that(
                !given.mountByHand(), "mountByHand", true, "must be off for a supply, which mounts as a job starts");
        Require.that(
                given.maxFailedNodes() == 0,
                "maxFailedNodes",
                given.maxFailedNodes(),
                "must be 0 for a supply, since a job needs the dataset on all of its hosts");
        Require.that(
                oci.services().shells().isPresent(), "nodeShells", "unset", "must be set on OciStorage for a supply");
        this.description = given.toBuilder()
                .attachSource(false)
                .waitForHydration(true)
                .allowShrink(true)
                .expireAfter(given.expireAfter().orElse(DEFAULT_EXPIRY))
                .build();
        this.expiry = new SupplyExpiry(description);
    }

    /** The description that it was made from. */
    public Multiattach multiattach() {
        return given;
    }

    @Override
    public Mount mount() {
        Dataset dataset = description.dataset();
        Volume volume = oci.services().cloud().volumes().get(dataset.id());
        return WantedShare.mountPoint(path(), volume, dataset.name()).toMount(List.of());
    }

    @Override
    public void prepare(int nodes) {
        Require.between("nodes", nodes, 1, MOST_NODES);
        inTurn("prepare", services -> PrepareOperation.run(services, description, granted, expiry, nodes));
    }

    @Override
    public void serve(List<String> hosts) {
        NodeSource named = granted.named(hosts);
        inTurn("serve", services -> {
            if (hosts.isEmpty()) {
                FormerHosts.detachAll(services, description, granted);
            } else {
                ServeOperation.run(services, description, named);
            }
        });
    }

    @Override
    public void release() {
        inTurn(
                "release",
                services -> ReleaseOperation.run(
                        services, description, granted, true, NodeWaits.betweenJobs(services.waitLimit())));
    }

    @Override
    public void renew() {
        expiry.renewIfDue(oci.services().of("renew", event -> event.share(description.name())));
    }

    /** The share and its options. Runners store this, so its words stay the same from one release to the next. */
    @Override
    public String describe() {
        Multiattach share = description;
        List<String> options = new ArrayList<>();
        BiConsumer<String, Object> value =
                (name, given) -> options.add(name + " " + MessageText.visible(given.toString()));
        BiConsumer<String, Boolean> flag = (name, set) -> options.addAll(set ? List.of(name) : List.of());
        flag.accept("mappedBy", granted.mapping().isPresent());
        share.readersPerVolume().ifPresent(count -> value.accept("readersPerVolume", count));
        share.minThroughputPerNode().ifPresent(rate -> value.accept("minThroughputPerNode", rate));
        flag.accept("tuneClones", share.tuneClones());
        share.cloneVpusPerGb().ifPresent(vpus -> value.accept("cloneVpusPerGb", vpus));
        share.cloneSize().ifPresent(size -> value.accept("cloneSize", size));
        share.cloneCompartment().ifPresent(id -> value.accept("cloneCompartment", id));
        share.device().ifPresent(path -> value.accept("device", path));
        flag.accept("iscsiOnVms", share.iscsiOnVms());
        flag.accept("chap", share.chap());
        flag.accept("agentLogin", share.agentLogin());
        flag.accept("requireEncryptionInTransit", share.requireEncryptionInTransit());
        flag.accept("unreachableNodes DETACH", share.unreachableNodes().detaches());
        value.accept("expireAfter", MessageText.duration(share.expireAfter().orElseThrow()));
        new TreeMap<>(share.cloneTags()).forEach((key, text) -> value.accept("cloneTag", key + "=" + text));
        new TreeMap<>(share.cloneDefinedTags())
                .forEach((key, text) -> value.accept("cloneDefinedTag", key + "=" + text));
        return MessageText.visible(share.dataset().name()) + " at " + path() + ", as the share " + share.name() + " of "
                + share.dataset().id() + " on " + share.nodes() + " (" + String.join(", ", options) + ")";
    }

    @Override
    public String toString() {
        return describe();
    }

    private String path() {
        return MountPoint.checkedPath("mountAt", description.mountAt().orElseThrow());
    }

    private void inTurn(String operation, Consumer<StorageServices> work) {
        oci.withLock(operation, ShareId.of(description), services -> {
            work.accept(services);
            return true;
        });
    }
}
