package dev.fanfleet.oci.storage.internal.share;

import dev.fanfleet.core.internal.text.MessageText;
import dev.fanfleet.oci.storage.Multiattach;
import dev.fanfleet.oci.storage.ObstaclesException;
import dev.fanfleet.oci.storage.internal.cloud.Attachment;
import dev.fanfleet.oci.storage.internal.cloud.Instance;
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
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What applying a description would do, as of one snapshot. This is the content of a plan.
 *
 * @param dropped the name and id of the node behind each attachment that is removed
 * @param leftOut the nodes that cannot be served, with the reason
 */
public record SharePreview(
        WantedShare wanted, ShareChanges changes, List<String> dropped, Map<String, String> leftOut) {

    /** Reads the cloud and makes a plan. Throws {@link ObstaclesException} if anything stands in its way. */
    public static SharePreview of(StorageServices services, Multiattach description, NodeSource nodes) {
        ShareObserver observer = new ShareObserver(services, ShareId.of(description));
        return of(observer, observer.lookUp(description, nodes), true);
    }

    /** Apply leaves {@code checkShrink} off, since it drops no node that its plan did not show. */
    static SharePreview of(ShareObserver observer, WantedShare wanted, boolean checkShrink) {
        ShareSnapshot snapshot = observer.snapshot();
        Obstacles obstacles = new Obstacles(wanted, snapshot);
        Map<String, String> badNodes = obstacles.badNodes();
        ShareChanges changes = ShareDiff.between(wanted, snapshot, History.ofPlan(badNodes.keySet()));

        InstanceCache instances = observer.instances();
        List<String> dropped =
                changes.detached().stream().map(Attachment::instanceId).toList();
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
                wanted, changes, dropped.stream().map(instances::describe).toList(), badNodes);
    }

    /** The ids of what applying may remove. */
    public Set<String> removals() {
        return Stream.concat(changes.detached().stream().map(Attachment::id), changes.deleted().stream())
                .collect(Collectors.toUnmodifiableSet());
    }

    public long iscsiNodes() {
        return changes.serving().stream().filter(held -> held.iscsi() != null).count()
                + changes.layout().joiningNodes().stream()
                        .map(wanted::instance)
                        .filter(wanted.attachmentPolicy()::iscsi)
                        .count();
    }

    /** Where the description differs from attachments that exist, which cannot be changed in place. */
    public List<String> notes() {
        Multiattach options = wanted.description();
        List<String> notes = new ArrayList<>();
        BiConsumer<String, Predicate<Attachment>> compare = (option, differs) -> {
            long count = changes.serving().stream().filter(differs).count();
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
                        && held.volumeId().equals(wanted.dataset().id()));
        if (changes.layout().heaviestLoad() > wanted.readerLimit()) {
            notes.add("A volume has " + changes.layout().heaviestLoad() + " readers, more than the limit of "
                    + wanted.readerLimit() + ". Working nodes are left as they are.");
        }
        return notes;
    }
}
