package dev.fanfleet.oci.storage.internal.cloud;

import org.jspecify.annotations.Nullable;

/** An attachment to create: read-only and shareable, or else read/write and exclusive. */
public record NewAttachment(
        String instanceId,
        String volumeId,
        String name,
        boolean readOnly,
        @Nullable String device,
        boolean iscsi,
        boolean chap,
        boolean agentLogin,
        boolean encryptInTransit) {

    /** Whether the attachment is the one asked for here, and so may be adopted. */
    public boolean metBy(Attachment attachment) {
        return attachment.live()
                && attachment.instanceId().equals(instanceId)
                && attachment.volumeId().equals(volumeId)
                && attachment.readOnly() == readOnly
                && attachment.name().equals(name);
    }
}
