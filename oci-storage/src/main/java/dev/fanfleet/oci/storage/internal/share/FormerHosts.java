package dev.fanfleet.oci.storage.internal.share;

import dev.fanfleet.oci.storage.IncompleteReleaseException;
import dev.fanfleet.oci.storage.Multiattach;
import dev.fanfleet.oci.storage.UnreachableNodes;
import dev.fanfleet.oci.storage.internal.cloud.Attachment;
import dev.fanfleet.oci.storage.internal.cloud.Instance;
import dev.fanfleet.oci.storage.internal.share.diff.RemovalDiff;
import dev.fanfleet.oci.storage.internal.share.execute.Journal;
import dev.fanfleet.oci.storage.internal.share.execute.NodeDisks;
import dev.fanfleet.oci.storage.internal.share.execute.NodeWaits;
import dev.fanfleet.oci.storage.internal.share.execute.StepExecutor;
import dev.fanfleet.oci.storage.internal.share.observe.NodeSource;
import dev.fanfleet.oci.storage.internal.share.observe.ShareObserver;
import dev.fanfleet.oci.storage.internal.share.observe.ShareSnapshot;
import dev.fanfleet.oci.storage.internal.share.step.Step;
import dev.fanfleet.oci.storage.internal.share.step.UnmountPolicy;
import dev.fanfleet.oci.storage.internal.work.StorageServices;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** Takes a supply's dataset from the hosts that are no longer served. */
public record FormerHosts(ShareObserver observer, Multiattach description, Journal journal) {
    /** Takes it from all hosts. One that is down or cannot be reached is only a warning. */
    public static void detachAll(StorageServices services, Multiattach description, NodeSource granted) {
        long settled = services.settledFromNow();
        ShareObserver observer = ReleaseOperation.observerOf(services, description, granted);
        FormerHosts former = new FormerHosts(observer, description, new Journal(id -> true));
        try (StepExecutor executor =
                new StepExecutor(observer, former.journal, NodeWaits.betweenJobs(services.waitLimit()))) {
            observer.cache().refresh();
            executor.remove(snapshot -> former.detaches(snapshot, Set.copyOf(snapshot.attachments())), settled);
        }
        Map<String, String> left = new LinkedHashMap<>();
        for (Attachment held : former.left()) {
            if (former.unreached(held).isPresent()
                    || observer.instances()
                            .find(held.instanceId())
                            .filter(Instance::down)
                            .isPresent()) {
                former.warn(held);
            } else {
                left.put(held.id(), former.reason(held));
            }
        }
        if (!left.isEmpty()) {
            throw new IncompleteReleaseException(
                    "The share " + description.name() + " is still on some hosts", left, null);
        }
        services.events().finished("serve", description.name() + " serves no node");
    }

    /** The share's attachments on any nodes but these. */
    static Set<Attachment> attachments(ShareSnapshot snapshot, Set<String> nodeIds) {
        return snapshot.attachments().stream()
                .filter(held -> !nodeIds.contains(held.instanceId()))
                .collect(Collectors.toSet());
    }

    /** For those of the attachments that this call has not yet failed to remove. */
    List<Step> detaches(ShareSnapshot snapshot, Set<Attachment> attachments) {
        boolean detachUnreachable = description.unreachableNodes() == UnreachableNodes.DETACH;
        return RemovalDiff.steps(
                snapshot.only(attachments::contains, clone -> false),
                journal.history(),
                held -> UnmountPolicy.of(held, true, detachUnreachable));
    }

    /** The attachments that this call failed to remove. */
    List<Attachment> left() {
        return observer.snapshot().attachments().stream()
                .filter(held -> journal.leftovers().containsKey(held.id()))
                .toList();
    }

    void warn(Attachment held) {
        observer.services()
                .events()
                .warning(
                        "serve",
                        "The former host " + observer.instances().describe(held.instanceId()) + " keeps " + held.id()
                                + " until the next serve or the release. " + reason(held));
    }

    private String reason(Attachment held) {
        return unreached(held)
                .map(Throwable::getMessage)
                .orElse(journal.leftovers().getOrDefault(held.id(), ""));
    }

    private Optional<Throwable> unreached(Attachment held) {
        return journal.removalError(held.id())
                .map(Throwable::getCause)
                .filter(NodeDisks.UnreachedException.class::isInstance);
    }
}
