package dev.fanfleet.oci.storage.internal.share;

import dev.fanfleet.core.FanfleetException;
import dev.fanfleet.oci.storage.internal.cloud.Attachment;
import dev.fanfleet.oci.storage.internal.cloud.Instance;
import dev.fanfleet.oci.storage.internal.host.DeviceInUseException;
import dev.fanfleet.oci.storage.internal.host.Disk;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Unmounts and detaches one attachment. Throws why it has to stay. */
final class DetachStep implements Coordinator.Step {
    private final Coordinator coordinator;
    private final Fleet fleet;
    private final Attachment attachment;
    private final Teardown.Unmount care;
    private final Attempts attempts;
    private boolean unmounting;
    private boolean unmounted;
    private @Nullable RuntimeException unmountError;

    DetachStep(Coordinator coordinator, Fleet fleet, Attachment attachment, Teardown.Unmount care) {
        this.coordinator = coordinator;
        this.fleet = fleet;
        this.attachment = attachment;
        this.care = care;
        this.attempts = new Attempts(coordinator);
        this.unmounted = care == Teardown.Unmount.SKIP || attachment.changing();
    }

    @Override
    public boolean advance() {
        if (unmounting || attempts.pending()) {
            return false;
        }
        Attachment now = coordinator.view.attachment(attachment.id()).orElse(null);
        if (now == null) {
            return true;
        }
        String what = "attachment " + now.id() + " of " + fleet.describe(now.instanceId());
        if (!now.live() || attempts.removalMayYetShow(what)) {
            attempts.requirePatience(what + " to be DETACHED");
            return coordinator.watchAttachments();
        }
        if (!unmounted && !unmount(now)) {
            return false;
        }
        boolean explained = coordinator.view.copiesOf(now.volumeId()) > 0
                || Stream.of(now.instanceId(), now.volumeId())
                        .flatMap(id -> coordinator.view.attachmentsOf(id).stream())
                        .anyMatch(Attachment::changing);
        return attempts.dueForRemoval(explained, what + " to be detachable")
                && attempts.send(
                        false,
                        () -> {
                            coordinator.context.cloud().attachments().detachOnce(now.id());
                            return true;
                        },
                        sent -> {});
    }

    private boolean unmount(Attachment now) {
        Instance node = fleet.find(now.instanceId()).orElse(null);
        if (node == null) {
            unmountError = new NodeDisks.Unreached(Fleet.notFound(now.instanceId()), null);
        }
        if (unmountError != null) {
            excuse(unmountError);
            unmounted = true;
        } else if (node == null || node.down()) {
            unmounted = true;
        } else {
            unmounting = true;
            coordinator.workers.submit(
                    false,
                    () -> new NodeDisks(coordinator.context).on(node, host -> {
                        host.unmount(Disk.of(now));
                        return true;
                    }),
                    done -> {
                        unmounting = false;
                        unmounted = true;
                    },
                    e -> {
                        unmounting = false;
                        unmountError = e;
                    });
        }
        return unmounted;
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
        boolean wentDown = coordinator
                .context
                .cloud()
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
