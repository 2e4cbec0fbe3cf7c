package dev.fanfleet.oci.storage.internal.share;

import dev.fanfleet.core.OperationInterruptedException;
import dev.fanfleet.oci.storage.IncompleteReleaseException;
import dev.fanfleet.oci.storage.Multiattach;
import dev.fanfleet.oci.storage.OciException;
import dev.fanfleet.oci.storage.internal.cloud.Attachment;
import dev.fanfleet.oci.storage.internal.cloud.Instance;
import dev.fanfleet.oci.storage.internal.cloud.Ocid;
import dev.fanfleet.oci.storage.internal.share.diff.RemovalDiff;
import dev.fanfleet.oci.storage.internal.share.execute.Journal;
import dev.fanfleet.oci.storage.internal.share.execute.NodeWaits;
import dev.fanfleet.oci.storage.internal.share.execute.StepExecutor;
import dev.fanfleet.oci.storage.internal.share.label.ShareId;
import dev.fanfleet.oci.storage.internal.share.observe.NodeSource;
import dev.fanfleet.oci.storage.internal.share.observe.ShareObserver;
import dev.fanfleet.oci.storage.internal.share.step.Step;
import dev.fanfleet.oci.storage.internal.share.step.UnmountPolicy;
import dev.fanfleet.oci.storage.internal.work.StorageServices;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Removes all that a share has in the cloud, whichever process made it and however far that process came. */
public final class ReleaseOperation {
    private ReleaseOperation() {}

    /** Releases the share of a description, whose nodes may be gone by now. */
    public static void run(
            StorageServices services,
            Multiattach description,
            NodeSource nodes,
            boolean detachUnreachable,
            NodeWaits waits) {
        long settled = services.settledFromNow();
        release(observerOf(services, description, nodes), detachUnreachable, waits, settled, Optional.empty());
    }

    /** Watches every compartment in which the share may have something. */
    static ShareObserver observerOf(StorageServices services, Multiattach description, NodeSource nodes) {
        ShareObserver observer = new ShareObserver(services, ShareId.of(description));
        observer.cache().watch(description.dataset().compartmentId());
        description.cloneCompartment().ifPresent(observer.cache()::watch);
        if (Ocid.is("compartment", nodes.compartmentId())) {
            observer.cache().watch(nodes.compartmentId());
        }
        try {
            if (!nodes.byHostName()) {
                observer.watchNodes(nodes, problem -> services.events().warning("release", problem));
            }
        } catch (OciException e) {
            if (e.status() != 404) { // a pool may have been deleted; its compartment is searched all the same
                throw e;
            }
        }
        return observer;
    }

    /** Releases a share that was applied or found, with whatever it has gained since. */
    public static void run(StorageServices services, ShareState share, boolean detachUnreachable) {
        ShareObserver observer = new ShareObserver(services, share.id());
        share.attachmentCompartments().forEach(observer.cache()::watchAttachments);
        share.volumeCompartments().forEach(observer.cache()::watchVolumes);
        share.clones().forEach(observer.cache()::put);
        share.attachments().forEach(observer.cache()::put);
        release(observer, detachUnreachable, NodeWaits.NONE, services.time().nanoTime(), Optional.of(share));
    }

    private static void release(
            ShareObserver observer,
            boolean detachUnreachable,
            NodeWaits waits,
            long settled,
            Optional<ShareState> earlier) {
        ShareId share = observer.share();
        boolean hasShells = observer.services().shells().isPresent();
        String title = "The share " + share.name() + " is not fully released";
        Journal journal = new Journal(id -> true);
        boolean found;
        try (StepExecutor executor = new StepExecutor(observer, journal, waits)) {
            observer.cache().refresh();
            if (hasShells) {
                earlier.ifPresent(state -> executor.run(deadMounts(observer, state), () -> {}));
            }
            found = executor.remove(
                    snapshot -> RemovalDiff.steps(
                            snapshot, journal.history(), held -> UnmountPolicy.of(held, hasShells, detachUnreachable)),
                    settled);
        } catch (OperationInterruptedException e) {
            throw new OperationInterruptedException(
                    title + ", as the call was interrupted. Release it again. These may remain: "
                            + observer.snapshot().ids(),
                    e);
        } catch (OciException e) {
            Map<String, String> left = new LinkedHashMap<>(journal.leftovers());
            observer.snapshot()
                    .ids()
                    .forEach(id -> left.putIfAbsent(id, "Its removal could not be confirmed. " + e.getMessage()));
            throw left.isEmpty() ? e : new IncompleteReleaseException(title, left, e);
        }
        if (!journal.leftovers().isEmpty()) {
            throw new IncompleteReleaseException(title, journal.leftovers(), null);
        }
        String nothing = "Found nothing of a share " + share.name() + " of " + share.datasetId() + " in "
                + String.join(", ", observer.cache().attachmentCompartments());
        observer.services().events().finished("release", found ? share.name() + " is released" : nothing);
    }

    /** The running nodes that have lost their attachment since the share was mounted, to anyone but this call. */
    private static List<Step.ClearMount> deadMounts(ShareObserver observer, ShareState earlier) {
        List<String> nodeIds = earlier.attachments().stream()
                .filter(held -> observer.cache().attachment(held.id()).isEmpty())
                .map(Attachment::instanceId)
                .distinct()
                .toList();
        return earlier.mountPoint().stream()
                .flatMap(point -> observer.instances().find(nodeIds).stream()
                        .filter(Instance::running)
                        .map(node -> new Step.ClearMount(node, point)))
                .toList();
    }
}
