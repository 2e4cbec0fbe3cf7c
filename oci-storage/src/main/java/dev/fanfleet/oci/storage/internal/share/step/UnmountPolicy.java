package dev.fanfleet.oci.storage.internal.share.step;

import dev.fanfleet.oci.storage.internal.cloud.Attachment;
import dev.fanfleet.oci.storage.internal.share.label.ShareLabel;

/** What has to happen on a node before its volume is detached. */
public enum UnmountPolicy {
    /** Nothing, as the volume cannot be mounted. */
    SKIP,
    /** Try to unmount. Only a disk that is found in use stays attached. */
    BEST_EFFORT,
    /** The unmount must succeed, unless the node cannot be reached. */
    IF_REACHABLE,
    /** The unmount must succeed. */
    REQUIRED;

    /** The policy for an attachment that an earlier call made. */
    public static UnmountPolicy of(Attachment attachment, boolean hasShells, boolean detachUnreachable) {
        boolean mounted = ShareLabel.of(attachment).filter(ShareLabel::mounted).isPresent();
        boolean deviceCanBeFound = attachment.iscsi() != null || attachment.device() != null;
        if (!mounted && (!hasShells || !deviceCanBeFound)) {
            return SKIP;
        }
        return detachUnreachable ? IF_REACHABLE : REQUIRED;
    }
}
