package dev.fanfleet.oci.storage.internal.share.execute;

import dev.fanfleet.core.FanfleetException;
import dev.fanfleet.core.OperationInterruptedException;
import dev.fanfleet.core.internal.time.Deadline;
import dev.fanfleet.oci.storage.internal.cloud.Attachment;
import dev.fanfleet.oci.storage.internal.cloud.Instance;
import dev.fanfleet.oci.storage.internal.host.DetachMark;
import dev.fanfleet.oci.storage.internal.host.DeviceInUseException;
import dev.fanfleet.oci.storage.internal.host.Disk;
import dev.fanfleet.oci.storage.internal.share.observe.InstanceCache;
import dev.fanfleet.oci.storage.internal.share.step.Step;
import dev.fanfleet.oci.storage.internal.share.step.UnmountPolicy;
import dev.fanfleet.oci.storage.internal.work.WorkerPool;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Unmounts and detaches one attachment. If it fails, the attachment stays and the other tasks go on. */
final class DetachTask extends Task {
    private final Attachment attachment;
    private final UnmountPolicy policy;

    /** When the last unmount becomes too old to detach on. Used by one worker at a time. */
    private @Nullable Deadline unmountExpiry;

    private volatile Optional<Instance> nodeWithOcid = Optional.empty();
    private @Nullable LogoutTask logout;

    DetachTask(TaskContext context, Step.Detach step) {
        super(context);
        this.attachment = step.attachment();
        this.policy = step.unmount();
        context.expected().remove(attachment);
        context.removing().add(attachment.id());
    }

    @Override
    Status advance() {
        if (retry.pausesAfter(DeviceInUseException.class, context.waits().diskInUse(), () -> {}) || retry.pending()) {
            return Status.WAITING;
        }
        Attachment now = cache.attachment(attachment.id()).orElse(null);
        if (now == null) {
            return logOut();
        }
        InstanceCache instances = context.observer().instances();
        String what = "attachment " + now.id() + " of " + instances.describe(now.instanceId());
        // While it is ATTACHING, the node has no device that could be checked.
        if (now.changing() || retry.removalUnderWay(what)) {
            retry.checkTimeout(what + " to be DETACHED");
            return Status.AWAITING_ATTACHMENTS;
        }
        boolean causeIsVisible = cache.copiesOf(now.volumeId()) > 0
                || Stream.of(now.instanceId(), now.volumeId())
                        .flatMap(id -> cache.attachmentsOf(id).stream())
                        .anyMatch(Attachment::changing);
        if (!retry.removalDue(causeIsVisible, what + " to be detachable")) {
            return Status.WAITING;
        }
        Optional<Instance> node = policy == UnmountPolicy.SKIP ? Optional.empty() : instances.find(now.instanceId());
        unmountExpiry = null;
        return retry.send(WorkerPool.Kind.REQUEST, () -> {
            ensureUnmounted(now, node);
            cloud.attachments().detachOnce(now.id(), () -> ensureUnmounted(now, node));
        });
    }

    @Override
    void fail(RuntimeException error) {
        context.removing().remove(attachment.id());
        context.journal().failRemoval(attachment.id(), error);
    }

    /** Whether OCI has yet to accept the detach. */
    boolean notBegun() {
        return !retry.accepted()
                && cache.attachment(attachment.id()).filter(Attachment::live).isPresent();
    }

    /** Leaves the attachment as it is. */
    void giveUp() {
        fail(new FanfleetException(retry.error()
                .filter(error -> !(error instanceof OperationInterruptedException))
                .map(Throwable::getMessage)
                .orElse("It does not answer, or its disk is still in use.")));
    }

    private Status logOut() {
        if (logout == null) {
            context.removing().remove(attachment.id());
            context.progress().add(StepProgress.Kind.DETACH, attachment.instanceId());
            logout = new LogoutTask(context, attachment, nodeWithOcid);
        }
        return logout.advance();
    }

    /** Runs on a worker, before the request is queued and again just before each try of it is sent. */
    private void ensureUnmounted(Attachment now, Optional<Instance> node) {
        boolean recent = unmountExpiry != null && !unmountExpiry.passed();
        if (recent
                || policy == UnmountPolicy.SKIP
                || node.filter(Instance::down).isPresent()) {
            return;
        }
        try {
            boolean ocidRuns = context.disks()
                    .on(
                            node.orElseThrow(() ->
                                    new NodeDisks.UnreachedException(InstanceCache.notFound(now.instanceId()), null)),
                            commands -> commands.unmountAndMark(Disk.of(now), now.id()));
            nodeWithOcid = ocidRuns ? node : Optional.empty();
        } catch (NodeDisks.UnreachedException e) {
            if (policy == UnmountPolicy.REQUIRED
                    && cloud.instances()
                            .find(now.instanceId())
                            .filter(Instance::down)
                            .isEmpty()) {
                throw new FanfleetException(
                        e.getMessage()
                                + " The volume may be in use there. Once it is not, release with UnreachableNodes.DETACH.",
                        e);
            }
            if (policy == UnmountPolicy.IF_REACHABLE) {
                context.services().events().warning("detach", e.getMessage() + " It is detached without unmounting.");
            }
        } catch (RuntimeException e) {
            if (policy != UnmountPolicy.BEST_EFFORT
                    || e instanceof DeviceInUseException
                    || e instanceof OperationInterruptedException) {
                throw e;
            }
        }
        unmountExpiry = context.services().time().deadline(DetachMark.SEND_WITHIN);
    }
}
