package dev.fanfleet.oci.storage.internal.share.execute;

import dev.fanfleet.core.FanfleetException;
import dev.fanfleet.core.WaitTimeoutException;
import dev.fanfleet.oci.storage.OciException;
import dev.fanfleet.oci.storage.internal.cloud.Attachment;
import dev.fanfleet.oci.storage.internal.cloud.Volume;
import dev.fanfleet.oci.storage.internal.share.step.Step;
import dev.fanfleet.oci.storage.internal.work.WorkerPool;
import java.util.List;
import java.util.stream.Stream;

/** Deletes a clone once its attachments and its own clones are gone. If it fails, the other tasks go on. */
final class DeleteTask extends Task {
    private final String id;
    private final List<String> knownAttachments;

    DeleteTask(TaskContext context, Step.DeleteClone step) {
        super(context);
        this.id = step.id();
        this.knownAttachments = step.knownAttachments();
        context.removing().add(id);
    }

    @Override
    Status advance() {
        if (retry.pending()) {
            return Status.WAITING;
        }
        Volume clone = cache.volume(id).orElse(null);
        if (clone == null) {
            context.progress().add(StepProgress.Kind.DELETE, id);
            return end();
        }
        if (!clone.live() || retry.removalUnderWay("clone " + id)) {
            retry.checkTimeout("clone " + id + " to be deleted");
            return Status.AWAITING_VOLUMES;
        }
        List<Attachment> attachments = cache.attachmentsOf(id);
        if (attachments.stream().anyMatch(held -> held.live() && !knownAttachments.contains(held.id()))) {
            return end(); // the next diff decides what becomes of that attachment
        }
        attachments.forEach(this::requireLeaving);
        boolean othersGoFirst = Stream.concat(
                        attachments.stream().map(Attachment::id),
                        cache.clonesOf(id).stream().map(Volume::id))
                .anyMatch(context.removing()::contains);
        if (othersGoFirst) {
            return Status.WAITING; // their tasks have timeouts of their own
        }
        if (!attachments.isEmpty() || cache.copiesOf(id) > 0 || (!clone.available() && clone.copying())) {
            retry.checkTimeout("clone " + id + " to be free of attachments and copying");
            return Status.AWAITING_BOTH;
        }
        return due(clone)
                ? retry.send(
                        WorkerPool.Kind.URGENT_REQUEST, () -> cloud.volumes().deleteOnce(id))
                : Status.WAITING;
    }

    @Override
    void fail(RuntimeException error) {
        end();
        context.journal().failRemoval(id, error);
    }

    private Status end() {
        context.removing().remove(id);
        return Status.ENDED;
    }

    private void requireLeaving(Attachment held) {
        if (!context.removing().contains(held.id())
                && (held.live() || context.journal().leftovers().containsKey(held.id()))) {
            throw new FanfleetException("The clone is still attached to "
                    + context.observer().instances().describe(held.instanceId()) + " through " + held.id() + ".");
        }
    }

    private boolean due(Volume clone) {
        try {
            return retry.removalDue(clone.copying(), "clone " + id + " to be deletable");
        } catch (OciException | WaitTimeoutException e) {
            String advice =
                    " If it is attached in a compartment that was not searched, name that with addCompartments.";
            throw retry.refused(409) ? new FanfleetException(e.getMessage() + advice, e) : e;
        }
    }
}
