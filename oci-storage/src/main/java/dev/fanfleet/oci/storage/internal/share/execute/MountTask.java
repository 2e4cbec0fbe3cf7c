package dev.fanfleet.oci.storage.internal.share.execute;

import dev.fanfleet.core.internal.time.Poller;
import dev.fanfleet.oci.storage.internal.cloud.Attachment;
import dev.fanfleet.oci.storage.internal.host.BeingDetachedException;
import dev.fanfleet.oci.storage.internal.host.DetachMark;
import dev.fanfleet.oci.storage.internal.host.Disk;
import dev.fanfleet.oci.storage.internal.share.step.Step;
import java.time.Duration;

/** Mounts an attachment on its node, unless another process is detaching it. */
final class MountTask extends Task {
    private static final Duration MARK_POLL_INTERVAL = Duration.ofSeconds(2);

    private final Step.Mount step;
    private final Attachment attachment;

    MountTask(TaskContext context, Step.Mount step) {
        super(context);
        this.step = step;
        this.attachment = step.attachment();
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
        Disk disk = disks.withSecret(attachment, step.chap());
        try {
            return disks.on(step.node(), node -> node.mount(disk, step.point(), attachment.id(), ""));
        } catch (BeingDetachedException marked) {
            Poller poller = Poller.every(context.services().time(), MARK_POLL_INTERVAL);
            if (poller.until(marked.remaining(), () -> !cloud.attachments().isLive(attachment))) {
                throw marked;
            }
            return disks.on(step.node(), node -> node.mount(disk, step.point(), attachment.id(), marked.mark()));
        }
    }
}
