package dev.fanfleet.oci.storage.internal.share;

import dev.fanfleet.core.OperationInterruptedException;
import dev.fanfleet.oci.storage.IncompleteReleaseException;
import dev.fanfleet.oci.storage.Multiattach;
import dev.fanfleet.oci.storage.OciException;
import dev.fanfleet.oci.storage.internal.cloud.Ocid;
import dev.fanfleet.oci.storage.internal.work.Context;
import dev.fanfleet.oci.storage.internal.work.Workers;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Removes all that a share has in the cloud, whoever made it and however far they came. */
public final class Release {
    private Release() {}

    /** Releases the share of a description, whose nodes may be gone by now. */
    public static void of(Context context, Multiattach wanted, NodeSource nodes, boolean detachUnreachable) {
        long settled = context.settledFromNow();
        Set<String> compartments = new LinkedHashSet<>(List.of(wanted.dataset().compartmentId()));
        wanted.cloneCompartment().ifPresent(compartments::add);
        Optional.of(nodes.compartmentId())
                .filter(id -> Ocid.is("compartment", id))
                .ifPresent(compartments::add);
        View view = new View(context, compartments);
        Fleet fleet = new Fleet(context.cloud());
        try {
            List<String> ids = nodes.resolve(
                    fleet, context.cloud(), problem -> context.events().warning("release", problem));
            fleet.find(ids).forEach(view::cover);
        } catch (OciException e) {
            if (e.status() != 404) { // a pool may have been deleted; its compartment is searched all the same
                throw e;
            }
        }
        clear(context, new ShareId(wanted.dataset().id(), wanted.name()), view, fleet, detachUnreachable, settled);
    }

    /** Releases a share that has been seen, with whatever it has gained since. */
    public static void of(Context context, ShareState share, boolean detachUnreachable) {
        long now = context.time().nanoTime();
        View view = new View(context, List.of());
        share.compartments().forEach(view::coverAttachments);
        share.volumeCompartments().forEach(view::coverVolumes);
        share.clones().forEach(view::note);
        share.attachments().forEach(view::note);
        clear(context, share.id(), view, new Fleet(context.cloud()), detachUnreachable, now);
    }

    private static void clear(
            Context context, ShareId share, View view, Fleet fleet, boolean detachUnreachable, long settled) {
        Map<String, String> left = new LinkedHashMap<>();
        String title = "The share " + share.name() + " is not fully released";
        boolean found;
        try (Workers workers = new Workers(context)) {
            view.look();
            found = new Teardown(new Coordinator(context, view, workers), fleet, left)
                    .clear(
                            share,
                            attachment -> true,
                            clone -> true,
                            attachment -> Teardown.usual(context, attachment, detachUnreachable),
                            settled);
        } catch (OperationInterruptedException e) {
            throw new OperationInterruptedException(
                    title + ", as the call was interrupted. Release it again. Not seen to go: "
                            + share.parts(view, attachment -> true, clone -> true),
                    e);
        } catch (OciException e) {
            share.parts(view, attachment -> true, clone -> true)
                    .forEach(id -> left.putIfAbsent(id, "It was not seen to go. " + e.getMessage()));
            throw left.isEmpty() ? e : new IncompleteReleaseException(title, left, e);
        }
        if (!left.isEmpty()) {
            throw new IncompleteReleaseException(title, left, null);
        }
        context.events()
                .finished(
                        "release",
                        found
                                ? share.name() + " is released"
                                : "Found nothing of a share " + share.name() + " of " + share.datasetId() + " in "
                                        + String.join(", ", view.compartments()));
    }
}
