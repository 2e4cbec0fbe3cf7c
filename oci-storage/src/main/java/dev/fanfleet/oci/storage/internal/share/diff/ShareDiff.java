package dev.fanfleet.oci.storage.internal.share.diff;

import dev.fanfleet.oci.storage.internal.cloud.Attachment;
import dev.fanfleet.oci.storage.internal.cloud.Capacity;
import dev.fanfleet.oci.storage.internal.cloud.Instance;
import dev.fanfleet.oci.storage.internal.cloud.Volume;
import dev.fanfleet.oci.storage.internal.plan.NodeLimits;
import dev.fanfleet.oci.storage.internal.plan.ShareLayout;
import dev.fanfleet.oci.storage.internal.plan.SharePlanner;
import dev.fanfleet.oci.storage.internal.plan.VolumeLayout;
import dev.fanfleet.oci.storage.internal.share.observe.ShareSnapshot;
import dev.fanfleet.oci.storage.internal.share.observe.WantedShare;
import dev.fanfleet.oci.storage.internal.share.step.AttachmentPolicy;
import dev.fanfleet.oci.storage.internal.share.step.Step;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Compares a share with its description. This one function serves a first run, a resume, growth, the replacement of a
 * node, shrinking and remounting.
 */
public final class ShareDiff {
    /**
     * So many new nodes are mounted only once the cloud is complete, and the others as soon as they are attached. These last
     * mounts notice a second writer that has unmounted the share, but not yet detached it.
     */
    private static final int MOUNTED_LAST = 32;

    private final WantedShare wanted;
    private final ShareSnapshot snapshot;
    private final History history;
    private final List<PartDiff> parts;
    private final boolean supply;

    private ShareDiff(
            WantedShare wanted, ShareSnapshot snapshot, History history, Set<String> givenUp, boolean supply) {
        this.supply = supply;
        this.wanted = wanted;
        this.snapshot = snapshot;
        this.history = history;
        // A share's nodes may be at work. A supply's wait for their go-ahead, so what a killed call left can be put
        // right.
        Predicate<Attachment> mayMove = supply ? history::mayRemove : history::mayUndo;
        this.parts = IntStream.rangeClosed(1, wanted.parts().size())
                .mapToObj(number -> PartDiff.of(wanted, number, snapshot, history, givenUp, mayMove))
                .toList();
    }

    public static ShareChanges between(WantedShare wanted, ShareSnapshot snapshot, History history) {
        ShareDiff diff = new ShareDiff(wanted, snapshot, history, Set.of(), false);
        ShareChanges changes = diff.changes();
        if (changes.changesCloud() || changes.unapproved().isEmpty()) {
            return changes;
        }
        Set<String> givenUp = diff.parts.stream()
                .flatMap(part -> part.clonesToGiveUp(changes.unapproved()))
                .collect(Collectors.toSet());
        return new ShareDiff(wanted, snapshot, history, givenUp, false).changes();
    }

    /**
     * As {@link #between}, while a job's GPUs are held. Each node is mounted as soon as it is attached, and the clones are
     * judged as they were when they were made: without regard to the nodes.
     */
    public static ShareChanges ofSupply(WantedShare wanted, ShareSnapshot snapshot, History history) {
        return new ShareDiff(wanted, snapshot, history, Set.of(), true).changes();
    }

    private ShareChanges changes() {
        ShareLayout layout = layout();
        List<Attachment> serving = new ArrayList<>();
        List<Step.Detach> detaches = new ArrayList<>();
        List<Step> additions = new ArrayList<>();
        List<Step.DeleteClone> deletions = new ArrayList<>();
        List<String> unapproved = new ArrayList<>();
        for (PartDiff part : parts) {
            VolumeLayout volumes = layout.parts().get(part.number() - 1);
            serving.addAll(part.assignment().servingByNode().values());
            part.assignment()
                    .leaving()
                    .forEach(held ->
                            detaches.add(new Step.Detach(held, RemovalDiff.unmountPolicy(wanted, history, held))));
            part.assignment().unapproved().forEach(held -> unapproved.add(held.id()));
            additions.addAll(part.additions(volumes));
            for (Volume clone : part.spareClones(volumes)) {
                if (history.mayRemove(clone)) {
                    deletions.add(RemovalDiff.deletion(snapshot, clone));
                } else {
                    unapproved.add(clone.id());
                }
            }
        }
        Map<String, List<Attachment>> servingByNode = serving.stream()
                .collect(Collectors.groupingBy(Attachment::instanceId, LinkedHashMap::new, Collectors.toList()));
        additions.addAll(mounts(
                layout.joiningNodes().stream()
                        .filter(node -> !servingByNode.containsKey(node))
                        .skip(supply ? 0 : MOUNTED_LAST),
                servingByNode));
        List<Step.Mount> mounts = mounts(
                servingByNode.keySet().stream().filter(node -> needsMount(servingByNode.getOrDefault(node, List.of()))),
                servingByNode);
        return new ShareChanges(layout, serving, detaches, additions, deletions, mounts, unapproved);
    }

    private ShareLayout layout() {
        List<Instance> nodes = wanted.nodeIds().stream()
                .filter(node -> !history.failedNodes().contains(node))
                .map(wanted::instance)
                .toList();
        Capacity left = wanted.capacity()
                .without(snapshot.clones().stream().filter(history::made).toList());
        return new SharePlanner(
                        wanted.cloneRules(),
                        wanted.prices(),
                        left,
                        supply ? NodeLimits.NONE : NodeLimits.of(nodes, wanted.attachmentPolicy()::iscsi))
                .plan(parts.stream().map(PartDiff::forPlanner).toList());
    }

    /** Every call mounts every node once, which also restores a mount that a reboot removed. */
    private boolean needsMount(List<Attachment> ofNode) {
        return ofNode.size() == parts.size()
                && !ofNode.stream().map(Attachment::id).allMatch(history.mounted()::contains);
    }

    private List<Step.Mount> mounts(Stream<String> nodes, Map<String, List<Attachment>> serving) {
        AttachmentPolicy policy = wanted.attachmentPolicy();
        return wanted.mountPoint()
                .filter(point -> !wanted.description().mountByHand())
                .map(point -> nodes.map(node -> new Step.Mount(
                                wanted.instance(node), serving.getOrDefault(node, List.of()), point, policy))
                        .toList())
                .orElse(List.of());
    }
}
