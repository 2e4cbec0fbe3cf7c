package dev.fanfleet.oci.storage.internal.share.observe;

import dev.fanfleet.core.internal.value.Require;
import dev.fanfleet.oci.storage.internal.cloud.OciClients;
import dev.fanfleet.oci.storage.internal.cloud.Ocid;
import java.util.List;
import java.util.function.Consumer;

/** Where the nodes of a share come from: a list of ids, or the one group that {@code ids} names. */
public record NodeSource(Kind kind, String compartmentId, List<String> ids) {
    public enum Kind {
        INSTANCES("instance"),
        POOL("instancepool"),
        CLUSTER_NETWORK("clusternetwork"),
        COMPUTE_CLUSTER("computecluster");

        private final String ocid;

        Kind(String ocid) {
            this.ocid = ocid;
        }
    }

    /** The ids of the nodes, each once. What is wrong with the description goes to {@code problems}. */
    public List<String> resolve(InstanceCache instances, OciClients cloud, Consumer<String> problems) {
        List<String> valid = ids.stream()
                .filter(id -> check("nodes", kind.ocid, id, problems))
                .toList();
        if (kind != Kind.INSTANCES
                && (!check("the nodes' compartment", "compartment", compartmentId, problems) || valid.isEmpty())) {
            return List.of();
        }
        List<String> members = switch (kind) {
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
