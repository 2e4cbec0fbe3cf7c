package dev.fanfleet.oci.storage.internal.share.execute;

import dev.fanfleet.core.internal.text.MessageText;
import dev.fanfleet.core.internal.time.Poller;
import dev.fanfleet.oci.storage.internal.cloud.Attachment;
import dev.fanfleet.oci.storage.internal.cloud.Volume;
import dev.fanfleet.oci.storage.internal.host.BeingDetachedException;
import dev.fanfleet.oci.storage.internal.host.DetachMark;
import dev.fanfleet.oci.storage.internal.host.Disk;
import dev.fanfleet.oci.storage.internal.share.step.Step;
import java.time.Duration;
import java.util.Optional;

/** Mounts an attachment on its node, unless another process is detaching it. */
final class MountTask extends Task {
    private static final Duration MARK_POLL_INTERVAL = Duration.ofSeconds(2);

    private final Step.Mount step;
    private final Attachment attachment;
    private final Optional<Volume> volume;

    MountTask(TaskContext context, Step.Mount step) {
        super(context);
        this.step = step;
        this.attachment = step.attachment();
        this.volume = cache.volume(attachment.volumeId());
        context.expected().add(attachment);
    }

    @Override
    Status advance() {
        if (!retry.runOnce(this::mount, changed -> context.journal().mounted(attachment))) {
            return Status.WAITING;
        }
        context.progress().add(StepProgress.Kind.MOUNT, step.node().id());
        return Status.ENDED;
    }

    @Override
    void fail(RuntimeException error) {
        if (!cloud.attachments().isLive(attachment)) {
            context.expected().lost(attachment);
        } else if (error instanceof BeingDetachedException) {
            throw new SecondWriterException(String.valueOf(error.getMessage()));
        } else {
            failLate(error);
        }
    }

    @Override
    void failLate(RuntimeException error) {
        context.journal().failNode(step.node().id(), error);
    }

    /** Runs on a worker. If the disk has a {@link DetachMark}, this waits to see whether the detach comes. */
    private boolean mount() {
        NodeDisks disks = new NodeDisks(context.services());
        Disk disk = disks.toLogIn(attachment, volume, step.chap());
        try {
            return disks.on(step.node(), node -> node.mount(disk, step.point(), attachment.id(), ""));
        } catch (BeingDetachedException marked) {
            context.services()
                    .events()
                    .warning(
                            "mount",
                            "A release unmounted the disk of " + step.node() + " a moment ago. Waiting up to "
                                    + MessageText.duration(marked.remaining()) + " to see whether it is detached.");
            Poller poller = Poller.every(context.services().time(), MARK_POLL_INTERVAL);
            if (poller.until(marked.remaining(), () -> !cloud.attachments().isLive(attachment))) {
                throw marked;
            }
            return disks.on(step.node(), node -> node.mount(disk, step.point(), attachment.id(), marked.mark()));
        }
    }
}
