package dev.fanfleet.testkit.internal.service;

import dev.fanfleet.core.internal.value.Require;
import dev.fanfleet.testkit.internal.cloud.CloudModel;
import dev.fanfleet.testkit.internal.cloud.GroupKind;
import dev.fanfleet.testkit.internal.cloud.ResourceModel;
import dev.fanfleet.testkit.internal.wire.JsonObject;
import dev.fanfleet.testkit.internal.wire.ParsedRequest;
import dev.fanfleet.testkit.internal.wire.Response;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;

/** One operation of the REST API, under the name that Oracle's reference gives it. */
public record ApiOperation(String name, String route, BiFunction<CloudModel, ParsedRequest, Response> action) {
    private static final List<ApiOperation> ALL = List.of(
            creates("CreateVolume", "POST volumes", (cloud, body) -> cloud.volumes.create(body)),
            answers("GetVolume", "GET volumes/*", (cloud, call) -> cloud.volumes.get(call)),
            answers("ListVolumes", "GET volumes", (cloud, call) -> cloud.volumes.list(call)),
            answers("UpdateVolume", "PUT volumes/*", (cloud, call) -> cloud.volumes.update(call)),
            answers("DeleteVolume", "DELETE volumes/*", (cloud, call) -> cloud.volumes.delete(call)),
            creates("CreateVolumeBackup", "POST volumeBackups", (cloud, body) -> cloud.backups.create(body)),
            answers("GetVolumeBackup", "GET volumeBackups/*", (cloud, call) -> cloud.backups.get(call)),
            answers("ListVolumeBackups", "GET volumeBackups", (cloud, call) -> cloud.backups.list(call)),
            answers("DeleteVolumeBackup", "DELETE volumeBackups/*", (cloud, call) -> cloud.backups.delete(call)),
            answers(
                    "CopyVolumeBackup",
                    "POST volumeBackups/*/actions/copy",
                    (cloud, call) -> cloud.retryTokens
                            .once("CopyVolumeBackup", call, () -> cloud.backups.copy(call))
                            .toResponse()),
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
                    (cloud, call) -> cloud.network.listVnicAttachments(call)),
            answers("GetVnic", "GET vnics/*", (cloud, call) -> cloud.network.getVnic(call)),
            answers("GetSubnet", "GET subnets/*", (cloud, call) -> cloud.network.getSubnet(call)),
            answers("ListPrivateIps", "GET privateIps", (cloud, call) -> cloud.network.listPrivateIps(call)),
            answers(
                    "GetResourceAvailability",
                    "GET limits/*/resourceAvailability",
                    (cloud, call) -> cloud.volumes.capacity.availability(call)),
            group("GetInstancePool", "GET instancePools/*", GroupKind.INSTANCE_POOL),
            members("ListInstancePoolInstances", "GET instancePools/*/instances", GroupKind.INSTANCE_POOL),
            group("GetClusterNetwork", "GET clusterNetworks/*", GroupKind.CLUSTER_NETWORK),
            members("ListClusterNetworkInstances", "GET clusterNetworks/*/instances", GroupKind.CLUSTER_NETWORK),
            group("GetComputeCluster", "GET computeClusters/*", GroupKind.COMPUTE_CLUSTER));

    public static void requireKnown(String name) {
        List<String> names = ALL.stream().map(ApiOperation::name).toList();
        Require.that(names.contains(name), "operation", name, "must be one of " + names);
    }

    static Optional<ApiOperation> at(String route) {
        return ALL.stream().filter(operation -> operation.route.equals(route)).findFirst();
    }

    boolean isList() {
        return name.startsWith("List");
    }

    /** An operation that creates a resource, and therefore honours retry tokens. */
    private static ApiOperation creates(
            String name, String route, BiFunction<CloudModel, JsonObject, ResourceModel> create) {
        return new ApiOperation(
                name,
                route,
                (cloud, call) -> cloud.retryTokens
                        .once(name, call, () -> create.apply(cloud, call.body()))
                        .toResponse());
    }

    private static ApiOperation answers(
            String name, String route, BiFunction<CloudModel, ParsedRequest, Response> action) {
        return new ApiOperation(name, route, action);
    }

    private static ApiOperation group(String name, String route, GroupKind kind) {
        return answers(name, route, (cloud, call) -> cloud.groups.get(kind, call));
    }

    private static ApiOperation members(String name, String route, GroupKind kind) {
        return answers(name, route, (cloud, call) -> cloud.groups.listMembers(kind, call));
    }
}
