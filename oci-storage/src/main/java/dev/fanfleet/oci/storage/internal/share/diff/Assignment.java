package dev.fanfleet.oci.storage.internal.share.diff;

import dev.fanfleet.oci.storage.internal.cloud.Attachment;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;

/**
 * What becomes of a share's attachments of one part of its dataset.
 *
 * @param servingByNode those that stay
 * @param unapproved those that are not needed, but which the call may not remove
 * @param heldVolumes the ids of the volumes that keep an attachment which serves no node
 */
record Assignment(
        Map<String, Attachment> servingByNode,
        Set<Attachment> leaving,
        List<Attachment> unapproved,
        Set<String> heldVolumes) {
    /** {@code mustMove} picks those whose nodes are to read another volume. */
    static Assignment of(
            List<Attachment> attachments, Set<String> nodeIds, History history, Predicate<Attachment> mustMove) {
        Assignment sorted =
                new Assignment(new LinkedHashMap<>(), new LinkedHashSet<>(), new ArrayList<>(), new HashSet<>());
        List<Attachment> earlierCallsFirst =
                attachments.stream().sorted(Comparator.comparing(history::made)).toList();
        for (Attachment attachment : earlierCallsFirst) {
            String node = attachment.instanceId();
            boolean named = nodeIds.contains(node);
            boolean failed = history.failedNodes().contains(node);
            if (!attachment.live() && !history.leftovers().contains(attachment.id())) {
                sorted.leaving().add(attachment);
            } else if (attachment.live()
                    && named
                    && !failed
                    && !mustMove.test(attachment)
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
}
