package dev.fanfleet.oci.storage.internal.cloud;

import com.oracle.bmc.core.Compute;
import com.oracle.bmc.core.ComputeManagement;
import com.oracle.bmc.core.model.Device;
import com.oracle.bmc.core.model.InstanceSummary;
import com.oracle.bmc.core.requests.GetInstanceRequest;
import com.oracle.bmc.core.requests.LaunchInstanceRequest;
import com.oracle.bmc.core.requests.ListClusterNetworkInstancesRequest;
import com.oracle.bmc.core.requests.ListInstanceDevicesRequest;
import com.oracle.bmc.core.requests.ListInstancePoolInstancesRequest;
import com.oracle.bmc.core.requests.ListInstancesRequest;
import com.oracle.bmc.core.requests.TerminateInstanceRequest;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Requests about instances and their groups. */
public final class Instances {
    private static final String READ = "read instances";
    private static final String MANAGE = "manage instance-family";
    /** A VNIC is in its subnet's compartment, which need not be its instance's. */
    static final String IN_NETWORK = " in compartment <the subnet's compartment>";

    private final Requests requests;
    private final Compute compute;
    private final ComputeManagement management;

    Instances(Requests requests, Compute compute, ComputeManagement management) {
        this.requests = requests;
        this.compute = compute;
        this.management = management;
    }

    public Instance get(String id) {
        Ocid.require("instanceId", "instance", id);
        return SdkMapper.instance(requests.send(
                        RequestDescription.reading("read instance " + id, READ),
                        () -> compute.getInstance(
                                GetInstanceRequest.builder().instanceId(id).build()))
                .getInstance());
    }

    /** Empty on a 404, which does not prove that the instance is gone. */
    public Optional<Instance> find(String id) {
        return Requests.find(() -> get(id));
    }

    /** The instances of a compartment, TERMINATED ones included. */
    public List<Instance> list(String compartmentId) {
        return list(RequestDescription.reading("list the instances of " + compartmentId, READ), compartmentId, null);
    }

    /** As {@link #list}, but empty where no policy allows it. */
    public List<Instance> listIfAllowed(String compartmentId) {
        return Requests.find(() -> list(compartmentId)).orElse(List.of());
    }

    public List<Instance> ofComputeCluster(String compartmentId, String clusterId) {
        return list(
                RequestDescription.reading(members(clusterId), READ, "read compute-clusters"),
                compartmentId,
                clusterId);
    }

    public List<String> idsInPool(String compartmentId, String poolId) {
        return requests.list(RequestDescription.reading(members(poolId), "read instance-pools"), page -> {
            var answer = management.listInstancePoolInstances(ListInstancePoolInstancesRequest.builder()
                    .compartmentId(compartmentId)
                    .instancePoolId(poolId)
                    .limit(Requests.PAGE_SIZE)
                    .page(page)
                    .build());
            return new Requests.Page<>(presentIds(answer.getItems()), answer.getOpcNextPage());
        });
    }

    public List<String> idsInClusterNetwork(String compartmentId, String networkId) {
        return requests.list(
                RequestDescription.reading(members(networkId), "read cluster-networks", "read instance-pools"),
                page -> {
                    var answer = management.listClusterNetworkInstances(ListClusterNetworkInstancesRequest.builder()
                            .compartmentId(compartmentId)
                            .clusterNetworkId(networkId)
                            .limit(Requests.PAGE_SIZE)
                            .page(page)
                            .build());
                    return new Requests.Page<>(presentIds(answer.getItems()), answer.getOpcNextPage());
                });
    }

    /** The consistent device paths that are free. None means that the instance is full, or has no such paths. */
    public List<String> freeDevices(String instanceId) {
        return requests.list(RequestDescription.reading("list the device paths of " + instanceId, READ), page -> {
            var answer = compute.listInstanceDevices(ListInstanceDevicesRequest.builder()
                    .instanceId(instanceId)
                    .isAvailable(true)
                    .page(page)
                    .build());
            return new Requests.Page<>(answer.getItems().stream().map(Device::getName), answer.getOpcNextPage());
        });
    }

    /** Returns once the launch is accepted. */
    public Instance launch(NewInstance instance) {
        String token = requests.newToken();
        RequestDescription action = RequestDescription.changing(
                        "launch " + instance, MANAGE, "use virtual-network-family" + IN_NETWORK)
                .tagging(instance.definedTags());
        Supplier<Instance> launch = () -> SdkMapper.instance(requests.send(
                        action,
                        () -> compute.launchInstance(LaunchInstanceRequest.builder()
                                .launchInstanceDetails(SdkMapper.details(instance))
                                .opcRetryToken(token)
                                .build()))
                .getInstance());
        return requests.despiteConflicts(launch, Optional::empty);
    }

    /** Terminates an instance with its boot volume. One that is already terminating is no error. */
    public void terminate(Instance instance) {
        requests.remove(
                () -> requests.send(
                        RequestDescription.changing("terminate " + instance, MANAGE),
                        () -> compute.terminateInstance(TerminateInstanceRequest.builder()
                                .instanceId(instance.id())
                                .preserveBootVolume(false)
                                .build())),
                () -> current(instance).map(Instance::terminated).orElse(true));
    }

    /** The instance as it is now. Empty only if it is not found and its compartment, which can be listed, lacks it. */
    public Optional<Instance> current(Instance instance) {
        return find(instance.id())
                .or(() -> list(instance.compartmentId()).stream()
                        .filter(listed -> listed.id().equals(instance.id()))
                        .findAny());
    }

    private static String members(String groupId) {
        return "list the members of " + groupId;
    }

    private static Stream<String> presentIds(List<InstanceSummary> members) {
        return members.stream()
                .filter(member -> !String.valueOf(member.getState())
                        .toUpperCase(Locale.ROOT)
                        .startsWith("TERMINAT"))
                .map(InstanceSummary::getId);
    }

    private List<Instance> list(RequestDescription action, String compartmentId, @Nullable String clusterId) {
        return requests.list(action, page -> {
            var answer = compute.listInstances(ListInstancesRequest.builder()
                    .compartmentId(compartmentId)
                    .computeClusterId(clusterId)
                    .limit(Requests.PAGE_SIZE)
                    .page(page)
                    .build());
            return new Requests.Page<>(answer.getItems().stream().map(SdkMapper::instance), answer.getOpcNextPage());
        });
    }
}
