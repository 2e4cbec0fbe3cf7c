package dev.fanfleet.oci.storage.internal.share.execute;

import dev.fanfleet.core.internal.time.Deadline;
import dev.fanfleet.oci.storage.internal.cloud.Attachment;
import dev.fanfleet.oci.storage.internal.cloud.Instance;
import dev.fanfleet.oci.storage.internal.host.Disk;
import dev.fanfleet.oci.storage.internal.share.observe.InstanceCache;
import java.util.Optional;

/**
 * The end of a {@link DetachTask}: sees to it that the node has no session left with a disk that is DETACHED. The volume is
 * free either way, so a failure is only a warning.
 */
final class LogoutTask extends Task {
    private final Attachment attachment;
    private final Optional<Instance> nodeWithOcid;
    private final Deadline agentLimit;

    /** @param nodeWithOcid the node, if its unmount said that ocid runs there */
    LogoutTask(TaskContext context, Attachment attachment, Optional<Instance> nodeWithOcid) {
        super(context);
        this.attachment = attachment;
        this.nodeWithOcid = nodeWithOcid;
        this.agentLimit = context.services().time().deadline(context.services().agentLogoutLimit());
    }

    @Override
    Status advance() {
        if (nodeWithOcid.isPresent()) {
            return retry.runOnce(() -> logOut(nodeWithOcid.get()), done -> {}) ? Status.ENDED : Status.WAITING;
        }
        InstanceCache instances = context.observer().instances();
        String nodeId = attachment.instanceId();
        if (cache.detached(attachment.id()).filter(Attachment::agentLoggedIn).isEmpty()
                || instances.find(nodeId).filter(Instance::running).isEmpty()) {
            return Status.ENDED;
        }
        if (!agentLimit.passed()) {
            return Status.AWAITING_ATTACHMENTS;
        }
        warn("The Oracle Cloud Agent of " + instances.describe(nodeId) + " has not logged out of " + attachment.id()
                + ". Check its Block Volume Management plugin.");
        return Status.ENDED;
    }

    private boolean logOut(Instance node) {
        context.disks().runOrWarn(node, commands -> commands.logOut(Disk.of(attachment)));
        return true;
    }

    private void warn(String message) {
        context.services().events().warning("detach", message);
    }
}
