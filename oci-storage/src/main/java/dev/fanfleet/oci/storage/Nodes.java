package dev.fanfleet.oci.storage;

import dev.fanfleet.core.internal.text.MessageText;
import dev.fanfleet.oci.storage.internal.share.observe.NodeSource;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The instances of a share. They are looked up, and their ids checked, each time it is planned. Immutable. */
public final class Nodes {
    private final NodeSource source;

    private Nodes(NodeSource.Kind kind, String compartmentId, Collection<String> ids) {
        this.source = new NodeSource(kind, compartmentId, List.copyOf(new LinkedHashSet<>(ids)));
    }

    /** Instances by OCID, in any compartments. One that is named twice counts once. */
    public static Nodes instances(Collection<String> instanceIds) {
        return new Nodes(NodeSource.Kind.INSTANCES, "", instanceIds);
    }

    /** The members of an instance pool in this compartment. */
    public static Nodes instancePool(String compartmentId, String poolId) {
        return new Nodes(NodeSource.Kind.POOL, compartmentId, List.of(poolId));
    }

    /** The members of a cluster network in this compartment. */
    public static Nodes clusterNetwork(String compartmentId, String networkId) {
        return new Nodes(NodeSource.Kind.CLUSTER_NETWORK, compartmentId, List.of(networkId));
    }

    /** The instances of this compartment that are in a compute cluster. */
    public static Nodes computeCluster(String compartmentId, String clusterId) {
        return new Nodes(NodeSource.Kind.COMPUTE_CLUSTER, compartmentId, List.of(clusterId));
    }

    NodeSource source() {
        return source;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Nodes nodes && nodes.source.equals(source);
    }

    @Override
    public int hashCode() {
        return source.hashCode();
    }

    /** The number of instances, or the id of their group. */
    @Override
    public String toString() {
        return source.kind() == NodeSource.Kind.INSTANCES
                ? MessageText.count(source.ids().size(), "instance")
                : source.ids().get(0);
    }
}
