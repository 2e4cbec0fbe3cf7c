package dev.fanfleet.oci.storage.internal.share.diff;

import dev.fanfleet.oci.storage.internal.cloud.Attachment;
import dev.fanfleet.oci.storage.internal.cloud.Volume;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * What one call has done so far, which decides what it may remove and what it need not repeat.
 *
 * @param approved whether the plan showed the removal of the attachment or clone with this id
 * @param requested what the call asked OCI to create, whether or not a reply came
 * @param mounted the attachments that the call has mounted
 * @param leftovers the attachments and clones that the call failed to remove; it does not try again
 */
public record History(
        Predicate<String> approved,
        Set<Creation> requested,
        Set<String> mounted,
        Set<String> failedNodes,
        Set<String> leftovers) {

    /** Identifies a request without its reply: a volume, and the instance to attach or the name of the clone. */
    public record Creation(@Nullable String volumeId, String target) {}

    /** The history with which a plan is made: nothing is done yet, and anything may be removed. */
    public static History ofPlan(Set<String> failedNodes) {
        return new History(id -> true, Set.of(), Set.of(), failedNodes, Set.of());
    }

    public boolean made(Attachment attachment) {
        return requested.contains(new Creation(attachment.volumeId(), attachment.instanceId()));
    }

    public boolean made(Volume clone) {
        return requested.contains(new Creation(clone.sourceVolumeId(), clone.name()));
    }

    boolean mayRemove(Attachment attachment) {
        return (made(attachment) || approved.test(attachment.id())) && !leftovers.contains(attachment.id());
    }

    boolean mayRemove(Volume clone) {
        return (made(clone) || approved.test(clone.id())) && !leftovers.contains(clone.id());
    }

    /** Whether the call made this attachment and can still take it back. */
    boolean mayUndo(Attachment attachment) {
        return made(attachment) && mayRemove(attachment);
    }
}
