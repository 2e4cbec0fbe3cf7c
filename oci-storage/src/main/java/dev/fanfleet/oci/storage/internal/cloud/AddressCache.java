package dev.fanfleet.oci.storage.internal.cloud;

import dev.fanfleet.oci.storage.OciException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/**
 * Finds the addresses of instances: one by one for the first few, and then by listing their compartment and their subnet.
 * Each operation has its own, since an old address may lead to another host. Thread-safe.
 */
public final class AddressCache {
    private static final int WORTH_A_LISTING = 4;

    private final Networks networks;
    private final Map<String, Addresses> byInstance = new ConcurrentHashMap<>();
    private final Set<String> askedFor = new HashSet<>();
    private final Map<String, Map<String, List<Networks.Nic>>> nicsByCompartment = new HashMap<>();
    private final Map<String, Map<String, List<Networks.Ip>>> ipsBySubnet = new HashMap<>();
    private final Map<String, Optional<Networks.Subnet>> subnets = new HashMap<>();
    private final List<OciException> refusals = new ArrayList<>();

    public AddressCache(OciClients cloud) {
        this.networks = cloud.networks();
    }

    public Addresses of(Instance instance) {
        Addresses addresses = byInstance.get(instance.id());
        if (addresses == null) {
            addresses = lookUp(instance);
            byInstance.put(instance.id(), addresses);
        }
        return addresses;
    }

    /** The instance's private addresses and host name labels, short and fully qualified, as far as they can be listed. */
    public synchronized List<String> namesOf(Instance instance) {
        List<String> names = new ArrayList<>();
        for (Networks.Nic nic : nicsIn(instance.compartmentId()).getOrDefault(instance.id(), List.of())) {
            for (Networks.Ip ip : ipsOf(nic)) {
                names.add(ip.address());
                if (ip.label() != null) {
                    names.add(ip.label());
                    subnetOf(nic)
                            .map(Networks.Subnet::domain)
                            .ifPresent(domain -> names.add(ip.label() + "." + domain));
                }
            }
        }
        return names;
    }

    /** The errors of the listings that failed. */
    public synchronized List<OciException> refusals() {
        return List.copyOf(refusals);
    }

    private Addresses lookUp(Instance instance) {
        List<Networks.Nic> nics = listedNics(instance);
        if (nics.isEmpty()) {
            return networks.addresses(instance, networks.nicsOf(instance));
        }
        // No listing says which of several VNICs is the primary one.
        Optional<String> privateIp = nics.size() == 1 ? listedAddress(nics.get(0)) : Optional.empty();
        return privateIp.map(ip -> new Addresses(ip, null)).orElseGet(() -> networks.addresses(instance, nics));
    }

    private synchronized List<Networks.Nic> listedNics(Instance instance) {
        askedFor.add(instance.id());
        boolean listed = nicsByCompartment.containsKey(instance.compartmentId());
        return listed || askedFor.size() >= WORTH_A_LISTING
                ? nicsIn(instance.compartmentId()).getOrDefault(instance.id(), List.of())
                : List.of();
    }

    /** Only for a private subnet: public addresses cannot be listed, since a reserved one may lie in any compartment. */
    private synchronized Optional<String> listedAddress(Networks.Nic nic) {
        return subnetOf(nic)
                .filter(Networks.Subnet::isPrivate)
                .flatMap(subnet ->
                        ipsOf(nic).stream().filter(Networks.Ip::primary).findFirst())
                .map(Networks.Ip::address);
    }

    private Map<String, List<Networks.Nic>> nicsIn(String compartmentId) {
        return nicsByCompartment.computeIfAbsent(
                compartmentId,
                id -> attempt(() -> networks.nicsIn(id)).orElse(List.of()).stream()
                        .collect(Collectors.groupingBy(Networks.Nic::instanceId)));
    }

    private Optional<Networks.Subnet> subnetOf(Networks.Nic nic) {
        return Optional.ofNullable(nic.subnetId())
                .flatMap(subnet -> subnets.computeIfAbsent(subnet, id -> attempt(() -> networks.subnet(id))));
    }

    private List<Networks.Ip> ipsOf(Networks.Nic nic) {
        return Optional.ofNullable(nic.subnetId())
                .map(subnet -> ipsBySubnet.computeIfAbsent(
                        subnet, id -> attempt(() -> networks.privateIps(id)).orElse(Map.of())))
                .map(byNic -> byNic.get(nic.id()))
                .orElse(List.of());
    }

    /** No policy has to allow these listings. */
    private <T> Optional<T> attempt(Supplier<T> listing) {
        try {
            return Optional.of(listing.get());
        } catch (OciException e) {
            refusals.add(e);
            return Optional.empty();
        }
    }
}
