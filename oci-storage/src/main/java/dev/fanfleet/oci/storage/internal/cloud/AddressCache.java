package dev.fanfleet.oci.storage.internal.cloud;

import dev.fanfleet.oci.storage.OciException;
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
    private final Map<String, Map<String, String>> privateIpsBySubnet = new HashMap<>();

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
        if (askedFor.size() < WORTH_A_LISTING) {
            return List.of();
        }
        return nicsByCompartment
                .computeIfAbsent(
                        instance.compartmentId(),
                        id -> orNothing(() ->
                                networks.nicsIn(id).stream().collect(Collectors.groupingBy(Networks.Nic::instanceId))))
                .getOrDefault(instance.id(), List.of());
    }

    /** Only for a private subnet: public addresses cannot be listed, since a reserved one may lie in any compartment. */
    private synchronized Optional<String> listedAddress(Networks.Nic nic) {
        return Optional.ofNullable(nic.subnetId())
                .map(subnet -> privateIpsBySubnet.computeIfAbsent(
                        subnet, id -> orNothing(() -> networks.isPrivate(id) ? networks.privateIps(id) : Map.of())))
                .map(byNic -> byNic.get(nic.id()));
    }

    /** A listing only saves requests, and no policy has to allow it. */
    private static <T> Map<String, T> orNothing(Supplier<Map<String, T>> listing) {
        try {
            return listing.get();
        } catch (OciException e) {
            return Map.of();
        }
    }
}
