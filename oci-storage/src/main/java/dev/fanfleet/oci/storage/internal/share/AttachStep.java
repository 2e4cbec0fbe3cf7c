package dev.fanfleet.oci.storage.internal.share;

import dev.fanfleet.core.FanfleetException;
import dev.fanfleet.core.OperationInterruptedException;
import dev.fanfleet.oci.storage.internal.cloud.Attachment;
import dev.fanfleet.oci.storage.internal.cloud.Cloud;
import dev.fanfleet.oci.storage.internal.cloud.Instance;
import dev.fanfleet.oci.storage.internal.cloud.NewAttachment;
import dev.fanfleet.oci.storage.internal.cloud.Volume;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Gives one node its attachment, or records why it has none. */
final class AttachStep implements Coordinator.Step {
    private final Build build;
    private final View view;
    private final Cloud cloud;
    private final Attempts attempts;
    private final Instance node;
    private final VolumeStep volume;
    private final Set<String> refusedDevices = new HashSet<>();
    private @Nullable String id;
    private @Nullable NewAttachment request;
    private String token = "";
    private int errorsExamined;

    /** {@code id} is that of an attachment which an earlier call began. */
    AttachStep(Build build, Instance node, VolumeStep volume, @Nullable String id) {
        this.build = build;
        this.view = build.coordinator.view;
        this.cloud = build.coordinator.context.cloud();
        this.attempts = new Attempts(build.coordinator);
        this.node = node;
        this.volume = volume;
        this.id = id;
    }

    /** Records an error that came while the work was being stopped for another reason. */
    void reportLastingError() {
        if (id == null) {
            attempts.lastingError()
                    .filter(e -> !(e instanceof OperationInterruptedException))
                    .ifPresent(e -> build.ledger.fail(node.id(), e));
        }
    }

    @Override
    public boolean advance() {
        try {
            return id != null ? await(id) : !attempts.pending() && attach();
        } catch (OperationInterruptedException | SecondWriterException e) {
            throw e;
        } catch (RuntimeException e) {
            build.ledger.fail(node.id(), e);
            return true;
        }
    }

    private boolean await(String attachmentId) {
        Attachment attachment = view.attachment(attachmentId)
                .orElseThrow(() -> new FanfleetException("Attachment " + attachmentId + " of " + node
                        + " ended before it was ready. Either OCI could not attach it (check the instance), or a second"
                        + " writer is releasing this share."));
        if (!attachment.live()) {
            build.confirmation.lost(attachment);
            return true;
        }
        if (attachment.changing()) {
            attempts.requirePatience("attachment " + attachmentId + " of " + node + ", which is still ATTACHING");
            return build.coordinator.watchAttachments();
        }
        String login = attachment.iscsi() == null ? "" : attachment.iscsi().loginState();
        if (login.equals("LOGIN_FAILED")) {
            throw new FanfleetException("The Oracle Cloud Agent of " + node + " failed to log in to " + attachmentId
                    + ". Check its Block Volume Management plugin, and the policy of the node's dynamic group.");
        }
        if (login.equals("LOGGING_IN")) {
            attempts.requirePatience("the Oracle Cloud Agent of " + node + " to log in to " + attachmentId);
            return build.coordinator.watchAttachments();
        }
        build.confirmation.expect(attachment);
        build.attached.add(node.id());
        return true;
    }

    private boolean attach() {
        Optional<String> ready = volume.ready();
        if (ready.isEmpty()) {
            return volume.abandoned();
        }
        String volumeId = VolumeStep.requireLive(view, ready.get()).id();
        List<Attachment> held = view.attachmentsOf(node.id());
        for (Attachment other : held) {
            if (other.live() && build.survey.share.owns(other, view)) {
                id = other.id(); // made by a request whose reply was lost, or by a process that died
                return await(other.id());
            }
        }
        boolean takenByAnotherShare =
                held.stream().anyMatch(other -> other.live() && other.volumeId().equals(volumeId) && other.readOnly());
        if (takenByAnotherShare) {
            return true; // the next plan gives this node another volume
        }
        if (request != null && attempts.error().isPresent() && !mayRetry(request, held)) {
            return false;
        }
        NewAttachment next = build.survey.wiring.request(node, volumeId, build.survey.label, device(held));
        if (!next.equals(request) || attempts.refused("InvalidatedRetryToken")) {
            request = next;
            token = cloud.newToken();
        }
        String sameToken = token;
        build.ledger.trying(next);
        return attempts.send(false, () -> cloud.attachments().attach(next, sameToken), attachment -> {
            view.note(attachment);
            id = attachment.id();
        });
    }

    private @Nullable String device(List<Attachment> held) {
        List<String> obstacles = build.survey.wiring.obstacles(
                node, held.stream().filter(Attachment::live).toList());
        if (!obstacles.isEmpty()) {
            throw new FanfleetException(node + " " + String.join(" It also ", obstacles));
        }
        Set<String> taken = new HashSet<>(refusedDevices);
        held.stream().map(Attachment::device).filter(Objects::nonNull).forEach(taken::add);
        Optional<String> device = build.survey.wiring.device(node, taken);
        if (device.isEmpty() && node.consistentDevicePaths()) {
            throw new FanfleetException(node + " has no free device path. Detach a volume.");
        }
        return device.orElse(null);
    }

    /** Tells a passing refusal from a lasting one, which it throws. */
    private boolean mayRetry(NewAttachment last, List<Attachment> held) {
        RuntimeException error = attempts.error().orElseThrow();
        boolean mayBeTheDevice = last.device() != null && attempts.refused("InvalidParameter");
        if (attempts.refused(404) && !attempts.caughtUp()) {
            return build.coordinator.watchAll(); // a listing that has caught up shows whether the volume was deleted
        }
        if (!attempts.refused(409) && !mayBeTheDevice) {
            throw error;
        }
        List<Attachment> neighbours = view.attachmentsOf(last.volumeId());
        neighbours.stream()
                .flatMap(other -> Survey.blocking(other).stream())
                .findFirst()
                .ifPresent(writer -> {
                    throw new FanfleetException("Cannot attach " + node + ". " + writer, error);
                });
        if (held.stream()
                .anyMatch(other ->
                        other.live() && last.device() != null && last.device().equals(other.device()))) {
            return true;
        }
        boolean explained = view.copiesOf(last.volumeId()) > 0
                || view.volume(last.volumeId()).filter(Volume::copying).isPresent()
                || Stream.concat(held.stream(), neighbours.stream()).anyMatch(Attachment::changing);
        if (errorsExamined < attempts.errors() && (mayBeTheDevice || (!explained && attempts.errors() > 1))) {
            errorsExamined = attempts.errors();
            if (deviceWasTaken(last, error)) {
                return true;
            }
        }
        if (mayBeTheDevice) {
            throw error;
        }
        return attempts.due(explained, "volume " + last.volumeId() + " to take " + node);
    }

    /** Asks the instance itself for what listings do not show. */
    private boolean deviceWasTaken(NewAttachment last, RuntimeException error) {
        cloud.instances().find(node.id()).filter(now -> !now.running()).ifPresent(now -> {
            throw new FanfleetException(node + " is " + now.state() + ", and must be RUNNING.", error);
        });
        if (last.device() == null) {
            return false;
        }
        List<String> free = cloud.instances().freeDevices(node.id());
        if (free.contains(last.device())) {
            return false;
        }
        if (build.survey.wanted.device().isPresent()) {
            return false;
        }
        Wiring.DEVICES.stream().filter(path -> !free.contains(path)).forEach(refusedDevices::add);
        return true;
    }
}
