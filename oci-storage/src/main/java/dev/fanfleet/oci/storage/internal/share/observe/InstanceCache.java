package dev.fanfleet.oci.storage.internal.share.observe;

import dev.fanfleet.oci.storage.OciException;
import dev.fanfleet.oci.storage.internal.cloud.Instance;
import dev.fanfleet.oci.storage.internal.cloud.Instances;
import dev.fanfleet.oci.storage.internal.cloud.OciClients;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Looks instances up, each once, and by listing their compartment where that takes fewer requests. Not thread-safe. */
public final class InstanceCache {
    private static final int WORTH_A_LISTING = 4;

    private final Instances instances;
    private final Map<String, Optional<Instance>> known = new HashMap<>();
    private final Set<String> listed = new HashSet<>();

    public InstanceCache(OciClients cloud) {
        this.instances = cloud.instances();
    }

    /** The instances that can be found, in the order given. */
    public List<Instance> find(List<String> ids) {
        List<String> unknown = ids.stream().filter(id -> !known.containsKey(id)).toList();
        if (unknown.size() >= WORTH_A_LISTING) {
            for (String id : unknown) {
                if (!known.containsKey(id)) {
                    find(id).map(Instance::compartmentId).filter(listed::add).ifPresent(this::list);
                }
            }
        }
        return ids.stream().flatMap(id -> find(id).stream()).toList();
    }

    public Optional<Instance> find(String id) {
        return known.computeIfAbsent(id, instances::find);
    }

    String put(Instance instance) {
        known.putIfAbsent(instance.id(), Optional.of(instance));
        return instance.id();
    }

    /** The name and id, or the id alone if the instance was not looked up. */
    public String describe(String id) {
        return known.getOrDefault(id, Optional.empty()).map(Instance::toString).orElse(id);
    }

    public static String notFound(String id) {
        return id
                + " is not found. Check the id and the region, and that a policy grants \"read instances\" in its compartment.";
    }

    private void list(String compartmentId) {
        try {
            instances.list(compartmentId).forEach(this::put);
        } catch (OciException e) {
            // A policy may allow reading these instances and not listing all; then they are read one by one.
            if (e.status() != 403 && e.status() != 404) {
                throw e;
            }
        }
    }
}
