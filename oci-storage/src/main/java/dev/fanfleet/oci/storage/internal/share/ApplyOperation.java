package dev.fanfleet.oci.storage.internal.share;

import dev.fanfleet.core.FanfleetException;
import dev.fanfleet.core.internal.event.Events;
import dev.fanfleet.core.internal.text.MessageText;
import dev.fanfleet.oci.storage.Multiattach;
import dev.fanfleet.oci.storage.internal.cloud.Attachment;
import dev.fanfleet.oci.storage.internal.cloud.Instance;
import dev.fanfleet.oci.storage.internal.cloud.Volume;
import dev.fanfleet.oci.storage.internal.plan.VolumeLimits;
import dev.fanfleet.oci.storage.internal.share.diff.ShareChanges;
import dev.fanfleet.oci.storage.internal.share.diff.ShareDiff;
import dev.fanfleet.oci.storage.internal.share.execute.Journal;
import dev.fanfleet.oci.storage.internal.share.execute.StepExecutor;
import dev.fanfleet.oci.storage.internal.share.label.ShareId;
import dev.fanfleet.oci.storage.internal.share.observe.NodeSource;
import dev.fanfleet.oci.storage.internal.share.observe.ShareObserver;
import dev.fanfleet.oci.storage.internal.share.observe.WantedShare;
import dev.fanfleet.oci.storage.internal.share.step.Step;
import dev.fanfleet.oci.storage.internal.work.StorageServices;
import java.util.List;
import java.util.Map;

/** One call to apply: diffs the share against its description and runs the steps, until none is left. Rolls back on failure. */
public record ApplyOperation(
        ShareObserver observer, WantedShare wanted, Approval approval, Journal journal, StepExecutor executor) {
    private static final int MOST_ROUNDS = 20;

    public static ShareState run(
            StorageServices services, Multiattach description, NodeSource nodes, Approval approval) {
        long settled = services.settledFromNow();
        ShareObserver observer = new ShareObserver(services, ShareId.of(description));
        SharePreview preview = SharePreview.of(observer, observer.lookUp(description, nodes), false);
        WantedShare wanted = preview.wanted();
        approval.checkAtStart(preview);

        Journal journal = new Journal(approval::showsRemovalOf);
        preview.leftOut().forEach(journal::failNode);
        try (StepExecutor executor = new StepExecutor(observer, journal)) {
            try {
                return new ApplyOperation(observer, wanted, approval, journal, executor).converge(settled);
            } catch (RuntimeException e) {
                throw new Rollback(observer, wanted, journal, executor).after(e);
            }
        }
    }

    /** Listings that begin after {@code settled} show all that was done before this call, as by a process that died. */
    private ShareState converge(long settled) {
        for (int round = 0; round < MOST_ROUNDS; round++) {
            executor.expected().check();
            requireEnoughNodes();
            ShareChanges changes = ShareDiff.between(wanted, observer.snapshot(), journal.history());
            if (changes.changesCloud()) {
                changeCloud(changes);
            } else if (!observer.cache().refreshedSince(settled)) {
                observer.cache().refreshAfter(settled);
            } else if (failsNoNode(() -> checkAttachments(changes))
                    && failsNoNode(() -> run(changes.mounts()))
                    && failsNoNode(() -> confirm(changes))) {
                return finish(changes);
            }
        }
        throw new FanfleetException("The share kept changing. Is a second writer applying or releasing it?");
    }

    private void changeCloud(ShareChanges changes) {
        changes.layout().obstacle().ifPresent(obstacle -> {
            throw new FanfleetException(obstacle);
        });
        approval.checkRound(changes.layout());
        run(changes.detaches());
        for (Attachment dropped : changes.detached()) {
            String reason = journal.leftovers().get(dropped.id());
            if (reason != null && !journal.failedNodes().containsKey(dropped.instanceId())) {
                throw new FanfleetException(reason);
            }
        }
        run(changes.additions());
        run(changes.deletions());
    }

    /** A lagging listing may have hidden an earlier call's attachment from the check at the start. */
    private void checkAttachments(ShareChanges changes) {
        for (Attachment held : changes.serving()) {
            executor.expected().add(held);
            wanted.attachmentPolicy()
                    .mismatch(held)
                    .ifPresent(reason ->
                            journal.failNode(held.instanceId(), wanted.instance(held.instanceId()) + " " + reason));
        }
        requireEnoughNodes();
    }

    private void confirm(ShareChanges changes) {
        observer.cache().refresh();
        run(changes.confirmations());
    }

    /** After a node has failed, the share needs another diff. */
    private boolean failsNoNode(Runnable work) {
        int before = journal.nodeErrors().size();
        work.run();
        return journal.nodeErrors().size() == before;
    }

    private void run(List<? extends Step> steps) {
        executor.run(steps, this::requireEnoughNodes);
    }

    private void requireEnoughNodes() {
        if (wanted.tooManyFailed(journal.nodeErrors().size())) {
            throw journal.nodeErrors().get(0);
        }
    }

    private ShareState finish(ShareChanges changes) {
        Events events = observer.services().events();
        Map<String, String> leftOut = journal.failedNodes();
        leftOut.values().forEach(reason -> events.warning("apply", "Left out: " + reason));
        for (String id : changes.unapproved()) {
            String reason = journal.leftovers().getOrDefault(id, "the plan did not show its removal. Plan again.");
            events.warning("apply", id + " is not needed, but stays: " + reason);
        }
        warnOfSinglePaths(observer, wanted, changes);
        List<Instance> nodes = wanted.nodeIds().stream()
                .filter(id -> !leftOut.containsKey(id))
                .map(wanted::instance)
                .toList();
        events.finished("apply", observer.share().name() + " serves " + MessageText.count(nodes.size(), "node"));
        return new ShareState(
                observer.share(),
                wanted.parts(),
                observer.cache().attachmentCompartments(),
                observer.cache().volumeCompartments(),
                observer.snapshot().clones().stream().filter(Volume::live).toList(),
                changes.serving(),
                nodes,
                wanted.hostNames(id -> !leftOut.containsKey(id)),
                leftOut,
                wanted.mountPoint(),
                wanted.description().chap());
    }

    static void warnOfSinglePaths(ShareObserver observer, WantedShare wanted, ShareChanges changes) {
        List<String> singlePath = changes.serving().stream()
                .filter(held -> !held.multipath())
                .filter(held -> observer.cache()
                        .volume(held.volumeId())
                        .filter(volume -> VolumeLimits.of(volume).ultraHigh())
                        .isPresent())
                .map(Attachment::instanceId)
                .distinct()
                .toList();
        if (!singlePath.isEmpty()) {
            observer.services()
                    .events()
                    .warning(
                            "attach",
                            "OCI gave " + MessageText.count(singlePath.size(), "node")
                                    + " a single path, not the multipath that"
                                    + " Ultra High Performance needs, among them "
                                    + wanted.instance(singlePath.get(0))
                                    + ". Check the shape, the image and the Block Volume Management plugin.");
        }
    }
}
