package dev.fanfleet.oci.storage.internal.share.diff;

import dev.fanfleet.core.InvalidValueException;
import dev.fanfleet.oci.storage.Multiattach;
import dev.fanfleet.oci.storage.ObstaclesException;
import dev.fanfleet.oci.storage.internal.cloud.Attachment;
import dev.fanfleet.oci.storage.internal.cloud.Instance;
import dev.fanfleet.oci.storage.internal.cloud.Volume;
import dev.fanfleet.oci.storage.internal.load.DatasetTags;
import dev.fanfleet.oci.storage.internal.share.label.ShareLabel;
import dev.fanfleet.oci.storage.internal.share.observe.InstanceCache;
import dev.fanfleet.oci.storage.internal.share.observe.ShareSnapshot;
import dev.fanfleet.oci.storage.internal.share.observe.WantedShare;
import dev.fanfleet.oci.storage.internal.share.step.AttachmentPolicy;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Finds what stands in the way of a share. */
public record Obstacles(WantedShare wanted, ShareSnapshot snapshot) {
    /** OCI allows a volume ten free-form tags, and a clone's label takes two. */
    private static final int MOST_CLONE_TAGS = 8;

    /** The nodes that cannot be served, each with its reason. */
    public Map<String, String> badNodes() {
        Set<Attachment> own = Set.copyOf(snapshot.attachments());
        Map<String, String> bad = new LinkedHashMap<>();
        for (String id : wanted.nodeIds()) {
            Instance node = wanted.instances().get(id);
            List<String> reasons = node == null ? List.of() : ofNode(node, own);
            if (node == null) {
                bad.put(id, InstanceCache.notFound(id));
            } else if (!reasons.isEmpty()) {
                bad.put(id, node + " " + String.join(" It also ", reasons));
            }
        }
        return bad;
    }

    /** Throws one error for everything that stands in the way of the changes. {@code dropped} need allowShrink. */
    public void requireNone(Map<String, String> badNodes, ShareChanges changes, List<String> dropped) {
        List<String> all = new ArrayList<>(wanted.problems());
        wanted.parts().forEach(part -> all.addAll(ofDataset(part)));
        try {
            wanted.cloneRules().check();
            changes.layout().obstacle().ifPresent(all::add);
        } catch (InvalidValueException e) {
            all.add(e.getMessage() + ".");
        }
        all.addAll(ofOptions(changes));
        if (wanted.tooManyFailed(badNodes.size())) {
            all.addAll(badNodes.values());
        }
        if (!wanted.description().allowShrink()) {
            dropped.forEach(node -> all.add(node + " reads this share and is no longer among its nodes."
                    + " Name it again, or drop it with allowShrink(true)."));
        }
        if (!all.isEmpty()) {
            throw new ObstaclesException(wanted.errorTitle(), all);
        }
    }

    private List<String> ofDataset(Volume dataset) {
        List<String> found = new ArrayList<>();
        if (!dataset.available()) {
            found.add("The dataset " + dataset.id() + " is " + dataset.state() + ", and must be AVAILABLE.");
        }
        DatasetTags.obstacle(dataset.id(), dataset.tags()).ifPresent(found::add);
        ShareLabel.of(dataset)
                .ifPresent(clone -> found.add(dataset.id() + " is a clone that is deleted when the share "
                        + clone.share() + " is released. Share its dataset, "
                        + clone.datasetId().orElseThrow() + "."));
        String label = ShareLabel.text(dataset);
        ShareLabel.newer(label).ifPresent(share -> found.add(ShareLabel.upgradeAdvice(dataset.id(), label)));
        snapshot.attachmentsOf(dataset.id())
                .forEach(held -> AttachmentPolicy.blockedBy(held).ifPresent(found::add));
        return found;
    }

    private List<String> ofOptions(ShareChanges changes) {
        Multiattach options = wanted.description();
        List<String> found = new ArrayList<>();
        if (options.mountAt().isPresent() && !options.mountByHand() && !wanted.hasShells()) {
            found.add("mountAt needs a way to reach the nodes. Give OciStorage nodeShells, or set mountByHand(true)"
                    + " and run the share's scripts yourself.");
        }
        if ((options.chap() || options.agentLogin())
                && !wanted.instances().isEmpty()
                && wanted.instances().values().stream().noneMatch(wanted.attachmentPolicy()::iscsi)) {
            found.add((options.chap() ? "chap" : "agentLogin") + " applies to iSCSI, and every node would be"
                    + " paravirtualized. Leave it out, or set iscsiOnVms(true).");
        }
        if (!changes.layout().newClones().isEmpty() && wanted.cloneTags().size() > MOST_CLONE_TAGS) {
            found.add("A clone has room for " + MOST_CLONE_TAGS
                    + " free-form tags besides the share's own, but the dataset's and" + " cloneTags come to "
                    + wanted.cloneTags().size() + ". Remove some.");
        }
        return found;
    }

    /** Each reason is a sentence without its subject, the node. */
    private List<String> ofNode(Instance node, Set<Attachment> own) {
        String domain = wanted.dataset().availabilityDomain();
        List<String> found = new ArrayList<>();
        if (!node.running()) {
            found.add("is " + node.state() + ", and must be RUNNING.");
        }
        if (!node.availabilityDomain().equalsIgnoreCase(domain)) {
            found.add(
                    "is in " + node.availabilityDomain() + ", and the dataset in " + domain
                            + ". A volume is attached only within its availability domain: copy the dataset there with oci.copy.");
        }
        List<Attachment> held = snapshot.attachmentsOf(node.id());
        List<Attachment> serving =
                held.stream().filter(own::contains).filter(Attachment::live).toList();
        int needed = wanted.parts().size() - serving.size();
        if (needed > 0) {
            List<Attachment> staying = held.stream()
                    .filter(other -> !own.contains(other) || other.live())
                    .toList();
            found.addAll(wanted.attachmentPolicy().obstacles(node, staying, needed));
        }
        for (Attachment attachment : serving) {
            wanted.attachmentPolicy().mismatch(attachment).ifPresent(found::add);
            snapshot.clones().stream()
                    .filter(clone ->
                            clone.state() == Volume.State.FAULTY && clone.id().equals(attachment.volumeId()))
                    .forEach(clone -> found.add("reads the FAULTY volume " + clone.id()
                            + ". Drop the node from the share, then add it again."));
        }
        return found;
    }
}
