package dev.fanfleet.oci.storage.internal.share.diff;

import dev.fanfleet.oci.storage.internal.cloud.Attachment;
import dev.fanfleet.oci.storage.internal.cloud.NewVolume;
import dev.fanfleet.oci.storage.internal.cloud.Volume;
import dev.fanfleet.oci.storage.internal.plan.CloneRules;
import dev.fanfleet.oci.storage.internal.plan.SharePlanner;
import dev.fanfleet.oci.storage.internal.plan.TreePicture;
import dev.fanfleet.oci.storage.internal.plan.VolumeLayout;
import dev.fanfleet.oci.storage.internal.plan.VolumeLimits;
import dev.fanfleet.oci.storage.internal.plan.VolumeUsage;
import dev.fanfleet.oci.storage.internal.share.observe.ShareSnapshot;
import dev.fanfleet.oci.storage.internal.share.observe.WantedShare;
import dev.fanfleet.oci.storage.internal.share.step.AttachmentPolicy;
import dev.fanfleet.oci.storage.internal.share.step.Step;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.IntPredicate;
import java.util.function.Predicate;
import java.util.function.ToIntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The diff for one part of the dataset. A node needs one volume of each part, and it does not matter which, so each part has
 * its own clones and readers.
 *
 * @param number from 1
 * @param snapshot only the share's clones and attachments of this part
 */
record PartDiff(WantedShare wanted, int number, ShareSnapshot snapshot, History history, Assignment assignment) {
    /**
     * @param givenUp clones whose readers are to move elsewhere
     * @param mayMove the attachments that may be replaced by one of another volume
     */
    static PartDiff of(
            WantedShare wanted,
            int number,
            ShareSnapshot share,
            History history,
            Set<String> givenUp,
            Predicate<Attachment> mayMove) {
        ShareSnapshot snapshot = share.ofPart(number);
        Set<String> overLimit =
                readersOverTheLimit(wanted.cloneRules(), wanted.parts().get(number - 1), snapshot);
        Predicate<Attachment> mustMove = attachment -> mayMove.test(attachment)
                && (overLimit.contains(attachment.id()) || givenUp.contains(attachment.volumeId()));
        return new PartDiff(
                wanted,
                number,
                snapshot,
                history,
                Assignment.of(snapshot.attachments(), wanted.nodeIds(), history, mustMove));
    }

    /** Two shares that raced for a volume sort its readers alike, so only the later one moves away. */
    private static Set<String> readersOverTheLimit(CloneRules rules, Volume dataset, ShareSnapshot snapshot) {
        return Stream.concat(Stream.of(dataset), snapshot.clones().stream())
                .flatMap(volume -> snapshot.attachmentsOf(volume.id()).stream()
                        .filter(Attachment::live)
                        .sorted(Attachment.OLDEST_FIRST)
                        .skip(rules.readers(VolumeLimits.of(volume))))
                .map(Attachment::id)
                .collect(Collectors.toSet());
    }

    SharePlanner.Part forPlanner() {
        return new SharePlanner.Part(
                usage(wanted.parts().get(number - 1), wanted.description().attachSource(), VolumeUsage.Cloning.NOW),
                clones().map(clone -> usage(clone, usable(clone), cloning(clone)))
                        .toList(),
                wanted.nodeIds().stream()
                        .filter(node -> !assignment.servingByNode().containsKey(node)
                                && !history.failedNodes().contains(node))
                        .toList());
    }

    /**
     * For so many nodes that are not known yet. Those that read a clone now stand for as many of them as it has places, and
     * stay where they are.
     */
    SharePlanner.Part forPlanner(int nodes, ToIntFunction<VolumeLimits> places) {
        SharePlanner.Part now = forPlanner();
        int placed = now.clones().stream()
                .filter(VolumeUsage::open)
                .mapToInt(clone -> Math.min(
                        clone.readers().size(),
                        Math.max(
                                0,
                                places.applyAsInt(clone.limits())
                                        - clone.others().size())))
                .sum();
        return new SharePlanner.Part(
                now.dataset(),
                now.clones(),
                IntStream.range(placed, nodes).mapToObj(Integer::toString).toList());
    }

    /** The clones that nobody will read. */
    List<Volume> spareClones(VolumeLayout layout) {
        Set<String> spare = new HashSet<>(layout.spare());
        spare.removeAll(assignment.heldVolumes());
        return clones().filter(clone -> spare.contains(clone.id())).toList();
    }

    /**
     * A lagging listing can hide the clones of a process that died, so that this call makes its own. It may not delete the
     * hidden ones, as the plan did not show that. So it moves its nodes onto them and deletes its own, and none stays idle.
     */
    Stream<String> clonesToGiveUp(List<String> unapproved) {
        long idle = snapshot.clones().stream()
                .filter(clone ->
                        unapproved.contains(clone.id()) && !history.leftovers().contains(clone.id()))
                .filter(clone ->
                        usable(clone) && snapshot.attachmentsOf(clone.id()).isEmpty())
                .filter(clone -> wanted.cloneRules().readers(VolumeLimits.of(clone)) > 0)
                .count();
        return snapshot.clones().stream()
                .filter(clone -> history.made(clone) && history.mayRemove(clone))
                .filter(clone -> snapshot.attachmentsOf(clone.id()).stream().allMatch(history::mayUndo))
                .limit(idle)
                .map(Volume::id);
    }

    /** First the volumes that get readers or clones, then the attachments. */
    List<Step> additions(VolumeLayout layout) {
        AttachmentPolicy policy = wanted.attachmentPolicy();
        List<Step> steps = new ArrayList<>(volumeSteps(
                layout, index -> !layout.volumes().get(index).joining().isEmpty()));
        for (int index = 0; index < layout.volumes().size(); index++) {
            String key = key(layout, index);
            layout.volumes()
                    .get(index)
                    .joining()
                    .forEach(node -> steps.add(new Step.Attach(wanted.instance(node), key, number, policy)));
        }
        assignment.servingByNode().values().stream()
                .filter(Attachment::changing)
                .forEach(begun -> steps.add(new Step.AwaitAttachment(wanted.instance(begun.instanceId()), begun.id())));
        return steps;
    }

    /** Makes the new clones, and waits for their parents and for the volumes at the {@code awaited} indices. */
    List<Step> volumeSteps(VolumeLayout layout, IntPredicate awaited) {
        boolean hydrated = wanted.description().waitForHydration();
        Map<VolumeLimits, NewVolume> templates = new HashMap<>();
        Set<Integer> parents = layout.parents();
        List<Step> steps = new ArrayList<>();
        for (int index = 0; index < layout.volumes().size(); index++) {
            VolumeLayout.PlannedVolume volume = layout.volumes().get(index);
            String key = key(layout, index);
            if (!volume.exists()) {
                boolean parentDetached = layout.volumes().get(volume.parent()).detached();
                NewVolume template =
                        templates.computeIfAbsent(volume.limits(), limits -> wanted.cloneTemplate(number, limits));
                steps.add(new Step.CreateClone(key, key(layout, volume.parent()), parentDetached, template, hydrated));
            } else if (awaited.test(index) || parents.contains(index)) {
                steps.add(new Step.AwaitVolume(key, hydrated));
            }
        }
        return steps;
    }

    /** The id of the volume at this index, or a name that stands for it until it is made. */
    private String key(VolumeLayout layout, int index) {
        return Objects.requireNonNullElse(
                layout.volumes().get(index).volumeId(),
                TreePicture.name(index) + (number == 1 ? "" : " of part " + number));
    }

    /** Those of earlier calls come first, so that a call would rather delete its own. */
    private Stream<Volume> clones() {
        return snapshot.clones().stream().filter(Volume::live).sorted(Comparator.comparing(history::made));
    }

    private VolumeUsage usage(Volume volume, boolean open, VolumeUsage.Cloning cloning) {
        List<String> readers = new ArrayList<>();
        Set<String> others = new HashSet<>();
        for (Attachment attachment : snapshot.attachmentsOf(volume.id())) {
            if (attachment.equals(assignment.servingByNode().get(attachment.instanceId()))) {
                readers.add(attachment.instanceId());
            } else if (!assignment.leaving().contains(attachment)) {
                others.add(attachment.instanceId());
            }
        }
        return new VolumeUsage(
                volume.id(), VolumeLimits.of(volume), readers, others, open, cloning, snapshot.copiesOf(volume.id()));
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
}
