package dev.fanfleet.oci.storage.internal.share.observe;

import dev.fanfleet.oci.storage.Multiattach;
import dev.fanfleet.oci.storage.internal.cloud.DefinedTags;
import dev.fanfleet.oci.storage.internal.cloud.Instance;
import dev.fanfleet.oci.storage.internal.cloud.NewVolume;
import dev.fanfleet.oci.storage.internal.cloud.Volume;
import dev.fanfleet.oci.storage.internal.host.MountPoint;
import dev.fanfleet.oci.storage.internal.load.DatasetRepository;
import dev.fanfleet.oci.storage.internal.load.DatasetTags;
import dev.fanfleet.oci.storage.internal.plan.VolumeLimits;
import dev.fanfleet.oci.storage.internal.share.label.ShareLabel;
import dev.fanfleet.oci.storage.internal.share.step.AttachmentPolicy;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;

/**
 * A description, with its dataset and its nodes looked up.
 *
 * @param nodeIds every node that the description names
 * @param instances those of them that were found
 * @param readerLimit the most readers on one volume
 * @param hasShells whether commands can be run on the nodes
 * @param problems what was found wrong with the description while looking it up
 */
public record WantedShare(
        Multiattach description,
        Volume dataset,
        Set<String> nodeIds,
        Map<String, Instance> instances,
        int readerLimit,
        boolean hasShells,
        List<String> problems) {

    /** For a node that was found. */
    public Instance instance(String id) {
        return Objects.requireNonNull(instances.get(id));
    }

    public AttachmentPolicy attachmentPolicy() {
        return new AttachmentPolicy(description, VolumeLimits.of(dataset).ultraHigh());
    }

    /** The dataset's own tags and those asked for, without the tags that make a volume a dataset. */
    public Map<String, String> cloneTags() {
        Map<String, String> tags = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        tags.putAll(dataset.tags());
        tags.keySet().removeIf(key -> key.toLowerCase(Locale.ROOT).startsWith(ShareLabel.TAG_PREFIX));
        tags.putAll(description.cloneTags());
        return tags;
    }

    /** A clone, but for its parent. Every setting is given, since OCI does not document what a clone inherits. */
    public NewVolume cloneTemplate() {
        Map<String, String> tags = cloneTags();
        tags.put(ShareLabel.SHARE_TAG, ShareLabel.of(description).text() + ":" + dataset.id());
        return new NewVolume(
                description.cloneCompartment().orElse(dataset.compartmentId()),
                dataset.availabilityDomain(),
                dataset.name().replaceFirst("(?s)(.{150}).+", "$1") + "-" + description.name(),
                dataset.sizeGb(),
                dataset.vpusPerGb(),
                dataset.kmsKeyId(),
                null,
                dataset.placementGroupId(),
                tags,
                DefinedTags.ofClone(dataset, description.cloneDefinedTags()));
    }

    public Optional<MountPoint> mountPoint() {
        boolean sealed =
                DatasetTags.obstacle(dataset.id(), dataset.tags()).isEmpty() && DatasetRepository.sealed(dataset);
        return description
                .mountAt()
                .map(path ->
                        new MountPoint(path, dataset.id(), description.dataset().name(), sealed));
    }

    public boolean tooManyFailed(int failedNodes) {
        return failedNodes > description.maxFailedNodes() || failedNodes == nodeIds.size();
    }

    /** The start of every error about this share. */
    public String errorTitle() {
        return "Cannot share " + dataset.name() + " as " + description.name();
    }
}
