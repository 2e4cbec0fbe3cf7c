package dev.fanfleet.oci.storage.internal.share.execute;

import dev.fanfleet.oci.storage.internal.cloud.Attachment;
import dev.fanfleet.oci.storage.internal.share.step.Step;

/** Reads an attachment by id, to check that nobody has detached it. */
final class ConfirmTask extends Task {
    private final Attachment attachment;
    private boolean live;

    ConfirmTask(TaskContext context, Step.Confirm step) {
        super(context);
        this.attachment = step.attachment();
    }

    @Override
    Status advance() {
        if (!retry.runOnce(() -> cloud.attachments().isLive(attachment), answer -> live = answer)) {
            return Status.WAITING;
        }
        if (!live) {
            context.expected().lost(attachment);
        }
        return Status.ENDED;
    }
}
