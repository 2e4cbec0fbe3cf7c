package dev.fanfleet.oci.storage.internal.share;

import dev.fanfleet.core.FanfleetException;
import dev.fanfleet.core.OperationInterruptedException;
import dev.fanfleet.core.WaitTimeoutException;
import dev.fanfleet.core.internal.event.Events;
import dev.fanfleet.oci.storage.OciException;
import dev.fanfleet.oci.storage.internal.cloud.Attachment;
import dev.fanfleet.oci.storage.internal.cloud.Volume;
import dev.fanfleet.oci.storage.internal.work.Context;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;

/** Removes attachments and clones: unmount, log out, detach, delete. What cannot go holds nothing else up. */
final class Teardown {
    /** What has to happen on a node before its volume is detached. */
    enum Unmount {
        /** Nothing can be mounted. */
        SKIP,
        /** Only a device that is found in use stays. */
        TRY,
        /** As {@link #MUST}, except on a node that cannot be reached. */
        IF_REACHABLE,
        MUST
    }

    private final Coordinator coordinator;
    private final View view;
    private final Fleet fleet;
    private final Map<String, String> left;
    private final Set<String> going = new HashSet<>();
    /** The attachments that {@link #clear} will get to, though a lagging listing hid them at first. */
    private Predicate<Attachment> stillToCome = attachment -> false;

    /** Writes what it could not remove into {@code left}, by id, with the reason. */
    Teardown(Coordinator coordinator, Fleet fleet, Map<String, String> left) {
        this.coordinator = coordinator;
        this.view = coordinator.view;
        this.fleet = fleet;
        this.left = left;
    }

    /** The care that an attachment from an earlier call needs. */
    static Unmount usual(Context context, Attachment attachment, boolean detachUnreachable) {
        boolean mounted = Label.of(attachment).filter(Label::mounted).isPresent();
        boolean findable = attachment.iscsi() != null || attachment.device() != null;
        if (!mounted && (context.shells().isEmpty() || !findable)) {
            return Unmount.SKIP;
        }
        return detachUnreachable ? Unmount.IF_REACHABLE : Unmount.MUST;
    }

    /** Removes all of a share that the filters take, until a look after {@code settled} finds no more. False if there was none. */
    boolean clear(
            ShareId share,
            Predicate<Attachment> attachments,
            Predicate<Volume> clones,
            Function<Attachment, Unmount> care,
            long settled) {
        stillToCome = attachment ->
                share.owns(attachment, view) && attachments.test(attachment) && !left.containsKey(attachment.id());
        boolean found = false;
        while (true) {
            List<Attachment> detach =
                    share.attachments(view).stream().filter(stillToCome).toList();
            List<Volume> delete = share.clones(view).stream()
                    .filter(clone -> clones.test(clone) && !left.containsKey(clone.id()))
                    .toList();
            if (!detach.isEmpty() || !delete.isEmpty()) {
                found = true;
                remove(detach, delete, care);
            } else if (view.lookedSince(settled)) {
                return found;
            }
            view.lookAfter(settled);
        }
    }

    void remove(List<Attachment> detach, List<Volume> delete, Function<Attachment, Unmount> care) {
        fleet.find(detach.stream()
                .filter(attachment -> attachment.live() && care.apply(attachment) != Unmount.SKIP)
                .map(Attachment::instanceId)
                .toList());
        Events events = coordinator.context.events();
        Progress detached = new Progress(events, "detach", detach.size(), "node", "Detaching", "detached");
        Progress deleted = new Progress(events, "delete", delete.size(), "clone", "Deleting", "deleted");
        List<Coordinator.Step> steps = new ArrayList<>();
        for (Attachment attachment : detach) {
            DetachStep step = new DetachStep(coordinator, fleet, attachment, care.apply(attachment));
            steps.add(guarded(attachment.id(), step, () -> detached.add(attachment.instanceId())));
        }
        for (Volume clone : delete) {
            Attempts attempts = new Attempts(coordinator);
            steps.add(guarded(clone.id(), () -> delete(clone.id(), attempts), () -> deleted.add(clone.id())));
        }
        coordinator.run(steps, () -> {});
        detached.finish();
        deleted.finish();
    }

    private Coordinator.Step guarded(String id, Coordinator.Step step, Runnable done) {
        going.add(id);
        return () -> {
            try {
                if (!step.advance()) {
                    return false;
                }
                if (view.volume(id).isEmpty()) {
                    done.run();
                }
            } catch (OperationInterruptedException e) {
                throw e;
            } catch (RuntimeException e) {
                left.put(id, e instanceof FanfleetException ? String.valueOf(e.getMessage()) : e.toString());
            }
            going.remove(id);
            return true;
        };
    }

    private boolean delete(String id, Attempts attempts) {
        if (attempts.pending()) {
            return false;
        }
        Volume clone = view.volume(id).orElse(null);
        if (clone == null) {
            return true;
        }
        if (!clone.live() || attempts.removalMayYetShow("clone " + id)) {
            attempts.requirePatience("clone " + id + " to be deleted");
            return coordinator.watchVolumes();
        }
        List<Attachment> holders = view.attachmentsOf(id);
        if (holders.stream().anyMatch(holder -> !going.contains(holder.id()) && stillToCome.test(holder))) {
            return true;
        }
        for (Attachment holder : holders) {
            if (!going.contains(holder.id()) && (holder.live() || left.containsKey(holder.id()))) {
                throw new FanfleetException("The clone is still attached to " + fleet.describe(holder.instanceId())
                        + " through " + holder.id() + ".");
            }
        }
        // Children go first. Those steps have limits of their own.
        if (holders.stream().anyMatch(holder -> going.contains(holder.id()))
                || view.clonesOf(id).stream().anyMatch(child -> going.contains(child.id()))) {
            return false;
        }
        if (!holders.isEmpty() || view.copiesOf(id) > 0 || (!clone.available() && clone.copying())) {
            attempts.requirePatience("clone " + id + " to be free of attachments and copying");
            return coordinator.watchAll();
        }
        return dueForDeletion(clone, attempts)
                && attempts.send(
                        true,
                        () -> {
                            coordinator.context.cloud().volumes().deleteOnce(id);
                            return true;
                        },
                        sent -> {});
    }

    private static boolean dueForDeletion(Volume clone, Attempts attempts) {
        try {
            return attempts.dueForRemoval(clone.copying(), "clone " + clone.id() + " to be deletable");
        } catch (OciException | WaitTimeoutException e) {
            throw attempts.refused(409)
                    ? new FanfleetException(
                            e.getMessage()
                                    + " If it is attached in a compartment that was not searched, name that with addCompartments.",
                            e)
                    : e;
        }
    }
}
