package dev.fanfleet.oci.storage.internal.cloud;

import com.oracle.bmc.core.Compute;
import com.oracle.bmc.core.VirtualNetwork;
import com.oracle.bmc.core.model.PrivateIp;
import com.oracle.bmc.core.model.Vnic;
import com.oracle.bmc.core.model.VnicAttachment;
import com.oracle.bmc.core.requests.GetSubnetRequest;
import com.oracle.bmc.core.requests.GetVnicRequest;
import com.oracle.bmc.core.requests.ListPrivateIpsRequest;
import com.oracle.bmc.core.requests.ListVnicAttachmentsRequest;
import dev.fanfleet.core.FanfleetException;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Requests about the network interfaces (VNICs) of instances, and their addresses. */
final class Networks {
    /** A VNIC that is attached. One on a VLAN has no subnet. */
    record Nic(String id, String instanceId, @Nullable String subnetId) {}

    /**
     * @param isPrivate whether no VNIC of it can have a public address
     * @param domain what follows a host name label in a fully qualified name, if the subnet has DNS
     */
    record Subnet(boolean isPrivate, @Nullable String domain) {}

    /** One of a VNIC's private addresses, with its host name label. */
    record Ip(String address, boolean primary, @Nullable String label) {}

    private final Requests requests;
    private final Compute compute;
    private final VirtualNetwork network;

    Networks(Requests requests, Compute compute, VirtualNetwork network) {
        this.requests = requests;
        this.compute = compute;
        this.network = network;
    }

    List<Nic> nicsOf(Instance instance) {
        return nics(findingAddressOf(instance), instance.compartmentId(), instance.id());
    }

    List<Nic> nicsIn(String compartmentId) {
        return nics(
                RequestDescription.reading("list the VNICs of " + compartmentId, "inspect vnic-attachments"),
                compartmentId,
                null);
    }

    /** The addresses of the primary one among an instance's VNICs, each of which takes a request. */
    Addresses addresses(Instance instance, List<Nic> nics) {
        for (Nic nic : nics) {
            Vnic vnic = requests.send(
                            findingAddressOf(instance),
                            () -> network.getVnic(
                                    GetVnicRequest.builder().vnicId(nic.id()).build()))
                    .getVnic();
            if (vnic.getPrivateIp() != null && (nics.size() == 1 || Boolean.TRUE.equals(vnic.getIsPrimary()))) {
                return new Addresses(vnic.getPrivateIp(), vnic.getPublicIp());
            }
        }
        throw new FanfleetException(instance + " has no primary network interface with a private IP address.");
    }

    Subnet subnet(String subnetId) {
        var subnet = requests.send(
                        RequestDescription.reading("read subnet " + subnetId, "inspect subnets"),
                        () -> network.getSubnet(
                                GetSubnetRequest.builder().subnetId(subnetId).build()))
                .getSubnet();
        return new Subnet(Boolean.TRUE.equals(subnet.getProhibitPublicIpOnVnic()), subnet.getSubnetDomainName());
    }

    /** The private addresses of each VNIC in the subnet, by the VNIC's id. */
    Map<String, List<Ip>> privateIps(String subnetId) {
        RequestDescription action =
                RequestDescription.reading("list the addresses of " + subnetId, "inspect private-ips");
        List<PrivateIp> all = requests.list(action, page -> {
            var answer = network.listPrivateIps(ListPrivateIpsRequest.builder()
                    .subnetId(subnetId)
                    .limit(Requests.PAGE_SIZE)
                    .page(page)
                    .build());
            return new Requests.Page<>(answer.getItems().stream(), answer.getOpcNextPage());
        });
        return all.stream()
                .filter(ip -> ip.getVnicId() != null && ip.getIpAddress() != null)
                .collect(Collectors.groupingBy(
                        PrivateIp::getVnicId,
                        Collectors.mapping(
                                ip -> new Ip(
                                        ip.getIpAddress(),
                                        Boolean.TRUE.equals(ip.getIsPrimary()),
                                        ip.getHostnameLabel()),
                                Collectors.toList())));
    }

    private List<Nic> nics(RequestDescription action, String compartmentId, @Nullable String instanceId) {
        List<Nic> listed = requests.list(action, page -> {
            var answer = compute.listVnicAttachments(ListVnicAttachmentsRequest.builder()
                    .compartmentId(compartmentId)
                    .instanceId(instanceId)
                    .limit(Requests.PAGE_SIZE)
                    .page(page)
                    .build());
            Stream<Nic> nics = answer.getItems().stream()
                    .filter(link -> link.getLifecycleState() == VnicAttachment.LifecycleState.Attached)
                    .filter(link -> link.getVnicId() != null)
                    .map(link -> new Nic(link.getVnicId(), link.getInstanceId(), link.getSubnetId()));
            return new Requests.Page<>(nics, answer.getOpcNextPage());
        });
        return listed.stream().distinct().toList();
    }

    private static RequestDescription findingAddressOf(Instance instance) {
        return RequestDescription.reading(
                "find the address of " + instance, "inspect vnic-attachments", "inspect vnics" + Instances.IN_NETWORK);
    }
}
