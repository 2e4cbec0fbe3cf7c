package dev.fanfleet.oci.storage.internal.share.diff;
import dev.fanfleet.oci.storage.internal.host.MountPoint;
import java.util.Optional;

import dev.fanfleet.oci.storage.Multiattach;
import dev.fanfleet.oci.storage.internal.cloud.Attachment;
import dev.fanfleet.oci.storage.internal.cloud.NewVolume;
import dev.fanfleet.oci.storage.internal.cloud.Volume;
import dev.fanfleet.oci.storage.internal.plan.Planner;
import dev.fanfleet.oci.storage.internal.plan.VolumeLayout;
import dev.fanfleet.oci.storage.internal.plan.VolumeUsage;
import dev.fanfleet.oci.storage.internal.share.observe.ShareSnapshot;
import dev.fanfleet.oci.storage.internal.share.observe.WantedShare;
import dev.fanfleet.oci.storage.internal.share.step.Step;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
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
    private final Optional<MountPoint> mountPoint;

    /** The share's attachments, sorted by what becomes of them. */
    private record Assignment(
            Map<String, Attachment> servingByNode,
            Set<Attachment> leaving,
            List<Attachment> unapproved,
            Set<String> heldVolumes) {}

    private ShareDiff(WantedShare wanted, ShareSnapshot snapshot, History history) {
        this.wanted = wanted;
        this.snapshot = snapshot;
        this.history = history;
        this.mountPoint = wanted.mountPoint().filter(point -> !wanted.description().mountByHand());
    }

    public static ShareChanges between(WantedShare wanted, ShareSnapshot snapshot, History history) {
        ShareDiff diff = new ShareDiff(wanted, snapshot, history);
        ShareChanges changes = diff.changes(Set.of());
        return changes.changesCloud() || changes.unapproved().isEmpty()
                ? changes
                : diff.changes(diff.clonesToGiveUp(changes.unapproved()));
    }

    /** {@code givenUp} are clones whose readers are to move elsewhere. */
    private ShareChanges changes(Set<String> givenUp) {
        Assignment assignment = sortAttachments(givenUp);
        List<Volume> clones = snapshot.clones().stream()
                .filter(Volume::live)
                .sorted(Comparator.comparing(history::made))
                .toList();
        VolumeLayout layout = layout(clones, assignment);

        Set<String> spare = new HashSet<>(layout.spare());
        spare.removeAll(assignment.heldVolumes());
        List<Step.DeleteClone> deletions = new ArrayList<>();
        List<String> unapproved = new ArrayList<>(
                assignment.unapproved().stream().map(Attachment::id).toList());
        for (Volume clone : clones) {
            if (spare.contains(clone.id()) && history.mayRemove(clone)) {
                deletions.add(RemovalDiff.deletion(snapshot, clone));
            } else if (spare.contains(clone.id())) {
                unapproved.add(clone.id());
            }
        }

        List<Attachment> serving = List.copyOf(assignment.servingByNode().values());
        List<Step.Detach> detaches = assignment.leaving().stream()
                .map(attachment -> new Step.Detach(attachment, RemovalDiff.unmountPolicy(wanted, history, attachment)))
                .toList();
        return new ShareChanges(
                layout, serving, detaches, additions(layout, serving), deletions, mounts(serving), unapproved);
    }

    private Assignment sortAttachments(Set<String> givenUp) {
        Assignment sorted =
                new Assignment(new LinkedHashMap<>(), new LinkedHashSet<>(), new ArrayList<>(), new HashSet<>());
        Set<String> overLimit = readersOverTheLimit();
        List<Attachment> earlierCallsFirst = snapshot.attachments().stream()
                .sorted(Comparator.comparing(history::made))
                .toList();
        for (Attachment attachment : earlierCallsFirst) {
            String node = attachment.instanceId();
            boolean named = wanted.nodeIds().contains(node);
            boolean failed = history.failedNodes().contains(node);
            boolean mustMove = history.mayUndo(attachment)
                    && (overLimit.contains(attachment.id()) || givenUp.contains(attachment.volumeId()));
            if (!attachment.live() && !history.leftovers().contains(attachment.id())) {
                sorted.leaving().add(attachment);
            } else if (attachment.live()
                    && named
                    && !failed
                    && !mustMove
                    && !sorted.servingByNode().containsKey(node)) {
                sorted.servingByNode().put(node, attachment);
            } else if (named && failed && !history.made(attachment)) {
                sorted.heldVolumes().add(attachment.volumeId()); // a node that is down for a while keeps its place
            } else if (history.mayRemove(attachment)) {
                sorted.leaving().add(attachment);
            } else {
                sorted.heldVolumes().add(attachment.volumeId());
                sorted.unapproved().add(attachment);
            }
        }
        return sorted;
    }

    /** Two shares that raced for a volume sort its readers alike, so only the later one moves away. */
    private Set<String> readersOverTheLimit() {
        return Stream.concat(Stream.of(wanted.dataset()), snapshot.clones().stream())
                .flatMap(volume -> snapshot.attachmentsOf(volume.id()).stream()
                        .filter(Attachment::live)
                        .sorted(Attachment.OLDEST_FIRST)
                        .skip(wanted.readerLimit()))
                .map(Attachment::id)
                .collect(Collectors.toSet());
    }

    /**
     * A lagging listing can hide the clones of a process that died, so that this call makes its own. It may not delete the
     * hidden ones, as the plan did not show that. So it moves its nodes onto them and deletes its own, and none stays idle.
     */
    private Set<String> clonesToGiveUp(List<String> unapproved) {
        long idle = snapshot.clones().stream()
                .filter(clone ->
                        unapproved.contains(clone.id()) && !history.leftovers().contains(clone.id()))
                .filter(clone ->
                        usable(clone) && snapshot.attachmentsOf(clone.id()).isEmpty())
                .count();
        return snapshot.clones().stream()
                .filter(clone -> history.made(clone) && history.mayRemove(clone))
                .filter(clone -> snapshot.attachmentsOf(clone.id()).stream().allMatch(history::mayUndo))
                .limit(idle)
                .map(Volume::id)
                .collect(Collectors.toSet());
    }

    private VolumeLayout layout(List<Volume> clones, Assignment assignment) {
        return Planner.plan(
                usage(wanted.dataset(), wanted.description().attachSource(), VolumeUsage.Cloning.NOW, assignment),
                clones.stream()
                        .map(clone -> usage(clone, usable(clone), cloning(clone), assignment))
                        .toList(),
                wanted.nodeIds().stream()
                        .filter(node -> !assignment.servingByNode().containsKey(node)
                                && !history.failedNodes().contains(node))
                        .toList(),
                wanted.readerLimit());
    }

    private VolumeUsage usage(Volume volume, boolean open, VolumeUsage.Cloning cloning, Assignment assignment) {
        List<String> readers = new ArrayList<>();
        Set<String> others = new HashSet<>();
        for (Attachment attachment : snapshot.attachmentsOf(volume.id())) {
            if (attachment.equals(assignment.servingByNode().get(attachment.instanceId()))) {
                readers.add(attachment.instanceId());
            } else if (!assignment.leaving().contains(attachment)) {
                others.add(attachment.instanceId());
            }
        }
        return new VolumeUsage(volume.id(), readers, others, open, cloning, snapshot.copiesOf(volume.id()));
    }

    private boolean usable(Volume clone) {
        return clone.state() != Volume.State.FAULTY
                && snapshot.attachmentsOf(clone.id()).stream().allMatch(Attachment::readOnly);
    }

    private VolumeUsage.Cloning cloning(Volume clone) {
        if (!usable(clone)) {
            return VolumeUsage.Cloning.NEVER;
        }
        return clone.copying() ? VolumeUsage.Cloning.ONCE_HYDRATED : VolumeUsage.Cloning.NOW;
    }

    /** First the volumes that get readers or clones, then the attachments, and the mounts of new nodes. */
    private List<Step> additions(VolumeLayout layout, List<Attachment> serving) {
        boolean hydrated = wanted.description().waitForHydration();
        NewVolume template = wanted.cloneTemplate();
        Set<Integer> parents = layout.parents();
        List<Step> steps = new ArrayList<>();
        List<Step> attaches = new ArrayList<>();
        for (int index = 0; index < layout.volumes().size(); index++) {
            VolumeLayout.PlannedVolume volume = layout.volumes().get(index);
            String key = layout.key(index);
            if (!volume.exists()) {
                boolean parentDetached = layout.volumes().get(volume.parent()).detached();
                steps.add(new Step.CreateClone(key, layout.key(volume.parent()), parentDetached, template, hydrated));
            } else if (!volume.joining().isEmpty() || parents.contains(index)) {
                steps.add(new Step.AwaitVolume(key, hydrated));
            }
            volume.joining()
                    .forEach(node ->
                            attaches.add(new Step.Attach(wanted.instance(node), key, wanted.attachmentPolicy())));
        }
        steps.addAll(attaches);
        serving.stream()
                .filter(Attachment::changing)
                .forEach(begun -> steps.add(new Step.AwaitAttachment(wanted.instance(begun.instanceId()), begun.id())));
        layout.joiningNodes().stream().skip(MOUNTED_LAST).forEach(node -> mount(node, List.of()).ifPresent(steps::add));
        return steps;
    }

    /** Every call mounts every node once, which also restores a mount that a reboot removed. */
    private List<Step.Mount> mounts(List<Attachment> serving) {
        return serving.stream()
                .filter(held -> !history.mounted().contains(held.id()))
                .flatMap(held -> mount(held.instanceId(), List.of(held)).stream())
                .toList();
    }

    private Optional<Step.Mount> mount(String node, List<Attachment> attachments) {
        return mountPoint.map(point -> new Step.Mount(wanted.instance(node), attachments, point, wanted.attachmentPolicy()));
    }
}
