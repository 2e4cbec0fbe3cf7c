package dev.fanfleet.oci.storage.internal.share.step;

import dev.fanfleet.oci.storage.internal.cloud.Attachment;
import dev.fanfleet.oci.storage.internal.cloud.Instance;
import dev.fanfleet.oci.storage.internal.cloud.NewVolume;
import dev.fanfleet.oci.storage.internal.host.MountPoint;
import java.util.List;

/**
 * One thing to do for a share.
 *
 * <p>Steps refer to a volume by a key, since a new clone has no id yet. The key of a volume that exists is its id. Within
 * one list of steps, the step that defines a key comes before those that use it.
 */
public sealed interface Step {
    /** Waits until a volume that exists can be attached, and is fully copied if {@code hydrated} is set. */
    record AwaitVolume(String id, boolean hydrated) implements Step {}

    /**
     * Makes a clone, and waits for it as {@link AwaitVolume} does.
     *
     * @param parentDetached whether the parent has no readers. It then gets none until its clones have started, because a
     *     detached volume can be cloned ten times at once and an attached one only once
     */
    record CreateClone(String key, String parentKey, boolean parentDetached, NewVolume template, boolean hydrated)
            implements Step {}

    record Attach(Instance node, String volumeKey, int part, AttachmentPolicy policy) implements Step {}

    /** Waits for an attachment that an earlier call requested. */
    record AwaitAttachment(Instance node, String attachmentId) implements Step {}

    /** With no {@code attachments}, it mounts those that the earlier steps give the node, as soon as they are complete. */
    record Mount(Instance node, List<Attachment> attachments, MountPoint point, AttachmentPolicy policy)
            implements Step {}

    /** Checks that an attachment still exists. It is read by id, since listings lag. */
    record Confirm(Attachment attachment) implements Step {}

    /** Unmounts and detaches. This is one step because the unmount is repeated before each try of the detach. */
    record Detach(Attachment attachment, UnmountPolicy unmount) implements Step {}

    /** Removes the mount that a node kept when someone else detached its disk. */
    record ClearMount(Instance node, MountPoint point) implements Step {}

    /** {@code knownAttachments} are those that the clone had when this step was planned. */
    record DeleteClone(String id, List<String> knownAttachments) implements Step {}
}
