package dev.fanfleet.oci.storage.internal.share.diff;

import dev.fanfleet.oci.storage.internal.cloud.Attachment;
import dev.fanfleet.oci.storage.internal.plan.ShareLayout;
import dev.fanfleet.oci.storage.internal.share.step.Step;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * The steps from a share as it is to the share that is wanted. The four lists are run in this order.
 *
 * @param layout the volumes and their readers once the steps are done
 * @param serving the attachments that nodes have and keep
 * @param additions the steps that clone, attach, and mount most of what they attach
 * @param mounts the mounts of the nodes that are attached already
 * @param unapproved the ids of what is not needed, but which this call may not remove
 */
public record ShareChanges(
        ShareLayout layout,
        List<Attachment> serving,
        List<Step.Detach> detaches,
        List<Step> additions,
        List<Step.DeleteClone> deletions,
        List<Step.Mount> mounts,
        List<String> unapproved) {
    private static final int MOST_CONFIRMATIONS = 32;

    /** Whether there is more to do than mounting. */
    public boolean changesCloud() {
        return !detaches.isEmpty() || !additions.isEmpty() || !deletions.isEmpty();
    }

    /** How many nodes keep what they have, and get nothing more. */
    public int keptNodes() {
        return layout.nodes() - layout.joiningNodes().size();
    }

    public List<Attachment> detached() {
        return detaches.stream().map(Step.Detach::attachment).toList();
    }

    public List<String> deleted() {
        return deletions.stream().map(Step.DeleteClone::id).toList();
    }

    /**
     * The steps that confirm the result: one for each attachment, or for a sample in a large share. A release starts with
     * the oldest attachments, so the oldest of each volume are picked first, and read last.
     */
    public List<Step.Confirm> confirmations() {
        List<Attachment> oldestFirst =
                serving.stream().sorted(Attachment.OLDEST_FIRST).toList();
        Map<String, Integer> counts = new HashMap<>();
        Map<String, Integer> ranks = new HashMap<>();
        oldestFirst.forEach(held -> ranks.put(held.id(), counts.merge(held.volumeId(), 1, Integer::sum)));
        return oldestFirst.stream()
                .sorted(Comparator.comparing(held -> ranks.getOrDefault(held.id(), 0)))
                .limit(MOST_CONFIRMATIONS)
                .sorted(Attachment.OLDEST_FIRST.reversed())
                .map(Step.Confirm::new)
                .toList();
    }
}
