package dev.fanfleet.oci.storage.internal.share;

import dev.fanfleet.core.internal.event.Events;
import dev.fanfleet.core.internal.text.MessageText;
import dev.fanfleet.core.internal.value.Require;
import dev.fanfleet.oci.storage.internal.cloud.Attachment;
import dev.fanfleet.oci.storage.internal.cloud.Instance;
import dev.fanfleet.oci.storage.internal.cloud.Ocid;
import dev.fanfleet.oci.storage.internal.cloud.Volume;
import dev.fanfleet.oci.storage.internal.share.label.ShareId;
import dev.fanfleet.oci.storage.internal.share.label.ShareLabel;
import dev.fanfleet.oci.storage.internal.share.observe.CloudStateCache;
import dev.fanfleet.oci.storage.internal.share.observe.InstanceCache;
import dev.fanfleet.oci.storage.internal.work.StorageServices;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Finds the shares that live in some compartments. Changes nothing. */
public final class ShareFinder {
    private static final int MOST_NAMED = 5;

    private ShareFinder() {}

    /** The shares that the filter accepts, oldest first. */
    public static List<ShareState> find(
            StorageServices services, Collection<String> compartments, Predicate<ShareId> filter) {
        Require.that(!compartments.isEmpty(), "compartmentIds", compartments, "must name a compartment");
        CloudStateCache cache = new CloudStateCache(services);
        compartments.forEach(id -> cache.watch(Ocid.require("compartmentIds", "compartment", id)));
        cache.refresh();
        List<Volume> volumes = cache.volumes().stream().filter(Volume::live).toList();
        List<Attachment> attachments =
                cache.attachments().stream().filter(Attachment::live).toList();
        Set<String> newer = warnOfNewerLabels(services.events(), volumes, attachments);

        Map<ShareId, List<Volume>> clones =
                byShare(volumes, volume -> ShareLabel.of(volume).flatMap(ShareLabel::shareId));
        Map<ShareId, List<Attachment>> held = byShare(
                attachments,
                attachment -> ShareLabel.of(attachment)
                        .filter(label -> !newer.contains(attachment.volumeId()))
                        .map(label -> label.shareId()
                                .orElseGet(() -> new ShareId(datasetOf(cache, attachment.volumeId()), label.share()))));
        InstanceCache instances = new InstanceCache(services.cloud());
        List<ShareState> shares = new ArrayList<>();
        for (ShareId id : Stream.concat(clones.keySet().stream(), held.keySet().stream())
                .distinct()
                .filter(filter)
                .toList()) {
            Optional<Volume> dataset = cache.volume(id.datasetId())
                    .or(() -> services.cloud().volumes().find(id.datasetId()));
            List<Attachment> own = held.getOrDefault(id, List.of());
            List<String> nodeIds =
                    own.stream().map(Attachment::instanceId).distinct().toList();
            List<Instance> nodes = instances.find(nodeIds);
            shares.add(new ShareState(
                    id,
                    dataset.stream().toList(),
                    cache.attachmentCompartments(),
                    cache.volumeCompartments(),
                    clones.getOrDefault(id, List.of()),
                    own,
                    nodes,
                    nodes.stream().map(Instance::name).toList(),
                    Map.of(),
                    Optional.empty(),
                    false));
        }
        shares.sort(Comparator.comparing(ShareState::created));
        return shares;
    }

    private static <T> Map<ShareId, List<T>> byShare(List<T> resources, Function<T, Optional<ShareId>> share) {
        Map<ShareId, List<T>> groups = new LinkedHashMap<>();
        for (T resource : resources) {
            share.apply(resource)
                    .ifPresent(id ->
                            groups.computeIfAbsent(id, key -> new ArrayList<>()).add(resource));
        }
        return groups;
    }

    private static String datasetOf(CloudStateCache cache, String volumeId) {
        return cache.volume(volumeId)
                .flatMap(ShareLabel::of)
                .flatMap(ShareLabel::datasetId)
                .orElse(volumeId);
    }

    /** Returns the ids of what a newer release labelled. */
    private static Set<String> warnOfNewerLabels(Events events, List<Volume> volumes, List<Attachment> attachments) {
        Map<String, String> labels = new LinkedHashMap<>();
        volumes.forEach(volume -> labels.put(volume.id(), ShareLabel.text(volume)));
        attachments.forEach(attachment -> labels.put(attachment.id(), ShareLabel.text(attachment)));
        labels.values().removeIf(label -> ShareLabel.newer(label).isEmpty());
        if (!labels.isEmpty()) {
            String named = labels.keySet().stream().limit(MOST_NAMED).collect(Collectors.joining(", "));
            events.warning(
                    "shares",
                    "Left out " + MessageText.count(labels.size(), "resource")
                            + " that a newer Fanfleet labelled, among them " + named
                            + ". Upgrade to see and release their shares.");
        }
        return labels.keySet();
    }
}
