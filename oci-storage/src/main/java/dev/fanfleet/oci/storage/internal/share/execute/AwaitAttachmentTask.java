package dev.fanfleet.oci.storage.internal.share.execute;

import dev.fanfleet.core.FanfleetException;
import dev.fanfleet.oci.storage.internal.cloud.Attachment;
import dev.fanfleet.oci.storage.internal.cloud.Instance;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Waits until a node's attachment is complete and, where the Oracle Cloud Agent logs in, until it has. */
class AwaitAttachmentTask extends Task {
    final Instance node;

    /** Null until a new attachment has been created. */
    @Nullable
    String id;

    /** Set once it can be mounted. */
    Optional<Attachment> attached = Optional.empty();

    AwaitAttachmentTask(TaskContext context, Instance node, @Nullable String id) {
        super(context);
        this.node = node;
        this.id = id;
    }

    @Override
    Status advance() {
        Attachment attachment = cache.attachment(String.valueOf(id))
                .orElseThrow(() -> new FanfleetException("Attachment " + id + " of " + node
                        + " ended before it was ready. Either OCI could not attach it (check the instance), or a second"
                        + " writer is releasing this share."));
        if (!attachment.live()) {
            context.expected().lost(attachment);
            return Status.ENDED;
        }
        if (attachment.changing()) {
            retry.checkTimeout("attachment " + id + " of " + node + ", which is still ATTACHING");
            return Status.AWAITING_ATTACHMENTS;
        }
        String login = attachment.iscsi() == null ? "" : attachment.iscsi().loginState();
        if (login.equals("LOGIN_FAILED")) {
            throw new FanfleetException("The Oracle Cloud Agent of " + node + " failed to log in to " + id
                    + ". Check its Block Volume Management plugin, and the policy of the node's dynamic group.");
        }
        if (login.equals("LOGGING_IN")) {
            retry.checkTimeout("the Oracle Cloud Agent of " + node + " to log in to " + id);
            return Status.AWAITING_ATTACHMENTS;
        }
        attached = Optional.of(attachment);
        context.expected().add(attachment);
        context.progress().add(StepProgress.Kind.ATTACH, node.id());
        return Status.ENDED;
    }

    @Override
    void fail(RuntimeException error) {
        context.journal().failNode(node.id(), error);
    }
}
