package dev.fanfleet.oci.storage.internal.share.observe;

import dev.fanfleet.oci.storage.Multiattach;
import dev.fanfleet.oci.storage.ObstaclesException;
import dev.fanfleet.oci.storage.internal.cloud.AddressCache;
import dev.fanfleet.oci.storage.internal.cloud.Capacity;
import dev.fanfleet.oci.storage.internal.cloud.Instance;
import dev.fanfleet.oci.storage.internal.cloud.Volume;
import dev.fanfleet.oci.storage.internal.load.DatasetParts;
import dev.fanfleet.oci.storage.internal.load.DatasetTags;
import dev.fanfleet.oci.storage.internal.share.label.ShareId;
import dev.fanfleet.oci.storage.internal.work.StorageServices;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/** Reads all that one operation needs to know about a share. Not thread-safe. */
public record ShareObserver(
        StorageServices services,
        ShareId share,
        CloudStateCache cache,
        InstanceCache instances,
        AddressCache addresses) {
    public ShareObserver(StorageServices services, ShareId share) {
        this(
                services,
                share,
                new CloudStateCache(services),
                new InstanceCache(services.cloud()),
                new AddressCache(services.cloud()));
    }

    /** Looks up a description's dataset and nodes, and lists their compartments. */
    public WantedShare lookUp(Multiattach description, NodeSource nodes) {
        Volume first = services.cloud().volumes().get(share.datasetId());
        List<String> problems = new ArrayList<>();
        List<Volume> parts = new DatasetParts(services).of(first, problems::add);
        if (!problems.isEmpty()) {
            // A load that is still creating its parts has lost none.
            throw new ObstaclesException(
                    WantedShare.errorTitle(first, description),
                    DatasetTags.obstacle(first.id(), first.tags()).map(List::of).orElse(problems));
        }
        cache.watch(first.compartmentId());
        description.cloneCompartment().ifPresent(cache::watch);
        Map<String, String> hosts = nodes.byHostName() ? watchHosts(nodes) : Map.of();
        List<String> nodeIds =
                nodes.byHostName() ? hosts.values().stream().distinct().toList() : watchNodes(nodes, problems::add);
        parts.forEach(cache::put);
        cache.refresh();
        parts.forEach(this::confirmWriters);
        return new WantedShare(
                description,
                parts,
                new LinkedHashSet<>(nodeIds),
                hosts,
                instances.find(nodeIds).stream().collect(Collectors.toMap(Instance::id, node -> node)),
                services.prices(),
                Capacity.UNKNOWN,
                services.shells().isPresent(),
                problems);
    }

    /** A listing may still show the loader of a load that has just ended. */
    private void confirmWriters(Volume part) {
        cache.attachmentsOf(part.id()).stream()
                .filter(held -> !held.readOnly())
                .forEach(writer ->
                        services.cloud().attachments().find(writer.id()).ifPresent(cache::put));
    }

    /** Returns the id of each host's instance, and adds their compartment to those whose attachments are listed. */
    private Map<String, String> watchHosts(NodeSource nodes) {
        cache.watchAttachments(nodes.compartmentId());
        Map<String, String> ids = new LinkedHashMap<>();
        List<Instance> listed = services.cloud().instances().list(nodes.compartmentId());
        listed.forEach(instances::put);
        if (!nodes.ids().isEmpty()) {
            new HostNames(listed, addresses).find(nodes).forEach((host, node) -> ids.put(host, node.id()));
        }
        return ids;
    }

    /** Returns the ids of the nodes, and adds their compartments to those whose attachments are listed. */
    public List<String> watchNodes(NodeSource nodes, Consumer<String> problems) {
        List<String> ids = nodes.resolve(instances, services.cloud(), problems);
        instances.find(ids).forEach(node -> cache.watchAttachments(node.compartmentId()));
        return ids;
    }

    /** The share as of the latest listings and replies. Sends no request. */
    public ShareSnapshot snapshot() {
        return ShareSnapshot.of(share, cache.volumes(), cache.attachments());
    }
}
