package dev.fanfleet.oci.storage.internal.share;

import dev.fanfleet.core.FanfleetException;
import dev.fanfleet.core.OperationInterruptedException;
import dev.fanfleet.core.OutcomeUnknownException;
import dev.fanfleet.core.internal.event.Events;
import dev.fanfleet.core.internal.text.MessageText;
import dev.fanfleet.core.internal.time.Interrupts;
import dev.fanfleet.oci.storage.ApplyFailedException;
import dev.fanfleet.oci.storage.Multiattach;
import dev.fanfleet.oci.storage.UnreachableNodes;
import dev.fanfleet.oci.storage.internal.cloud.Attachment;
import dev.fanfleet.oci.storage.internal.cloud.Instance;
import dev.fanfleet.oci.storage.internal.cloud.Volume;
import dev.fanfleet.oci.storage.internal.host.BeingDetachedException;
import dev.fanfleet.oci.storage.internal.host.MountPoint;
import dev.fanfleet.oci.storage.internal.load.DatasetTags;
import dev.fanfleet.oci.storage.internal.work.Context;
import dev.fanfleet.oci.storage.internal.work.Workers;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One call to apply: plans against the view, acts, and plans again until nothing is left to do. Undoes itself on failure. */
public final class Apply {
    private static final int MOST_PASSES = 20;

    private final Context context;
    private final Survey survey;
    private final Ledger ledger;
    private final Coordinator coordinator;
    private final Teardown teardown;
    private final Approval approval;
    private final Confirmation confirmation;
    private final long settled;
    /** What each attachment that a mount was tried on needs before it is undone. */
    private final Map<String, Teardown.Unmount> mounts = new HashMap<>();

    private @Nullable Build build;

    private Apply(Context context, Survey survey, Ledger ledger, Approval approval, Workers workers, long settled) {
        this.context = context;
        this.survey = survey;
        this.ledger = ledger;
        this.coordinator = new Coordinator(context, survey.view, workers);
        this.teardown = new Teardown(coordinator, survey.fleet, ledger.stuck);
        this.approval = approval;
        this.confirmation = new Confirmation(coordinator, ledger);
        this.settled = settled;
    }

    public static ShareState run(Context context, Multiattach wanted, NodeSource nodes, Approval approval) {
        long settled = context.settledFromNow();
        Survey survey = new Survey(context, wanted, nodes);
        Ledger ledger = new Ledger(approval::showsRemovalOf, survey.unfit);
        survey.requireClear(Changes.between(survey, ledger), false);
        approval.checkAtStart(() ->
                Blueprint.of(survey, Changes.between(survey, new Ledger(id -> true, survey.unfit))));
        try (Workers workers = new Workers(context)) {
            Apply apply = new Apply(context, survey, ledger, approval, workers, settled);
            try {
                return apply.converge();
            } catch (RuntimeException e) {
                workers.stop();
                throw apply.undo(e);
            }
        }
    }

    private ShareState converge() {
        for (int pass = 0; pass < MOST_PASSES; pass++) {
            checkProgress();
            Changes changes = Changes.between(survey, ledger);
            if (!changes.none()) {
                perform(changes);
            } else if (!survey.view.lookedSince(settled)) {
                survey.view.lookAfter(settled);
            } else if (!refuse(changes.serving()) && !mount(changes.serving()) && confirm(changes.serving())) {
                return finish(changes);
            }
        }
        throw new FanfleetException("The share kept changing. Is a second writer applying or releasing it?");
    }

    private void perform(Changes changes) {
        approval.checkRound(survey.dataset, changes.layout());
        changes.detach().forEach(confirmation::forget);
        teardown.remove(changes.detach(), List.of(), this::care);
        for (Attachment dropped : changes.detach()) {
            String reason = ledger.stuck.get(dropped.id());
            if (reason != null && !ledger.failedNodes().containsKey(dropped.instanceId())) {
                throw new FanfleetException(reason);
            }
        }
        build = new Build(coordinator, survey, ledger, confirmation, changes);
        build.run(this::checkProgress);
        teardown.remove(List.of(), changes.delete(), this::care);
    }

    private void checkProgress() {
        confirmation.checkListed();
        requireEnoughNodes();
    }

    /** Whether every attachment is still there. One that is not has failed its node, or the call. */
    private boolean confirm(List<Attachment> serving) {
        int failed = ledger.failedNodes().size();
        serving.forEach(confirmation::expect);
        confirmation.checkNow(serving);
        return ledger.failedNodes().size() == failed;
    }

    /** Fails the nodes whose earlier attachment a lagging listing hid from the survey, if it cannot serve. */
    private boolean refuse(List<Attachment> serving) {
        int failed = ledger.failedNodes().size();
        for (Attachment held : serving) {
            Instance node = survey.fleet.find(held.instanceId()).orElseThrow();
            survey.wiring
                    .obstacle(node, held)
                    .ifPresent(why -> ledger.fail(node.id(), new FanfleetException(node + " " + why)));
        }
        requireEnoughNodes();
        return ledger.failedNodes().size() > failed;
    }

    /** Mounts where this call has not tried yet, which also restores a mount that a reboot took. False if that is nowhere. */
    private boolean mount(List<Attachment> serving) {
        List<Attachment> untried =
                serving.stream().filter(held -> !mounts.containsKey(held.id())).toList();
        MountPoint point = mountPoint().orElse(null);
        if (point == null || survey.wanted.mountByHand() || untried.isEmpty()) {
            return false;
        }
        NodeDisks disks = new NodeDisks(context);
        Progress mounted = new Progress(context.events(), "mount", untried.size(), "node", "Mounting on", "mounted");
        List<Attachment> failed = new ArrayList<>();
        List<RuntimeException> beingDetached = new ArrayList<>();
        for (Attachment attachment : untried) {
            confirmation.expect(attachment);
            Instance node = survey.fleet.find(attachment.instanceId()).orElseThrow();
            coordinator.workers.submit(
                    false,
                    () -> disks.mount(node, attachment, point, survey.wanted.chap()),
                    changed -> {
                        mounts.put(attachment.id(), Teardown.Unmount.MUST);
                        mounted.add(node.id());
                    },
                    e -> {
                        // A connection may have dropped after the mount was made.
                        mounts.put(attachment.id(), Teardown.Unmount.TRY);
                        ledger.fail(node.id(), e);
                        failed.add(attachment);
                        if (e instanceof BeingDetachedException) {
                            beingDetached.add(e);
                        }
                        if (tooManyFailed() || !beingDetached.isEmpty()) {
                            coordinator.workers.dropWaiting();
                        }
                    });
        }
        coordinator.workers.awaitAll();
        if (!beingDetached.isEmpty()) {
            throw new SecondWriterException(String.valueOf(beingDetached.get(0).getMessage()));
        }
        if (!failed.isEmpty()) {
            confirmation.checkNow(failed);
        }
        requireEnoughNodes();
        mounted.finish();
        return true;
    }

    private Optional<MountPoint> mountPoint() {
        Volume dataset = survey.dataset;
        boolean sealed = DatasetTags.read(dataset.id(), dataset.tags()).state() == DatasetTags.State.SEALED;
        return survey.wanted
                .mountAt()
                .map(path -> new MountPoint(
                        path, dataset.id(), survey.wanted.dataset().name(), sealed));
    }

    private Teardown.Unmount care(Attachment attachment) {
        // Another process that applies the same share may have mounted what this call attached.
        boolean mountable =
                survey.wanted.mountAt().isPresent() && context.shells().isPresent();
        return ledger.made(attachment)
                ? mounts.getOrDefault(attachment.id(), mountable ? Teardown.Unmount.TRY : Teardown.Unmount.SKIP)
                : Teardown.usual(context, attachment, survey.wanted.unreachableNodes() == UnreachableNodes.DETACH);
    }

    private boolean tooManyFailed() {
        int failed = ledger.failedNodes().size();
        return failed > survey.wanted.maxFailedNodes() || failed == survey.nodeIds.size();
    }

    private void requireEnoughNodes() {
        if (tooManyFailed()) {
            throw ledger.failedNodes().values().iterator().next();
        }
    }

    private ShareState finish(Changes changes) {
        Events events = context.events();
        ledger.reasons().values().forEach(reason -> events.warning("apply", "Left out: " + reason));
        changes.withheld()
                .forEach(id -> events.warning(
                        "apply",
                        id + " is not needed, but stays: "
                                + ledger.stuck.getOrDefault(id, "the plan did not show its removal. Plan again.")));
        List<String> singlePath = changes.serving().stream()
                .filter(held -> survey.performance.ultraHigh() && !held.multipath())
                .map(held -> survey.fleet.describe(held.instanceId()))
                .toList();
        if (!singlePath.isEmpty()) {
            events.warning(
                    "attach",
                    "OCI gave " + MessageText.count(singlePath.size(), "node")
                            + " a single path, not the multipath that"
                            + " Ultra High Performance needs, among them " + singlePath.get(0)
                            + ". Check the shape, the image and"
                            + " the Block Volume Management plugin.");
        }
        List<Instance> nodes = survey.fleet.find(survey.nodeIds.stream()
                .filter(id -> !ledger.failedNodes().containsKey(id))
                .toList());
        ShareState state = new ShareState(
                survey.share,
                survey.wanted.dataset().name(),
                survey.view.compartments(),
                survey.view.volumeCompartments(),
                survey.share.clones(survey.view).stream().filter(Volume::live).toList(),
                changes.serving(),
                nodes,
                ledger.reasons(),
                mountPoint(),
                survey.wanted.chap());
        events.finished("apply", survey.share.name() + " serves " + MessageText.count(nodes.size(), "node"));
        return state;
    }

    private RuntimeException undo(RuntimeException failure) {
        boolean interrupted = Thread.currentThread().isInterrupted();
        Set<RuntimeException> causes = new LinkedHashSet<>(List.of(failure));
        if (build != null) {
            causes.addAll(build.lateErrors());
        }
        causes.addAll(ledger.failedNodes().values());
        String title = "Cannot share " + survey.dataset.name() + " as " + survey.share.name();
        String again = " Apply the same description again to finish, or release it to remove everything.";
        try {
            if (ledger.triedAnything()) {
                context.events()
                        .warning("apply", (interrupted ? "Interrupted" : "Failed") + "; undoing what this call made");
                Interrupts.deferDuring(() -> {
                    long later = context.settledFromNow();
                    survey.view.look();
                    teardown.clear(survey.share, ledger::made, ledger::made, this::care, later);
                });
            }
        } catch (OperationInterruptedException e) {
            return new OperationInterruptedException(
                    title + ": interrupted while undoing." + again + unseen(), failure);
        } catch (RuntimeException e) {
            OutcomeUnknownException unknown = new OutcomeUnknownException(
                    title + ": " + failure.getMessage()
                            + "\nWhat this call made may still exist, as undoing it failed: " + e.getMessage() + again
                            + unseen(),
                    failure);
            causes.stream().skip(1).forEach(unknown::addSuppressed);
            unknown.addSuppressed(e);
            return unknown;
        }
        ApplyFailedException failed =
                new ApplyFailedException(title, List.copyOf(causes), ledger.reasons(), ledger.stuck);
        if (interrupted) {
            String left =
                    ledger.stuck.isEmpty() ? "What this call made was undone." : "Left behind: " + ledger.stuck + again;
            return new OperationInterruptedException(title + ": interrupted. " + left, failed);
        }
        return failed;
    }

    private String unseen() {
        List<String> parts = survey.share.parts(survey.view, ledger::made, ledger::made);
        return parts.isEmpty() ? "" : " Not seen to go: " + parts;
    }
}
