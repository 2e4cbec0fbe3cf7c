package dev.fanfleet.oci.storage;

import dev.fanfleet.core.Renderable;
import dev.fanfleet.core.internal.text.Html;
import dev.fanfleet.core.internal.text.MessageText;
import dev.fanfleet.oci.storage.internal.share.Fingerprint;
import dev.fanfleet.oci.storage.internal.share.SharePreview;
import dev.fanfleet.oci.storage.internal.share.diff.ShareChanges;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What {@link OciStorage#apply} would do, for a person to approve. Immutable. */
public final class MultiattachPlan implements Renderable {
    private final Multiattach multiattach;
    private final SharePreview preview;
    private final Estimate estimate;

    MultiattachPlan(SharePreview preview, Prices prices) {
        this.multiattach = preview.wanted().description();
        this.preview = preview;
        this.estimate = new Estimate(preview.changes().layout(), prices);
    }

    /** The description that was planned. */
    public Multiattach multiattach() {
        return multiattach;
    }

    /** The volumes, speed and cost of the share once it is applied. */
    public Estimate estimate() {
        return estimate;
    }

    /** The dataset's volumes and their clones, with the nodes that read each. A new clone comes after its parent. */
    public List<PlannedVolume> volumes() {
        return PlannedVolume.of(preview.changes().layout());
    }

    /** What may go wrong, and where the description differs from what exists, though neither is an obstacle. */
    public List<String> warnings() {
        return Stream.concat(preview.notes().stream(), preview.warnings().stream())
                .toList();
    }

    /** Whether the cloud has to change. Applying checks the mounts either way. */
    public boolean hasChanges() {
        return preview.changes().changesCloud();
    }

    /** The OCIDs of the attachments and clones that applying removes. It removes no others, except ones that it has just made. */
    public Set<String> removals() {
        return preview.removals();
    }

    /** The OCID of each node that {@link Multiattach#maxFailedNodes()} leaves out, with the reason. */
    public Map<String, String> leftOut() {
        return Map.copyOf(preview.leftOut());
    }

    /**
     * A short text that stands for this plan's changes: which nodes are attached, kept, detached and left out, how many
     * read each volume, which clones are made and deleted, and with which options. Plans for the same changes have the same
     * fingerprint in any process that runs this release, so one process can show a plan and another apply it.
     */
    public String fingerprint() {
        return Fingerprint.of(preview);
    }

    @Override
    public String toHtml() {
        return Html.card(
                title() + estimate.title(),
                estimate.body()
                        + steps().stream()
                                .map(step -> Html.element("p", "", step))
                                .collect(Collectors.joining()));
    }

    /** The volumes, the figures and every removal. */
    @Override
    public String toString() {
        return title() + estimate + "\n\n" + String.join("\n", steps());
    }

    SharePreview preview() {
        return preview;
    }

    /** The volumes and the steps, on one line. */
    String summary() {
        return estimate.title() + "; " + String.join("; ", steps());
    }

    private String title() {
        return "Plan " + multiattach.name() + " of " + multiattach.dataset().name() + ": ";
    }

    private List<String> steps() {
        ShareChanges changes = preview.changes();
        List<String> steps = new ArrayList<>();
        steps.add(attaching(changes));
        multiattach
                .mountAt()
                .ifPresent(path ->
                        steps.add("Mount read-only at " + path + (multiattach.mountByHand() ? ", by hand" : "")));
        multiattach.expireAfter().ifPresent(time -> steps.add("Expire after " + MessageText.duration(time)));
        preview.dropped().forEach(node -> steps.add("DETACH " + node));
        changes.deleted().forEach(id -> steps.add("DELETE clone " + id));
        preview.leftOut().values().forEach(reason -> steps.add("Leave out: " + reason));
        preview.notes().forEach(note -> steps.add("Note: " + note));
        preview.warnings().forEach(warning -> steps.add("Warning: " + warning));
        return steps;
    }

    private String attaching(ShareChanges changes) {
        if (!hasChanges()) {
            return "Nothing to change in the cloud.";
        }
        int joining = changes.layout().joiningNodes().size();
        String kept = MessageText.count(changes.keptNodes(), "attached node");
        String iscsi = preview.iscsiNodes() == 0 ? "" : " (" + preview.iscsiNodes() + " in all by iSCSI)";
        if (joining == 0) {
            return "Keep " + kept + iscsi;
        }
        return "Attach " + MessageText.count(joining, "node") + (changes.keptNodes() == 0 ? "" : ", and keep " + kept)
                + iscsi;
    }
}
