package dev.fanfleet.oci.storage.internal.share.execute;

import dev.fanfleet.core.FanfleetException;
import dev.fanfleet.oci.storage.internal.cloud.Volume;
import dev.fanfleet.oci.storage.internal.plan.CloneTree;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Waits until a volume can take readers, and lets its clones start as fast as OCI allows. */
class VolumeTask extends Task {
    private final boolean awaitHydration;

    /** The clones of this volume that OCI has not accepted yet, and those of them that may be requested now. */
    private final Set<CloneTask> pendingClones = new LinkedHashSet<>();

    private final Set<CloneTask> admittedClones = new HashSet<>();
    private boolean attachAfterCloning;
    private boolean available;

    /** Null until a new clone has been created. */
    @Nullable
    String id;

    VolumeTask(TaskContext context, @Nullable String id, boolean awaitHydration) {
        super(context);
        this.id = id;
        this.awaitHydration = awaitHydration;
    }

    @Override
    Status advance() {
        Volume volume = current();
        if (volume.state() == Volume.State.FAULTY) {
            throw new FanfleetException("Volume " + id + " became FAULTY. Apply again, which makes a new clone.");
        }
        if (!available && volume.available() && (!awaitHydration || !volume.copying())) {
            available = true;
            becameAvailable(volume);
        }
        admitClones(volume);
        if (available && pendingClones.isEmpty()) {
            return Status.ENDED;
        }
        retry.checkTimeout(
                "volume " + id + (available && !volume.copying() ? " to be free for cloning" : " to be copied"));
        return Status.AWAITING_VOLUMES;
    }

    void becameAvailable(Volume volume) {
        context.polls().reset();
    }

    /** The volume, once nodes may be attached to it. */
    Optional<Volume> ready() {
        return available && (pendingClones.isEmpty() || !attachAfterCloning)
                ? Optional.of(current())
                : Optional.empty();
    }

    /** Whether this volume will not be made, and its nodes are left to the next diff. */
    boolean skipped() {
        return false;
    }

    void addClone(CloneTask clone, boolean whileDetached) {
        pendingClones.add(clone);
        attachAfterCloning = whileDetached;
    }

    boolean awaits(CloneTask clone) {
        return pendingClones.contains(clone);
    }

    boolean admits(CloneTask clone) {
        return admittedClones.contains(clone);
    }

    /** Takes back a clone's permission to start, because OCI had no room for it. */
    void requeue(CloneTask clone) {
        admittedClones.remove(clone);
    }

    void cloneCreated(CloneTask clone) {
        pendingClones.remove(clone);
        admittedClones.remove(clone);
        retry.restartTimeout();
    }

    /** How many more clones OCI will copy from this volume just now. */
    int freeCloneSlots() {
        String volumeId = current().id();
        return CloneTree.width(!cache.attachmentsOf(volumeId).isEmpty()) - cache.copiesOf(volumeId);
    }

    Volume current() {
        return cache.volume(String.valueOf(id))
                .filter(Volume::live)
                .orElseThrow(() -> new SecondWriterException("Volume " + id + " was deleted"));
    }

    private void admitClones(Volume volume) {
        if (attachAfterCloning && !cache.attachmentsOf(volume.id()).isEmpty()) {
            // Someone attached it, so it is now cloned one at a time. The next diff finds better parents for the rest.
            pendingClones.retainAll(admittedClones);
        }
        if (!volume.copying()) {
            admittedClones.addAll(pendingClones.stream()
                    .filter(clone -> !admits(clone))
                    .limit(Math.max(0, freeCloneSlots() - admittedClones.size()))
                    .toList());
        }
    }
}
