package dev.fanfleet.oci.storage.internal.share.execute;

import dev.fanfleet.oci.storage.internal.cloud.NewVolume;
import dev.fanfleet.oci.storage.internal.cloud.Volume;
import dev.fanfleet.oci.storage.internal.share.label.ShareLabel;
import dev.fanfleet.oci.storage.internal.share.step.Step;
import dev.fanfleet.oci.storage.internal.work.WorkerPool;
import java.util.Map;

/** Creates a clone when its parent admits it, and then waits for it as for any volume. */
final class CloneTask extends VolumeTask {
    private final VolumeTask parent;
    private final NewVolume template;

    /** Unique, so that the clone can be recognized after a lost reply. */
    private final String name;

    private String retryToken;

    CloneTask(TaskContext context, Step.CreateClone step) {
        super(context, null, step.hydrated());
        this.parent = context.volume(step.parentKey());
        this.template = step.template();
        this.retryToken = cloud.newToken();
        this.name = template.name() + "-" + retryToken.substring(0, 8);
        parent.addClone(this, step.parentDetached());
    }

    @Override
    Status advance() {
        if (skipped()) {
            return Status.ENDED;
        }
        if (id == null && parent.admits(this) && !retry.pending()) {
            create(parent.current().id());
        }
        return id == null ? Status.WAITING : super.advance();
    }

    @Override
    void becameAvailable(Volume volume) {
        super.becameAvailable(volume);
        context.progress().add(StepProgress.Kind.CLONE, volume.id());
    }

    @Override
    boolean skipped() {
        return id == null && (!parent.awaits(this) || parent.skipped());
    }

    @Override
    void failLate(RuntimeException error) {
        if (id == null) {
            context.journal().addLateError(error);
        }
    }

    private void create(String parentId) {
        if (retry.error().isPresent()) {
            cache.clonesOf(parentId).stream()
                    .filter(volume -> volume.live() && volume.name().equals(name))
                    .findAny()
                    .ifPresent(this::created);
            if (id != null || !mayRetry(parentId)) {
                return;
            }
        }
        NewVolume request = template.asClone(name, parentId, Map.of(ShareLabel.PARENT_TAG, parentId));
        String token = retryToken;
        context.journal().requesting(parentId, name);
        retry.send(WorkerPool.Kind.URGENT_REQUEST, () -> cloud.volumes().create(request, token), this::created);
    }

    /** Throws the last error if it is permanent. */
    private boolean mayRetry(String parentId) {
        boolean parentFull = parent.freeCloneSlots() <= 0;
        // OCI does not document the error for one clone too many, so a limit error counts as that while the parent is
        // full.
        boolean limit = retry.refused("LimitExceeded");
        // After a 404, a listing that has caught up distinguishes a deleted parent from a missing permission.
        if (((limit && !parentFull) || retry.refused(404)) && !retry.listingsCaughtUp()) {
            return false;
        }
        // Another clone may have filled the parent when the request was refused, and have been copied since.
        boolean mayHaveBeenFull =
                retry.errors() < 3 && !cache.clonesOf(parentId).isEmpty();
        if (!retry.refused(409) && !(limit && (parentFull || mayHaveBeenFull))) {
            throw retry.error().orElseThrow();
        }
        if (retry.refused("InvalidatedRetryToken")) {
            retryToken = cloud.newToken();
        }
        if (parentFull) {
            parent.requeue(this);
            retry.clearError();
            return false;
        }
        retry.restartConflictLimit(); // a backup, or a clone in a compartment that is not listed, can hold the
        // parent for long
        return retry.due(false, "volume " + parentId + " to be free for cloning");
    }

    private void created(Volume volume) {
        cache.put(volume);
        id = volume.id();
        parent.cloneCreated(this);
    }
}
