package dev.fanfleet.oci.storage.internal.share;

import dev.fanfleet.core.FanfleetException;
import dev.fanfleet.oci.storage.internal.cloud.NewVolume;
import dev.fanfleet.oci.storage.internal.cloud.Volume;
import dev.fanfleet.oci.storage.internal.plan.CloneTree;
import dev.fanfleet.oci.storage.internal.plan.Layout;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Brings one volume of a layout to where nodes can be attached to it: made, available, and its own clones started. */
final class VolumeStep implements Coordinator.Step {
    private final Build build;
    private final View view;
    private final Attempts attempts;
    private final @Nullable VolumeStep parent;
    private final Deque<VolumeStep> unborn = new ArrayDeque<>();
    private final boolean plannedDetached;
    private @Nullable String id;
    private @Nullable NewVolume request;
    private String token = "";
    private boolean turn;
    private boolean usable;
    private boolean abandoned;

    VolumeStep(Build build, Layout.Part part, @Nullable VolumeStep parent) {
        this.build = build;
        this.view = build.coordinator.view;
        this.attempts = new Attempts(build.coordinator);
        this.parent = parent;
        this.id = part.volumeId();
        this.plannedDetached = part.staying().isEmpty() && part.others() == 0;
        if (parent != null) {
            parent.unborn.add(this);
        }
    }

    /** The volume's id, once nodes may attach. Attaching sooner would cut it to one clone at a time. */
    Optional<String> ready() {
        return usable && (unborn.isEmpty() || !plannedDetached) ? Optional.ofNullable(id) : Optional.empty();
    }

    /** Whether this volume is left to the next plan. */
    boolean abandoned() {
        return abandoned || (parent != null && parent.abandoned());
    }

    Optional<RuntimeException> lastingError() {
        return id == null ? attempts.lastingError() : Optional.empty();
    }

    @Override
    public boolean advance() {
        if (abandoned()) {
            return true;
        }
        if (id == null && parent != null && !create(parent)) {
            return false;
        }
        String volumeId = String.valueOf(id);
        Volume volume = requireLive(view, volumeId);
        if (volume.state() == Volume.State.FAULTY) {
            throw new FanfleetException("Volume " + volumeId + " became FAULTY. Apply again, which makes a new clone.");
        }
        if (!usable && volume.available() && (!build.survey.wanted.waitForHydration() || !volume.copying())) {
            usable = true;
            if (parent != null) {
                build.cloned.add(volumeId);
            }
            build.coordinator.news();
        }
        if (!unborn.isEmpty()) {
            feed(volume);
        }
        if (usable && unborn.isEmpty()) {
            return true;
        }
        attempts.requirePatience(
                "volume " + volumeId + (usable && !volume.copying() ? " to be free for cloning" : " to be copied"));
        return build.coordinator.watchVolumes();
    }

    static Volume requireLive(View view, String volumeId) {
        return view.volume(volumeId)
                .filter(Volume::live)
                .orElseThrow(() -> new SecondWriterException("Volume " + volumeId + " was deleted"));
    }

    /** Gives as many clones their turn as the service copies at once. */
    private void feed(Volume volume) {
        boolean attached = !view.attachmentsOf(volume.id()).isEmpty();
        if (attached && plannedDetached) {
            // Somebody attached it, so it now feeds one clone at a time. A new plan finds better parents.
            unborn.stream().filter(child -> !child.turn).forEach(child -> child.abandoned = true);
            unborn.removeIf(child -> child.abandoned);
        }
        if (volume.copying()) {
            return;
        }
        long free = CloneTree.width(attached)
                - view.copiesOf(volume.id())
                - unborn.stream().filter(child -> child.turn).count();
        unborn.stream()
                .filter(child -> !child.turn)
                .limit(Math.max(0, free))
                .toList()
                .forEach(child -> child.turn = true);
    }

    private boolean create(VolumeStep source) {
        if (!turn || attempts.pending()) {
            return false;
        }
        String sourceId = String.valueOf(source.id);
        if (request == null) {
            token = build.coordinator.context.cloud().newToken();
            request = build.clone(sourceId, token.substring(0, 8));
        }
        NewVolume clone = request;
        if (attempts.error().isPresent()) {
            Optional<Volume> made = view.clonesOf(sourceId).stream()
                    .filter(volume -> volume.live() && volume.name().equals(clone.name()))
                    .findAny();
            if (made.isPresent()) {
                born(source, made.get());
                return true;
            }
            if (!mayRetry(source, sourceId)) {
                return false;
            }
        }
        String sameToken = token;
        build.ledger.trying(clone);
        return attempts.send(
                true,
                () -> build.coordinator.context.cloud().volumes().create(clone, sameToken),
                volume -> born(source, volume));
    }

    private boolean mayRetry(VolumeStep source, String sourceId) {
        boolean attached = !view.attachmentsOf(sourceId).isEmpty();
        boolean saturated = view.copiesOf(sourceId) >= CloneTree.width(attached);
        // The error for one clone too many is not documented, so a limit error counts as that while the source is full.
        boolean limit = attempts.refused("LimitExceeded");
        // After a 404, a listing that has caught up tells a deleted source from a missing permission.
        if (((limit && !saturated) || attempts.refused(404)) && !attempts.caughtUp()) {
            return build.coordinator.watchAll();
        }
        if (!attempts.refused(409) && !(limit && saturated)) {
            throw attempts.error().orElseThrow();
        }
        if (attempts.refused("InvalidatedRetryToken")) {
            token = build.coordinator.context.cloud().newToken();
        }
        if (saturated) {
            turn = false;
            attempts.forgive();
            return false;
        }
        attempts.excuse(); // a backup, or a clone in a compartment out of sight, can hold the source for long
        return attempts.due(false, "volume " + source.id + " to be free for cloning");
    }

    private void born(VolumeStep source, Volume volume) {
        view.note(volume);
        id = volume.id();
        source.unborn.remove(this);
        source.attempts.renewPatience();
    }
}
