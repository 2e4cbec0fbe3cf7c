package dev.fanfleet.oci.storage.internal.share.observe;

import dev.fanfleet.core.internal.text.Invisible;
import dev.fanfleet.core.internal.value.Require;
import dev.fanfleet.oci.storage.internal.cloud.OciClients;
import dev.fanfleet.oci.storage.internal.cloud.Ocid;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Where the nodes of a share come from: a list of ids, the one group that {@code ids} names, or a list of hosts.
 *
 * @param mapping gives another name for a host, or null
 */
public record NodeSource(
        Kind kind, String compartmentId, List<String> ids, Optional<Function<String, @Nullable String>> mapping) {
    public enum Kind {
        INSTANCES("instance"),
        POOL("instancepool"),
        CLUSTER_NETWORK("clusternetwork"),
        COMPUTE_CLUSTER("computecluster"),
        NAMED(""),
        /** Hosts that are not known yet. */
        GRANTED("");

        private final String ocid;

        Kind(String ocid) {
            this.ocid = ocid;
        }
    }

    public boolean byHostName() {
        return kind == Kind.NAMED || kind == Kind.GRANTED;
    }

    /** These hosts, looked up in the same way. */
    public NodeSource named(List<String> hosts) {
        List<String> names = hosts.stream().map(Invisible::strip).distinct().toList();
        names.forEach(host -> Require.line("hosts", host));
        return new NodeSource(Kind.NAMED, compartmentId, names, mapping);
    }

    /** The ids of the nodes, each once, unless they go by host name. What is wrong with the description goes to {@code problems}. */
    public List<String> resolve(InstanceCache instances, OciClients cloud, Consumer<String> problems) {
        List<String> valid = ids.stream()
                .filter(id -> check("nodes", kind.ocid, id, problems))
                .toList();
        if (kind != Kind.INSTANCES
                && (!check("the nodes' compartment", "compartment", compartmentId, problems) || valid.isEmpty())) {
            return List.of();
        }
        List<String> members = switch (kind) {
            case NAMED, GRANTED -> throw new IllegalStateException("HostNames finds these");
            case INSTANCES -> valid;
            case POOL -> cloud.instances().idsInPool(compartmentId, ids.get(0));
            case CLUSTER_NETWORK -> cloud.instances().idsInClusterNetwork(compartmentId, ids.get(0));
            case COMPUTE_CLUSTER ->
                cloud.instances().ofComputeCluster(compartmentId, ids.get(0)).stream()
                        .filter(instance -> !instance.terminated())
                        .map(instances::put)
                        .toList();
        };
        if (members.isEmpty() && valid.size() == ids.size()) {
            problems.accept("There are no nodes" + (ids.isEmpty() ? "" : " in " + ids.get(0))
                    + ". A share needs at least one.");
        }
        return members.stream().distinct().toList();
    }

    private static boolean check(String field, String kind, String id, Consumer<String> problems) {
        boolean valid = Ocid.is(kind, id);
        if (!valid) {
            problems.accept(Require.refusal(field, id, Ocid.rule(kind)).getMessage() + ".");
        }
        return valid;
    }
}
