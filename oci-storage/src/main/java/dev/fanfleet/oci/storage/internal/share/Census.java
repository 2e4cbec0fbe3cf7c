package dev.fanfleet.oci.storage.internal.share;

import dev.fanfleet.core.internal.text.MessageText;
import dev.fanfleet.core.internal.value.Require;
import dev.fanfleet.oci.storage.internal.cloud.Attachment;
import dev.fanfleet.oci.storage.internal.cloud.Instance;
import dev.fanfleet.oci.storage.internal.cloud.Ocid;
import dev.fanfleet.oci.storage.internal.cloud.Volume;
import dev.fanfleet.oci.storage.internal.host.Disk;
import dev.fanfleet.oci.storage.internal.work.Context;
import dev.fanfleet.oci.storage.internal.work.Workers;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Finds the shares that live in some compartments, and whether anyone is using them. Changes nothing. */
public final class Census {
    private static final int MOST_NAMED = 5;

    private Census() {}

    /** The shares that the filter takes, oldest first. */
    public static List<ShareState> take(Context context, Collection<String> compartments, Predicate<ShareId> filter) {
        Require.that(!compartments.isEmpty(), "compartmentIds", compartments, "must name a compartment");
        compartments.forEach(id -> Ocid.require("compartmentIds", "compartment", id));
        View view = new View(context, compartments);
        view.look();
        Set<String> newer = withNewerLabels(view);
        if (!newer.isEmpty()) {
            context.events()
                    .warning(
                            "shares",
                            "Left out " + MessageText.count(newer.size(), "resource")
                                    + " that a newer Fanfleet labelled, among them "
                                    + newer.stream().limit(MOST_NAMED).collect(Collectors.joining(", "))
                                    + ". Upgrade to see and release their shares.");
        }
        Map<ShareId, List<Volume>> clones = new LinkedHashMap<>();
        for (Volume volume : view.volumes()) {
            Label.of(volume)
                    .filter(clone -> volume.live())
                    .map(clone -> new ShareId(clone.datasetId(), clone.label().share()))
                    .ifPresent(share -> clones.computeIfAbsent(share, key -> new ArrayList<>())
                            .add(volume));
        }
        Map<ShareId, List<Attachment>> attachments = new LinkedHashMap<>();
        for (Attachment attachment : view.attachments()) {
            Label.of(attachment)
                    .filter(label -> attachment.live() && !newer.contains(attachment.volumeId()))
                    .ifPresent(label -> {
                        String datasetId = view.volume(attachment.volumeId())
                                .flatMap(Label::of)
                                .map(Label.OnClone::datasetId)
                                .orElse(attachment.volumeId());
                        attachments
                                .computeIfAbsent(new ShareId(datasetId, label.share()), key -> new ArrayList<>())
                                .add(attachment);
                    });
        }
        Fleet fleet = new Fleet(context.cloud());
        return Stream.concat(clones.keySet().stream(), attachments.keySet().stream())
                .distinct()
                .filter(filter)
                .map(share -> {
                    List<Attachment> held = attachments.getOrDefault(share, List.of());
                    return new ShareState(
                            share,
                            view.volume(share.datasetId())
                                    .or(() -> context.cloud().volumes().find(share.datasetId()))
                                    .map(Volume::name)
                                    .orElse(share.datasetId()),
                            view.compartments(),
                            view.volumeCompartments(),
                            clones.getOrDefault(share, List.of()),
                            held,
                            fleet.find(held.stream()
                                    .map(Attachment::instanceId)
                                    .distinct()
                                    .toList()),
                            Map.of(),
                            Optional.empty(),
                            false);
                })
                .sorted(Comparator.comparing(ShareState::created))
                .toList();
    }

    private static Set<String> withNewerLabels(View view) {
        return Stream.concat(
                        view.volumes().stream()
                                .filter(volume -> volume.live()
                                        && Label.newer(Label.text(volume)).isPresent())
                                .map(Volume::id),
                        view.attachments().stream()
                                .filter(held -> held.live()
                                        && Label.newer(Label.text(held)).isPresent())
                                .map(Attachment::id))
                .collect(Collectors.toCollection(LinkedHashSet::new));
    }

    /** Why the share counts as in use: it is still being applied, or a node uses its disk or cannot be asked. */
    public static Optional<String> use(Context context, ShareState share) {
        return Stream.concat(
                        share.clones().stream()
                                .filter(Volume::copying)
                                .map(clone -> "Its clone " + clone.id() + " is still being copied."),
                        share.attachments().stream()
                                .filter(Attachment::changing)
                                .map(held -> "Its node " + held.instanceId() + " is still being attached."))
                .findFirst()
                .or(() -> askNodes(context, share));
    }

    private static Optional<String> askNodes(Context context, ShareState share) {
        Map<String, Instance> nodes = share.nodes().stream().collect(Collectors.toMap(Instance::id, node -> node));
        List<String> reasons = new ArrayList<>();
        try (Workers workers = new Workers(context)) {
            Consumer<String> found = reason -> {
                reasons.add(reason);
                workers.dropWaiting();
            };
            for (Attachment attachment : share.attachments()) {
                Instance node = nodes.get(attachment.instanceId());
                if (node == null) {
                    found.accept(Fleet.notFound(attachment.instanceId()));
                } else if (!node.down()) {
                    workers.submit(
                            false,
                            () -> new NodeDisks(context).on(node, host -> host.inUse(Disk.of(attachment))),
                            use -> use.ifPresent(found),
                            e -> found.accept("It may be in use: " + e.getMessage()));
                }
            }
            workers.awaitAll();
        }
        return reasons.stream().findFirst();
    }
}
