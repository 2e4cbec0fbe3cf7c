package dev.fanfleet.oci.storage.internal.share;

import dev.fanfleet.core.FanfleetException;
import dev.fanfleet.core.HostUnreachableException;
import dev.fanfleet.core.OperationInterruptedException;
import dev.fanfleet.core.OutcomeUnknownException;
import dev.fanfleet.core.internal.event.Events;
import dev.fanfleet.core.internal.text.MessageText;
import dev.fanfleet.oci.storage.Multiattach;
import dev.fanfleet.oci.storage.OciException;
import dev.fanfleet.oci.storage.internal.cloud.Attachment;
import dev.fanfleet.oci.storage.internal.cloud.Volume;
import dev.fanfleet.oci.storage.internal.plan.NodeLimits;
import dev.fanfleet.oci.storage.internal.plan.ShareLayout;
import dev.fanfleet.oci.storage.internal.share.diff.Obstacles;
import dev.fanfleet.oci.storage.internal.share.diff.ShareChanges;
import dev.fanfleet.oci.storage.internal.share.diff.ShareDiff;
import dev.fanfleet.oci.storage.internal.share.execute.Journal;
import dev.fanfleet.oci.storage.internal.share.execute.NodeDisks;
import dev.fanfleet.oci.storage.internal.share.execute.NodeWaits;
import dev.fanfleet.oci.storage.internal.share.execute.SecondWriterException;
import dev.fanfleet.oci.storage.internal.share.execute.StepExecutor;
import dev.fanfleet.oci.storage.internal.share.label.ShareId;
import dev.fanfleet.oci.storage.internal.share.observe.NodeSource;
import dev.fanfleet.oci.storage.internal.share.observe.ShareObserver;
import dev.fanfleet.oci.storage.internal.share.observe.ShareSnapshot;
import dev.fanfleet.oci.storage.internal.share.observe.WantedShare;
import dev.fanfleet.oci.storage.internal.share.step.Step;
import dev.fanfleet.oci.storage.internal.work.StorageServices;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Puts a supply's clones on a job's hosts, while its GPUs are held. So the wait for lagging listings and the detaches from
 * former hosts go on beside the attaches. It makes and deletes no clone, and a failure undoes nothing.
 */
public record ServeOperation(
        ShareObserver observer, WantedShare wanted, Journal journal, StepExecutor executor, FormerHosts former) {
    private static final int MOST_ROUNDS = 20;

    /** A lagging listing may hide a detach that a killed call had begun. That looks like a second writer's, but only once. */
    public static void run(StorageServices services, Multiattach description, NodeSource hosts) {
        try {
            runOnce(services, description, hosts);
        } catch (SecondWriterException e) {
            services.time().sleep(services.settleTime());
            runOnce(services, description, hosts);
        }
    }

    private static void runOnce(StorageServices services, Multiattach description, NodeSource hosts) {
        long settled = services.settledFromNow();
        ShareObserver observer = new ShareObserver(services, ShareId.of(description));
        WantedShare wanted = observer.lookUp(description, hosts);
        Journal journal = new Journal(id -> true);
        try (StepExecutor executor = new StepExecutor(observer, journal, NodeWaits.betweenJobs(services.waitLimit()))) {
            ServeOperation serve = new ServeOperation(
                    observer, wanted, journal, executor, new FormerHosts(observer, description, journal));
            try {
                serve.converge(settled);
            } catch (SecondWriterException e) {
                throw serve.clonesAreGone() ? serve.tooFewClones() : e;
            }
        }
    }

    private void converge(long settled) {
        for (int round = 0; round < MOST_ROUNDS; round++) {
            executor.expected().check();
            requireAllNodes();
            ShareSnapshot snapshot = observer.snapshot();
            Set<Attachment> formerly = FormerHosts.attachments(snapshot, wanted.nodeIds());
            ShareChanges changes = ShareDiff.ofSupply(wanted, snapshot.without(formerly), journal.history());
            List<Step> leaving = former.detaches(snapshot, formerly);
            Obstacles obstacles = new Obstacles(wanted, snapshot);
            Map<String, String> badNodes = obstacles.badNodes();
            boolean enoughClones = changes.layout().newClones().isEmpty();
            boolean adds = !changes.detaches().isEmpty() || !changes.additions().isEmpty();
            // Only new attachments are made on the word of a listing that may lag.
            if (!observer.cache().refreshedSince(settled)
                    && (!enoughClones || !badNodes.isEmpty() || (!adds && leaving.isEmpty()))) {
                observer.cache().refreshAfter(settled);
                continue;
            }
            if (!enoughClones) {
                throw tooFewClones();
            }
            badNodes.forEach(journal::failNode);
            requireAllNodes();
            obstacles.requireNone(Map.of(), changes, List.of());
            if (!changes.detaches().isEmpty()) {
                executor.run(changes.detaches(), this::requireAllNodes);
            } else if (overFull(changes.layout(), snapshot)) {
                makeRoom(leaving);
            } else if (adds || !leaving.isEmpty() || !changes.mounts().isEmpty()) {
                List<Step.Mount> remounts =
                        observer.cache().refreshedSince(settled) ? attached(changes.mounts()) : List.of();
                executor.runUnlessDetachesStall(
                        Stream.of(changes.additions(), remounts, leaving)
                                .<Step>flatMap(List::stream)
                                .toList(),
                        this::requireAllNodes);
            } else {
                finish(changes);
                return;
            }
        }
        throw new FanfleetException("The share kept changing. Is a second writer applying or releasing it?");
    }

    private static List<Step.Mount> attached(List<Step.Mount> mounts) {
        return mounts.stream()
                .filter(mount -> mount.attachments().stream().noneMatch(Attachment::changing))
                .toList();
    }

    /** Former hosts do not count against the plan's readers, but they do against OCI's limit. */
    private static boolean overFull(ShareLayout layout, ShareSnapshot snapshot) {
        return layout.clones()
                .filter(clone -> !clone.joining().isEmpty())
                .anyMatch(clone -> snapshot.attachmentsOf(Objects.requireNonNull(clone.volumeId()))
                                        .size()
                                + clone.joining().size()
                        > clone.limits().mostReaders());
    }

    private void makeRoom(List<Step> leaving) {
        if (leaving.isEmpty()) {
            throw new FanfleetException(wanted.errorTitle()
                    + ": former hosts that could not be detached fill the readers that OCI allows a clone. Lower"
                    + " readersPerVolume, or set unreachableNodes(DETACH). "
                    + String.join(" ", journal.leftovers().values()));
        }
        executor.run(leaving, this::requireAllNodes);
    }

    private void requireAllNodes() {
        journal.firstFailedNode().ifPresent(failed -> {
            FanfleetException error = failed.getValue();
            Throwable cause = error instanceof NodeDisks.UnreachedException ? error.getCause() : error;
            if (cause instanceof OperationInterruptedException) {
                throw error;
            }
            if (cause instanceof OciException
                    || (error instanceof OutcomeUnknownException unknown
                            && unknown.getCause() instanceof OciException)) {
                throw clonesAreGone() ? tooFewClones() : error; // no other host would fare better
            }
            HostUnreachableException blamed = new HostUnreachableException(
                    wanted.hostNames(failed.getKey()::equals).get(0), String.valueOf(error.getMessage()));
            blamed.initCause(error);
            throw blamed;
        });
    }

    private boolean clonesAreGone() {
        return observer.snapshot().clones().stream().noneMatch(Volume::live);
    }

    private FanfleetException tooFewClones() {
        String hosts = MessageText.count(wanted.nodeIds().size(), "host");
        return new FanfleetException(wanted.errorTitle() + ": "
                + (clonesAreGone()
                        ? "its clones are gone, as after a sweep or a release, or were never made."
                        : "its clones are too few for " + hosts + ", or some are gone.")
                + " Prepare it for " + hosts + " first.");
    }

    private void finish(ShareChanges changes) {
        Events events = observer.services().events();
        former.left().forEach(former::warn);
        ApplyOperation.warnOfSinglePaths(observer, wanted, changes);
        NodeLimits.of(wanted.instances().values(), wanted.attachmentPolicy()::iscsi)
                .slowest()
                .filter(ceiling -> ceiling.megabytesPerSecond()
                        < wanted.description().minThroughputPerNode().orElse(0))
                .ifPresent(ceiling ->
                        events.warning("serve", "Some hosts get less than minThroughputPerNode. " + ceiling));
        events.finished(
                "serve",
                observer.share().name() + " serves "
                        + MessageText.count(wanted.nodeIds().size(), "node"));
    }
}
