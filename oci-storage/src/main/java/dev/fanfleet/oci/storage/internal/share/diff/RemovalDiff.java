package dev.fanfleet.oci.storage.internal.share.diff;

import dev.fanfleet.oci.storage.Multiattach;
import dev.fanfleet.oci.storage.UnreachableNodes;
import dev.fanfleet.oci.storage.internal.cloud.Attachment;
import dev.fanfleet.oci.storage.internal.cloud.Volume;
import dev.fanfleet.oci.storage.internal.share.observe.ShareSnapshot;
import dev.fanfleet.oci.storage.internal.share.observe.WantedShare;
import dev.fanfleet.oci.storage.internal.share.step.Step;
import dev.fanfleet.oci.storage.internal.share.step.UnmountPolicy;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/** The steps that remove a share, or the part of it that one call made. */
public final class RemovalDiff {
    private RemovalDiff() {}

    /** Removes everything of the share in the snapshot, except what the call has already failed to remove. */
    public static List<Step> steps(
            ShareSnapshot snapshot, History history, Function<Attachment, UnmountPolicy> unmount) {
        List<Step> steps = new ArrayList<>();
        ShareSnapshot removable = snapshot.only(history::mayRemove, history::mayRemove);
        removable
                .attachments()
                .forEach(attachment -> steps.add(new Step.Detach(attachment, unmount.apply(attachment))));
        removable.clones().forEach(clone -> steps.add(deletion(snapshot, clone)));
        return steps;
    }

    /** Removes what a call to apply made, and no more. */
    public static List<Step> rollback(WantedShare wanted, ShareSnapshot snapshot, History history) {
        return steps(
                snapshot.only(history::made, history::made), history, held -> unmountPolicy(wanted, history, held));
    }

    static UnmountPolicy unmountPolicy(WantedShare wanted, History history, Attachment attachment) {
        Multiattach description = wanted.description();
        if (!history.made(attachment)) {
            return UnmountPolicy.of(
                    attachment, wanted.hasShells(), description.unreachableNodes() == UnreachableNodes.DETACH);
        }
        if (history.mounted().contains(attachment.id())) {
            return UnmountPolicy.REQUIRED;
        }
        // The mount may have worked before its connection dropped, or another process may have made it.
        return description.mountAt().isPresent() && wanted.hasShells() ? UnmountPolicy.BEST_EFFORT : UnmountPolicy.SKIP;
    }

    static Step.DeleteClone deletion(ShareSnapshot snapshot, Volume clone) {
        return new Step.DeleteClone(
                clone.id(),
                snapshot.attachmentsOf(clone.id()).stream().map(Attachment::id).toList());
    }
}
