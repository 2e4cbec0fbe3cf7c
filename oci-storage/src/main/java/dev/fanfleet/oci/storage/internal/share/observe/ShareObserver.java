package dev.fanfleet.oci.storage.internal.share.observe;

import dev.fanfleet.core.InvalidValueException;
import dev.fanfleet.oci.storage.Multiattach;
import dev.fanfleet.oci.storage.internal.cloud.Instance;
import dev.fanfleet.oci.storage.internal.cloud.Volume;
import dev.fanfleet.oci.storage.internal.plan.VolumeLimits;
import dev.fanfleet.oci.storage.internal.share.label.ShareId;
import dev.fanfleet.oci.storage.internal.work.StorageServices;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/** Reads all that one operation needs to know about a share. Not thread-safe. */
public record ShareObserver(StorageServices services, ShareId share, CloudStateCache cache, InstanceCache instances) {
    public ShareObserver(StorageServices services, ShareId share) {
        this(services, share, new CloudStateCache(services), new InstanceCache(services.cloud()));
    }

    /** Looks up a description's dataset and nodes, and lists their compartments. */
    public WantedShare lookUp(Multiattach description, NodeSource nodes) {
        Volume dataset = services.cloud().volumes().get(share.datasetId());
        cache.watch(dataset.compartmentId());
        description.cloneCompartment().ifPresent(cache::watch);
        List<String> problems = new ArrayList<>();
        List<String> nodeIds = watchNodes(nodes, problems::add);
        cache.put(dataset);
        cache.refresh();

        int readerLimit = VolumeLimits.DEFAULT_READERS;
        try {
            readerLimit = VolumeLimits.of(dataset)
                    .readers(description.readersPerVolume(), description.minThroughputPerNode());
        } catch (InvalidValueException e) {
            problems.add(e.getMessage() + ".");
        }
        return new WantedShare(
                description,
                dataset,
                new LinkedHashSet<>(nodeIds),
                instances.find(nodeIds).stream().collect(Collectors.toMap(Instance::id, node -> node)),
                readerLimit,
                services.shells().isPresent(),
                problems);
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
