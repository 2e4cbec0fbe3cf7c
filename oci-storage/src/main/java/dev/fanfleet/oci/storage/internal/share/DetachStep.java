package dev.fanfleet.oci.storage.internal.share;

import static java.util.Objects.requireNonNull;

import dev.fanfleet.core.FanfleetException;
import dev.fanfleet.core.OperationInterruptedException;
import dev.fanfleet.core.internal.time.Deadline;
import dev.fanfleet.oci.storage.internal.cloud.Attachment;
import dev.fanfleet.oci.storage.internal.cloud.Instance;
import dev.fanfleet.oci.storage.internal.host.DetachMark;
import dev.fanfleet.oci.storage.internal.host.DeviceInUseException;
import dev.fanfleet.oci.storage.internal.work.Context;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;

/** Unmounts and detaches one attachment. Throws why it has to stay. */
final class DetachStep implements Coordinator.Step {
    private final Coordinator coordinator;
    private final Context context;
    private final Fleet fleet;
    private final Attachment attachment;
    private final Teardown.Unmount care;
    private final Attempts attempts;

    DetachStep(Coordinator coordinator, Fleet fleet, Attachment attachment, Teardown.Unmount care) {
        this.coordinator = coordinator;
        this.context = coordinator.context;
        this.fleet = fleet;
        this.attachment = attachment;
        this.care = care;
        this.attempts = new Attempts(coordinator);
    }

    @Override
    public boolean advance() {
        if (attempts.pending()) {
            return false;
        }
        Attachment now = coordinator.view.attachment(attachment.id()).orElse(null);
        if (now == null) {
            return true;
        }
        String what = "attachment " + now.id() + " of " + fleet.describe(now.instanceId());
        // A node has no device to check until the attachment is complete.
        if (now.changing() || attempts.removalMayYetShow(what)) {
            attempts.requirePatience(what + " to be DETACHED");
            return coordinator.watchAttachments();
        }
        boolean explained = coordinator.view.copiesOf(now.volumeId()) > 0
                || Stream.of(now.instanceId(), now.volumeId())
                        .flatMap(id -> coordinator.view.attachmentsOf(id).stream())
                        .anyMatch(Attachment::changing);
        if (!attempts.dueForRemoval(explained, what + " to be detachable")) {
            return false;
        }
        Optional<Instance> node = care == Teardown.Unmount.SKIP ? Optional.empty() : fleet.find(now.instanceId());
        return attempts.send(false, () -> unmountAndDetach(now, node), sent -> {});
    }

    /** Runs on a worker. A request that is delayed or repeated is preceded by another unmount. */
    private boolean unmountAndDetach(Attachment now, Optional<Instance> node) {
        AtomicReference<Deadline> fresh = new AtomicReference<>(unmount(now, node));
        context.cloud().attachments().detachOnce(now.id(), () -> {
            if (requireNonNull(fresh.get()).passed()) {
                fresh.set(unmount(now, node));
            }
        });
        return true;
    }

    /** Returns the time by which the detach must be sent. */
    private Deadline unmount(Attachment now, Optional<Instance> node) {
        if (care != Teardown.Unmount.SKIP && node.filter(Instance::down).isEmpty()) {
            try {
                new NodeDisks(context)
                        .unmount(
                                node.orElseThrow(() -> new NodeDisks.Unreached(Fleet.notFound(now.instanceId()), null)),
                                now);
            } catch (OperationInterruptedException e) {
                throw e;
            } catch (RuntimeException e) {
                excuse(e);
            }
        }
        return context.time().deadline(DetachMark.SEND_WITHIN);
    }

    /** Throws unless the volume may be detached in spite of the error. */
    private void excuse(RuntimeException error) {
        boolean unreached = error instanceof NodeDisks.Unreached;
        if (care == Teardown.Unmount.TRY && !(error instanceof DeviceInUseException)) {
            return;
        }
        if (!unreached) {
            throw error;
        }
        boolean wentDown = context.cloud()
                .instances()
                .find(attachment.instanceId())
                .filter(Instance::down)
                .isPresent();
        if (care != Teardown.Unmount.IF_REACHABLE && !wentDown) {
            throw new FanfleetException(
                    error.getMessage()
                            + " The volume may be in use there. Once it is not, release with UnreachableNodes.DETACH.",
                    error);
        }
    }
}
