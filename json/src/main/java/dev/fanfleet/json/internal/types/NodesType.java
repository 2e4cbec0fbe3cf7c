package dev.fanfleet.json.internal.types;

import static dev.fanfleet.json.internal.read.Scalars.FLAG;
import static dev.fanfleet.json.internal.read.Scalars.TEXT;

import dev.fanfleet.core.InvalidValueException;
import dev.fanfleet.core.internal.value.Require;
import dev.fanfleet.json.internal.read.Containers;
import dev.fanfleet.json.internal.read.Description;
import dev.fanfleet.launch.HostList;
import dev.fanfleet.oci.storage.Nodes;
import java.util.List;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.BiFunction;
import java.util.function.Supplier;

/** {@link Nodes} as one field that is named after its factory, beside the compartment where that takes one. */
final class NodesType {
    static final Description<Nodes, Parts> NODES = new Description<>(Nodes.class, required -> new Parts(), Parts::build)
            .field("compartment", TEXT, Nodes::compartmentId, (parts, id) -> parts.compartment = Optional.of(id))
            .field("instances", Containers.listOf(TEXT), nodes -> ids(nodes, Nodes.Kind.INSTANCES), Parts::instances)
            .field("instancePool", TEXT, nodes -> id(nodes, Nodes.Kind.INSTANCE_POOL), within(Nodes::instancePool))
            .field(
                    "clusterNetwork",
                    TEXT,
                    nodes -> id(nodes, Nodes.Kind.CLUSTER_NETWORK),
                    within(Nodes::clusterNetwork))
            .field(
                    "computeCluster",
                    TEXT,
                    nodes -> id(nodes, Nodes.Kind.COMPUTE_CLUSTER),
                    within(Nodes::computeCluster))
            .field(
                    "named",
                    Containers.listOf(TEXT.map(HostList::expand)),
                    nodes -> ids(nodes, Nodes.Kind.NAMED),
                    within(NodesType::named))
            .field(
                    "granted",
                    FLAG,
                    nodes -> ids(nodes, Nodes.Kind.GRANTED).map(any -> true),
                    within(NodesType::granted))
            .oneOf("instances", "instancePool", "clusterNetwork", "computeCluster", "named", "granted");

    /** Nodes have no builder. The compartment may come after the field that needs it. */
    static final class Parts {
        private Optional<String> compartment = Optional.empty();
        private Optional<Supplier<Nodes>> factory = Optional.empty();

        private void instances(List<String> ids) {
            factory = Optional.of(() -> {
                compartment.ifPresent(id -> {
                    throw Require.refusal("compartment", id, "must be left out beside instances, which may be in any");
                });
                return Nodes.instances(ids);
            });
        }

        private Nodes build() {
            return factory.orElseThrow().get();
        }
    }

    private NodesType() {}

    static void addTo(Types types) {
        types.single(Nodes.class, NODES, nodes -> {
            Require.that(
                    nodes.mapping().isEmpty(), "nodes", nodes, "must not use mappedBy, which is code, to be written");
            return NODES.valuesOf(nodes);
        });
    }

    private static <V> BiConsumer<Parts, V> within(BiFunction<String, V, Nodes> factory) {
        return (parts, value) -> parts.factory = Optional.of(() -> factory.apply(
                parts.compartment.orElseThrow(() -> new InvalidValueException("must have compartment")), value));
    }

    private static Nodes named(String compartment, List<List<String>> hostLists) {
        return Nodes.named(compartment, hostLists.stream().flatMap(List::stream).toList());
    }

    private static Nodes granted(String compartment, boolean granted) {
        Require.that(granted, "granted", false, "must be true or left out");
        return Nodes.granted(compartment);
    }

    private static Optional<List<String>> ids(Nodes nodes, Nodes.Kind kind) {
        return Optional.of(nodes.ids()).filter(any -> nodes.kind() == kind);
    }

    private static Optional<String> id(Nodes nodes, Nodes.Kind kind) {
        return ids(nodes, kind).map(ids -> ids.get(0));
    }
}
