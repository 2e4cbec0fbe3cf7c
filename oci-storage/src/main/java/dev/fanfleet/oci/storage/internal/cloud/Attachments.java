package dev.fanfleet.oci.storage.internal.cloud;

import com.oracle.bmc.core.Compute;
import com.oracle.bmc.core.requests.AttachVolumeRequest;
import com.oracle.bmc.core.requests.DetachVolumeRequest;
import com.oracle.bmc.core.requests.GetVolumeAttachmentRequest;
import com.oracle.bmc.core.requests.ListVolumeAttachmentsRequest;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Requests about attachments. A change returns once it is accepted, not when it is complete. An attachment is listed in
 * the compartment of its instance, and listings include DETACHED records.
 */
public final class Attachments {
    private static final String KIND = "volumeattachment";
    private static final String READ = "read volume-attachments";

    private final Requests requests;
    private final Compute compute;

    Attachments(Requests requests, Compute compute) {
        this.requests = requests;
        this.compute = compute;
    }

    public Attachment get(String id) {
        Ocid.require("attachmentId", KIND, id);
        return SdkMapper.attachment(requests.send(
                        RequestDescription.reading("read attachment " + id, READ),
                        () -> compute.getVolumeAttachment(GetVolumeAttachmentRequest.builder()
                                .volumeAttachmentId(id)
                                .build()))
                .getVolumeAttachment());
    }

    /** Empty on a 404, which does not prove that the attachment is gone. */
    public Optional<Attachment> find(String id) {
        return Requests.find(() -> get(id));
    }

    public List<Attachment> list(String compartmentId) {
        return list(compartmentId, null, null);
    }

    public List<Attachment> ofVolume(String compartmentId, String volumeId) {
        return list(compartmentId, volumeId, null);
    }

    public List<Attachment> ofInstance(String compartmentId, String instanceId) {
        return list(compartmentId, null, instanceId);
    }

    /** Attaches, retrying after a 409, and adopts the attachment if a 409 hid that it was made. */
    public Attachment attach(Instance instance, NewAttachment wanted) {
        String token = requests.newToken();
        return requests.despiteConflicts(
                () -> attach(wanted, token),
                () -> ofInstance(instance.compartmentId(), instance.id()).stream()
                        .filter(wanted::metBy)
                        .findAny());
    }

    /** Leaves a 409 to the caller, who may repeat the call with the same token. */
    public Attachment attach(NewAttachment wanted, String token) {
        return SdkMapper.attachment(requests.send(
                        changing("attach volume " + wanted.volumeId() + " to " + wanted.instanceId()),
                        () -> compute.attachVolume(AttachVolumeRequest.builder()
                                .attachVolumeDetails(SdkMapper.details(wanted))
                                .opcRetryToken(token)
                                .build()))
                .getVolumeAttachment());
    }

    /** Detaches, retrying after a 409. An attachment that is already being detached is no error. */
    public void detach(Attachment attachment) {
        requests.remove(() -> detachOnce(attachment.id(), () -> {}), () -> !isLive(attachment));
    }

    /** Leaves a 404 or 409 to the caller. {@code before} runs just before each try, and may cancel it by throwing. */
    public void detachOnce(String id, Runnable before) {
        Ocid.require("the attachment to detach", KIND, id);
        requests.send(
                changing("detach " + id),
                before,
                () -> compute.detachVolume(
                        DetachVolumeRequest.builder().volumeAttachmentId(id).build()));
    }

    /** The attachment as it is now. Empty only if it is not found and a listing that succeeds lacks it. */
    public Optional<Attachment> current(Attachment attachment) {
        return find(attachment.id())
                .or(() -> ofInstance(attachment.compartmentId(), attachment.instanceId()).stream()
                        .filter(listed -> listed.id().equals(attachment.id()))
                        .findAny());
    }

    /** Whether OCI reports it as ATTACHING or ATTACHED just now. */
    public boolean isLive(Attachment attachment) {
        return current(attachment).filter(Attachment::live).isPresent();
    }

    private static RequestDescription changing(String what) {
        return RequestDescription.changing(what, "manage volume-attachments", "use instances", "use volumes");
    }

    private List<Attachment> list(String compartmentId, @Nullable String volumeId, @Nullable String instanceId) {
        return requests.list(RequestDescription.reading("list the attachments of " + compartmentId, READ), page -> {
            var answer = compute.listVolumeAttachments(ListVolumeAttachmentsRequest.builder()
                    .compartmentId(compartmentId)
                    .volumeId(volumeId)
                    .instanceId(instanceId)
                    .limit(Requests.PAGE_SIZE)
                    .page(page)
                    .build());
            return new Requests.Page<>(answer.getItems().stream().map(SdkMapper::attachment), answer.getOpcNextPage());
        });
    }
}
