package dev.fanfleet.oci.storage.internal.share.execute;

import dev.fanfleet.core.FanfleetException;
import dev.fanfleet.oci.storage.internal.cloud.Attachment;
import dev.fanfleet.oci.storage.internal.cloud.NewAttachment;
import dev.fanfleet.oci.storage.internal.cloud.Volume;
import dev.fanfleet.oci.storage.internal.share.label.ShareLabel;
import dev.fanfleet.oci.storage.internal.share.step.AttachmentPolicy;
import dev.fanfleet.oci.storage.internal.share.step.Step;
import dev.fanfleet.oci.storage.internal.work.WorkerPool;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Attaches a node once its volume is ready, and then waits for the attachment. */
final class AttachTask extends AwaitAttachmentTask {
    private final VolumeTask volume;
    private final int part;
    private final AttachmentPolicy policy;

    /** Device paths that the instance reports as taken, though no listed attachment has them. */
    private final Set<String> takenDevices = new HashSet<>();

    private @Nullable NewAttachment request;
    private String retryToken = "";
    private int errorsExamined;

    AttachTask(TaskContext context, Step.Attach step) {
        super(context, step.node(), null);
        this.volume = context.volume(step.volumeKey());
        this.part = step.part();
        this.policy = step.policy();
    }

    @Override
    Status advance() {
        if (id != null) {
            return super.advance();
        }
        Optional<Volume> ready = retry.pending() ? Optional.empty() : volume.ready();
        if (ready.isEmpty()) {
            return volume.skipped() ? Status.ENDED : Status.WAITING;
        }
        String volumeId = ready.get().id();
        List<Attachment> held = cache.attachmentsOf(node.id());
        List<Attachment> live = held.stream().filter(Attachment::live).toList();
        for (Attachment other : live) {
            if (context.observer().share().owns(other, cache::volume)
                    && ShareLabel.of(other).orElseThrow().part() == part) {
                id = other.id(); // made by a request whose reply was lost, or by a process that died
                return super.advance();
            }
        }
        if (live.stream().anyMatch(other -> other.volumeId().equals(volumeId) && other.readOnly())) {
            return Status.ENDED; // another share was faster; the next diff gives this node another volume
        }
        if (request != null && retry.error().isPresent() && !mayRetry(request, held)) {
            return Status.WAITING;
        }
        return send(policy.request(node, volumeId, part, held, unavailableDevices()));
    }

    /** The node's other parts may have asked for paths that no reply or listing shows yet. */
    private Set<String> unavailableDevices() {
        Set<String> paths = new HashSet<>(takenDevices);
        for (AwaitAttachmentTask task : context.attaching(node)) {
            if (!task.equals(this)
                    && task instanceof AttachTask other
                    && other.request != null
                    && other.request.device() != null) {
                paths.add(other.request.device());
            }
        }
        return paths;
    }

    @Override
    void failLate(RuntimeException error) {
        if (id == null) {
            fail(error);
        }
    }

    private Status send(NewAttachment next) {
        if (!next.equals(request) || retry.refused("InvalidatedRetryToken")) {
            request = next;
            retryToken = cloud.newToken();
        }
        String token = retryToken;
        context.journal().requesting(next.volumeId(), node.id());
        return retry.send(WorkerPool.Kind.REQUEST, () -> cloud.attachments().attach(next, token), attachment -> {
            cache.put(attachment);
            id = attachment.id();
        });
    }

    /** Throws the last error if it is permanent. */
    private boolean mayRetry(NewAttachment last, List<Attachment> held) {
        RuntimeException error = retry.error().orElseThrow();
        String device = last.device();
        boolean mayBeTheDevice = device != null && retry.refused("InvalidParameter");
        if (retry.refused(404) && !retry.listingsCaughtUp()) {
            return false; // a listing that has caught up shows whether the volume was deleted
        }
        if (!retry.refused(409) && !mayBeTheDevice) {
            throw error;
        }
        List<Attachment> onVolume = cache.attachmentsOf(last.volumeId());
        for (Attachment other : onVolume) {
            AttachmentPolicy.blockedBy(other).ifPresent(writer -> {
                throw new FanfleetException("Cannot attach " + node + ". " + writer, error);
            });
        }
        if (device != null && held.stream().anyMatch(other -> other.live() && device.equals(other.device()))) {
            return true;
        }
        boolean causeIsVisible = cache.copiesOf(last.volumeId()) > 0
                || volume.current().copying()
                || Stream.concat(held.stream(), onVolume.stream()).anyMatch(Attachment::changing);
        if (errorsExamined < retry.errors() && (mayBeTheDevice || (!causeIsVisible && retry.errors() > 1))) {
            errorsExamined = retry.errors();
            requireRunning(error);
            if (device != null && deviceWasTaken(device)) {
                return true;
            }
        }
        if (mayBeTheDevice) {
            throw error;
        }
        return retry.due(causeIsVisible, "volume " + last.volumeId() + " to take " + node);
    }

    private void requireRunning(RuntimeException error) {
        cloud.instances().find(node.id()).filter(now -> !now.running()).ifPresent(now -> {
            throw new FanfleetException(node + " is " + now.state() + ", and must be RUNNING.", error);
        });
    }

    /** Asks the instance for its free paths, and returns whether another one is worth a try. */
    private boolean deviceWasTaken(String device) {
        List<String> free = cloud.instances().freeDevices(node.id());
        if (free.contains(device) || policy.wanted().device().isPresent()) {
            return false;
        }
        AttachmentPolicy.DEVICES.stream().filter(path -> !free.contains(path)).forEach(takenDevices::add);
        return true;
    }
}
