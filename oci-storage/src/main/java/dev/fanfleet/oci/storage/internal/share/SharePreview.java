package dev.fanfleet.oci.storage.internal.share;

import dev.fanfleet.core.internal.text.MessageText;
import dev.fanfleet.oci.storage.Multiattach;
import dev.fanfleet.oci.storage.ObstaclesException;
import dev.fanfleet.oci.storage.internal.cloud.Attachment;
import dev.fanfleet.oci.storage.internal.cloud.Capacity;
import dev.fanfleet.oci.storage.internal.cloud.Instance;
import dev.fanfleet.oci.storage.internal.cloud.Volume;
import dev.fanfleet.oci.storage.internal.plan.CloneRules;
import dev.fanfleet.oci.storage.internal.plan.NodeLimits;
import dev.fanfleet.oci.storage.internal.plan.ShareLayout;
import dev.fanfleet.oci.storage.internal.plan.VolumeLayout;
import dev.fanfleet.oci.storage.internal.plan.VolumeLimits;
import dev.fanfleet.oci.storage.internal.share.diff.History;
import dev.fanfleet.oci.storage.internal.share.diff.Obstacles;
import dev.fanfleet.oci.storage.internal.share.diff.ShareChanges;
import dev.fanfleet.oci.storage.internal.share.diff.ShareDiff;
import dev.fanfleet.oci.storage.internal.share.label.ShareId;
import dev.fanfleet.oci.storage.internal.share.label.ShareLabel;
import dev.fanfleet.oci.storage.internal.share.observe.InstanceCache;
import dev.fanfleet.oci.storage.internal.share.observe.NodeSource;
import dev.fanfleet.oci.storage.internal.share.observe.ShareObserver;
import dev.fanfleet.oci.storage.internal.share.observe.ShareSnapshot;
import dev.fanfleet.oci.storage.internal.share.observe.WantedShare;
import dev.fanfleet.oci.storage.internal.work.StorageServices;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What applying a description would do, as of one snapshot. This is the content of a plan.
 *
 * @param dropped the name and id of each node that loses an attachment
 * @param leftOut the nodes that cannot be served, with the reason
 * @param warnings what may go wrong, though it is no obstacle
 */
public record SharePreview(
        WantedShare wanted,
        ShareChanges changes,
        List<String> dropped,
        Map<String, String> leftOut,
        List<String> warnings) {

    /** Reads the cloud and makes a plan. Throws {@link ObstaclesException} if anything stands in its way. */
    public static SharePreview of(StorageServices services, Multiattach description, NodeSource nodes) {
        ShareObserver observer = new ShareObserver(services, ShareId.of(description));
        return of(observer, observer.lookUp(description, nodes), true);
    }

    /** Apply leaves {@code checkShrink} off, since it drops no node that its plan did not show. */
    static SharePreview of(ShareObserver observer, WantedShare lookedUp, boolean checkShrink) {
        ShareSnapshot snapshot = observer.snapshot();
        Obstacles obstacles = new Obstacles(lookedUp, snapshot);
        Map<String, String> badNodes = obstacles.badNodes();
        History history = History.ofPlan(badNodes.keySet());
        ShareChanges changes = ShareDiff.between(lookedUp, snapshot, history);
        List<String> warnings = new ArrayList<>();
        List<VolumeLimits> clones = changes.layout().newClones();
        WantedShare wanted = clones.isEmpty() ? lookedUp : lookedUp.with(capacity(observer, lookedUp, warnings));
        if (!clones.isEmpty()
                && (changes.layout().obstacle().isPresent()
                        || !wanted.capacity().holds(clones.size(), clones.get(0).sizeGb()))) {
            changes = ShareDiff.between(wanted, snapshot, history);
        }
        warnings.addAll(singlePathWarnings(wanted, changes.layout()));
        InstanceCache instances = observer.instances();
        List<String> dropped = changes.detached().stream()
                .map(Attachment::instanceId)
                .distinct()
                .toList();
        instances.find(dropped);
        List<String> droppedWhileUp = changes.detached().stream()
                .filter(held -> checkShrink && held.live() && !wanted.nodeIds().contains(held.instanceId()))
                .map(Attachment::instanceId)
                .distinct()
                .filter(id -> instances.find(id).filter(Instance::down).isEmpty())
                .map(instances::describe)
                .toList();
        obstacles.requireNone(badNodes, changes, droppedWhileUp);
        return new SharePreview(
                wanted, changes, dropped.stream().map(instances::describe).toList(), badNodes, warnings);
    }

    static Capacity capacity(ShareObserver observer, WantedShare wanted, List<String> warnings) {
        return observer.services()
                .cloud()
                .limits()
                .capacity(
                        wanted.cloneCompartment(),
                        wanted.dataset().availabilityDomain(),
                        reason -> warnings.add(
                                "It is not known whether the clones fit the service limits and quotas. " + reason));
    }

    /** For the nodes that get an Ultra High Performance volume, and may get only one path to it. */
    private static List<String> singlePathWarnings(WantedShare wanted, ShareLayout layout) {
        Predicate<Instance> iscsi = wanted.attachmentPolicy()::iscsi;
        List<String> reasons = layout.volumes()
                .filter(volume -> volume.limits().ultraHigh())
                .flatMap(volume -> volume.joining().stream())
                .distinct()
                .map(wanted::instance)
                .flatMap(node -> NodeLimits.singlePath(node, iscsi.test(node))
                        .or(() -> Optional.of(
                                        node + " does not list the Block Volume Management plugin as switched on.")
                                .filter(any -> iscsi.test(node)
                                        && node.hardware().blockVolumePlugin().isEmpty()))
                        .stream())
                .toList();
        return reasons.isEmpty()
                ? List.of()
                : List.of(MessageText.count(reasons.size(), "node")
                        + " may get less than the plan shows, since Ultra High" + " Performance needs multipath. "
                        + reasons.get(0));
    }

    /** The ids of what applying may remove. */
    public Set<String> removals() {
        return Stream.concat(changes.detached().stream().map(Attachment::id), changes.deleted().stream())
                .collect(Collectors.toUnmodifiableSet());
    }

    public long iscsiNodes() {
        return Stream.concat(
                        changes.serving().stream()
                                .filter(held -> held.iscsi() != null)
                                .map(Attachment::instanceId),
                        changes.layout().joiningNodes().stream()
                                .map(wanted::instance)
                                .filter(wanted.attachmentPolicy()::iscsi)
                                .map(Instance::id))
                .distinct()
                .count();
    }

    /** Where the description differs from attachments that exist, which cannot be changed in place. */
    public List<String> notes() {
        Multiattach options = wanted.description();
        List<String> notes = new ArrayList<>();
        BiConsumer<String, Predicate<Attachment>> compare = (option, differs) -> {
            long count = changes.serving().stream()
                    .filter(differs)
                    .map(Attachment::instanceId)
                    .distinct()
                    .count();
            if (count > 0) {
                notes.add(option + " differs on " + MessageText.count(count, "attached node")
                        + ". Working nodes are left as they are; release the share to change it.");
            }
        };
        compare.accept(
                "expireAfter",
                held -> !ShareLabel.of(held).flatMap(ShareLabel::expireAfter).equals(options.expireAfter()));
        compare.accept(
                "device",
                held -> options.device().isPresent() && !options.device().get().equals(held.device()));
        compare.accept("iscsiOnVms", held -> options.iscsiOnVms() && held.iscsi() == null);
        compare.accept(
                "chap",
                held -> options.chap() && held.iscsi() != null && held.iscsi().chapUser() == null);
        compare.accept(
                "agentLogin",
                held -> options.agentLogin()
                        && held.iscsi() != null
                        && !held.iscsi().agentLogin());
        compare.accept(
                "attachSource",
                held -> !options.attachSource()
                        && wanted.parts().stream().map(Volume::id).anyMatch(held.volumeId()::equals));
        notes.addAll(speedNotes());
        return notes;
    }

    private List<String> speedNotes() {
        CloneRules rules = wanted.cloneRules();
        ShareLayout layout = changes.layout();
        List<String> notes = new ArrayList<>();
        layout.read()
                .filter(volume -> volume.load() > rules.readers(volume.limits()))
                .max(Comparator.comparing(VolumeLayout.PlannedVolume::load))
                .ifPresent(volume -> notes.add(
                        "A volume has " + MessageText.count(volume.load(), "reader") + ", more than the limit of "
                                + rules.readers(volume.limits()) + ". Working nodes are left as they are."));
        boolean otherClones = layout.clones()
                .map(VolumeLayout.PlannedVolume::limits)
                .anyMatch(clone -> clone.vpusPerGb() != rules.vpusPerGb().orElse(clone.vpusPerGb())
                        || clone.sizeGb() != rules.sizeGb().orElse(clone.sizeGb()));
        if (otherClones) {
            notes.add("cloneVpusPerGb or cloneSize differs on clones that exist. Release the share to change them.");
        }
        if (layout.throughputPerNode() < rules.minThroughput().orElse(0)) {
            notes.add("Some nodes get less than minThroughputPerNode asks for.");
        }
        return notes;
    }
}
