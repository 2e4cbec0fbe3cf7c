package dev.fanfleet.testkit.internal.cloud;

/** The ways in which instances are grouped. */
public enum GroupKind {
    INSTANCE_POOL("instancepool", "RUNNING"),
    CLUSTER_NETWORK("clusternetwork", "RUNNING"),
    COMPUTE_CLUSTER("computecluster", "ACTIVE");

    final String idType;
    final String state;

    GroupKind(String idType, String state) {
        this.idType = idType;
        this.state = state;
    }
}
