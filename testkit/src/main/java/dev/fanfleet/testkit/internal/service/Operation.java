package dev.fanfleet.testkit.internal.service;

import dev.fanfleet.testkit.internal.cloud.Cloud;
import dev.fanfleet.testkit.internal.cloud.GroupKind;
import dev.fanfleet.testkit.internal.cloud.Resource;
import dev.fanfleet.testkit.internal.wire.Call;
import dev.fanfleet.testkit.internal.wire.Json;
import dev.fanfleet.testkit.internal.wire.Response;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.stream.Collectors;

/** One operation of the REST API, under the name that Oracle's reference gives it. */
public record Operation(String name, String route, Handler handler) {
    /** How an operation is carried out. */
    public sealed interface Handler {}

    record Answers(BiFunction<Cloud, Call, Response> action) implements Handler {}

    /** An operation that makes a resource, and so honours retry tokens. */
    record Creates(BiFunction<Cloud, Json, Resource> action) implements Handler {}

    private static final List<Operation> ALL = List.of(
            creates("CreateVolume", "POST volumes", (cloud, body) -> cloud.volumes.create(body)),
            answers("GetVolume", "GET volumes/*", (cloud, call) -> cloud.volumes.get(call)),
            answers("ListVolumes", "GET volumes", (cloud, call) -> cloud.volumes.list(call)),
            answers("UpdateVolume", "PUT volumes/*", (cloud, call) -> cloud.volumes.update(call)),
            answers("DeleteVolume", "DELETE volumes/*", (cloud, call) -> cloud.volumes.delete(call)),
            // Terraform asks this of every volume. No simulated volume has a backup policy.
            answers(
                    "GetVolumeBackupPolicyAssetAssignment",
                    "GET volumeBackupPolicyAssignments",
                    (cloud, call) -> Response.ok("[]")),
            creates("AttachVolume", "POST volumeAttachments", (cloud, body) -> cloud.attachments.attach(body)),
            answers("GetVolumeAttachment", "GET volumeAttachments/*", (cloud, call) -> cloud.attachments.get(call)),
            answers("ListVolumeAttachments", "GET volumeAttachments", (cloud, call) -> cloud.attachments.list(call)),
            answers("DetachVolume", "DELETE volumeAttachments/*", (cloud, call) -> cloud.attachments.detach(call)),
            creates("LaunchInstance", "POST instances", (cloud, body) -> cloud.instances.launch(body)),
            answers("GetInstance", "GET instances/*", (cloud, call) -> cloud.instances.get(call)),
            answers("ListInstances", "GET instances", (cloud, call) -> cloud.instances.list(call)),
            answers("TerminateInstance", "DELETE instances/*", (cloud, call) -> cloud.instances.terminate(call)),
            answers(
                    "ListInstanceDevices",
                    "GET instances/*/devices",
                    (cloud, call) -> cloud.instances.listDevices(call)),
            answers(
                    "ListVnicAttachments",
                    "GET vnicAttachments",
                    (cloud, call) -> cloud.instances.listVnicAttachments(call)),
            answers("GetVnic", "GET vnics/*", (cloud, call) -> cloud.instances.getVnic(call)),
            group("GetInstancePool", "GET instancePools/*", GroupKind.INSTANCE_POOL),
            members("ListInstancePoolInstances", "GET instancePools/*/instances", GroupKind.INSTANCE_POOL),
            group("GetClusterNetwork", "GET clusterNetworks/*", GroupKind.CLUSTER_NETWORK),
            members("ListClusterNetworkInstances", "GET clusterNetworks/*/instances", GroupKind.CLUSTER_NETWORK),
            group("GetComputeCluster", "GET computeClusters/*", GroupKind.COMPUTE_CLUSTER));

    private static final Map<String, Operation> BY_ROUTE =
            ALL.stream().collect(Collectors.toUnmodifiableMap(Operation::route, operation -> operation));

    public static List<String> names() {
        return ALL.stream().map(Operation::name).toList();
    }

    static Optional<Operation> at(String route) {
        return Optional.ofNullable(BY_ROUTE.get(route));
    }

    boolean isList() {
        return name.startsWith("List");
    }

    private static Operation creates(String name, String route, BiFunction<Cloud, Json, Resource> action) {
        return new Operation(name, route, new Creates(action));
    }

    private static Operation answers(String name, String route, BiFunction<Cloud, Call, Response> action) {
        return new Operation(name, route, new Answers(action));
    }

    private static Operation group(String name, String route, GroupKind kind) {
        return answers(name, route, (cloud, call) -> cloud.groups.get(kind, call));
    }

    private static Operation members(String name, String route, GroupKind kind) {
        return answers(name, route, (cloud, call) -> cloud.groups.listMembers(kind, call));
    }
}
