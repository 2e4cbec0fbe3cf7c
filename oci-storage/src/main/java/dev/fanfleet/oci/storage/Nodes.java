package dev.fanfleet.oci.storage;

import static java.util.Objects.requireNonNull;

import dev.fanfleet.core.InvalidValueException;
import dev.fanfleet.core.internal.text.MessageText;
import dev.fanfleet.core.internal.value.Require;
import dev.fanfleet.oci.storage.internal.cloud.Ocid;
import dev.fanfleet.oci.storage.internal.share.observe.NodeSource;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The instances of a share. They are looked up, and their ids checked, each time it is planned. Immutable. */
public final class Nodes {
    private final NodeSource source;

    /** The factory that made the nodes. Later releases may add kinds. */
    public enum Kind {
        /** From {@link Nodes#instances}. */
        INSTANCES,
        /** From {@link Nodes#instancePool}. */
        INSTANCE_POOL,
        /** From {@link Nodes#clusterNetwork}. */
        CLUSTER_NETWORK,
        /** From {@link Nodes#computeCluster}. */
        COMPUTE_CLUSTER,
        /** From {@link Nodes#named}. */
        NAMED,
        /** From {@link Nodes#granted}. */
        GRANTED
    }

    private Nodes(NodeSource.Kind kind, String compartmentId, Collection<String> ids) {
        this(new NodeSource(kind, compartmentId, List.copyOf(new LinkedHashSet<>(ids)), Optional.empty()));
    }

    private Nodes(NodeSource source) {
        this.source = source;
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

    /**
     * Instances of this compartment by a scheduler's names for them. Each name is a display name, a host name label (short or
     * fully qualified) or a private address, in any case. Planning throws {@link InvalidValueException} for one that
     * matches no instance, or two. The share's mount lists the hosts by these names.
     */
    public static Nodes named(String compartmentId, Collection<String> hosts) {
        Require.that(!hosts.isEmpty(), "hosts", hosts, "must name a host");
        return new Nodes(granted(compartmentId).source.named(List.copyOf(hosts)));
    }

    /** Whichever instances of this compartment a scheduler grants, found as by {@link #named}. Only for {@link OciStorage#supply}. */
    public static Nodes granted(String compartmentId) {
        return new Nodes(
                NodeSource.Kind.GRANTED, Ocid.require("compartmentId", "compartment", compartmentId), List.of());
    }

    /**
     * These named or granted nodes, for hosts that OCI knows by other names.
     *
     * @param mapping gives a host's instance OCID, or any name that {@link #named} takes, or null to keep the host's own
     */
    public Nodes mappedBy(Function<String, @Nullable String> mapping) {
        Require.that(source.byHostName(), "nodes", this, "must be Nodes.named or Nodes.granted to take mappedBy");
        return new Nodes(new NodeSource(
                source.kind(), source.compartmentId(), source.ids(), Optional.of(requireNonNull(mapping, "mapping"))));
    }

    /** The factory that made these nodes. */
    public Kind kind() {
        return source.kind() == NodeSource.Kind.POOL
                ? Kind.INSTANCE_POOL
                : Kind.valueOf(source.kind().name());
    }

    /** The OCID of the compartment, unless the instances are given by their own. */
    public Optional<String> compartmentId() {
        return Optional.of(source.compartmentId()).filter(any -> kind() != Kind.INSTANCES);
    }

    /** The OCIDs of the instances, the OCID of their group, or the names of the hosts. Empty for granted nodes. */
    public List<String> ids() {
        return source.ids();
    }

    /** What {@link #mappedBy} was given. */
    public Optional<Function<String, @Nullable String>> mapping() {
        return source.mapping();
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

    /** The number of instances or hosts, or the id of their group. */
    @Override
    public String toString() {
        return switch (source.kind()) {
            case INSTANCES -> MessageText.count(source.ids().size(), "instance");
            case NAMED -> MessageText.count(source.ids().size(), "host");
            case GRANTED -> "the hosts granted in " + source.compartmentId();
            default -> source.ids().get(0);
        };
    }
}
