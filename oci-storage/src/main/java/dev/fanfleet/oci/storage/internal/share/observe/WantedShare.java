package dev.fanfleet.oci.storage.internal.share.observe;

import dev.fanfleet.oci.storage.Multiattach;
import dev.fanfleet.oci.storage.Prices;
import dev.fanfleet.oci.storage.internal.cloud.Capacity;
import dev.fanfleet.oci.storage.internal.cloud.DefinedTags;
import dev.fanfleet.oci.storage.internal.cloud.Instance;
import dev.fanfleet.oci.storage.internal.cloud.NewVolume;
import dev.fanfleet.oci.storage.internal.cloud.Volume;
import dev.fanfleet.oci.storage.internal.host.MountPoint;
import dev.fanfleet.oci.storage.internal.load.DatasetRepository;
import dev.fanfleet.oci.storage.internal.load.DatasetTags;
import dev.fanfleet.oci.storage.internal.plan.CloneRules;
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
import java.util.function.Predicate;

/**
 * A description, with its dataset and its nodes looked up.
 *
 * @param parts the dataset's volumes, in order
 * @param nodeIds every node that the description names
 * @param hosts the id of each host's node, where the nodes go by host name
 * @param instances those of them that were found
 * @param capacity what was left for clones before this call made any
 * @param hasShells whether commands can be run on the nodes
 * @param problems what was found wrong with the description while looking it up
 */
public record WantedShare(
        Multiattach description,
        List<Volume> parts,
        Set<String> nodeIds,
        Map<String, String> hosts,
        Map<String, Instance> instances,
        Prices prices,
        Capacity capacity,
        boolean hasShells,
        List<String> problems) {

    /** For a node that was found. */
    public Instance instance(String id) {
        return Objects.requireNonNull(instances.get(id));
    }

    /** What the scheduler calls the nodes that the filter accepts: the names that were given, or else the display names. */
    public List<String> hostNames(Predicate<String> nodeFilter) {
        return hosts.isEmpty()
                ? nodeIds.stream()
                        .filter(nodeFilter)
                        .map(id -> instance(id).name())
                        .toList()
                : hosts.keySet().stream()
                        .filter(host -> nodeFilter.test(hosts.get(host)))
                        .toList();
    }

    /** The dataset's volume, or its first part. */
    public Volume dataset() {
        return parts.get(0);
    }

    public WantedShare with(Capacity left) {
        return new WantedShare(description, parts, nodeIds, hosts, instances, prices, left, hasShells, problems);
    }

    /** A part that someone has enlarged sets the size of all clones. */
    public CloneRules cloneRules() {
        long sizeGb = parts.stream().mapToLong(Volume::sizeGb).max().orElseThrow();
        return CloneRules.of(description, new VolumeLimits(sizeGb, dataset().vpusPerGb()), parts.size());
    }

    /** A level that the planner chooses is not counted here: it chooses none that a node cannot attach. */
    public AttachmentPolicy attachmentPolicy() {
        boolean clones = description.cloneVpusPerGb().isPresent() || !description.tuneClones();
        boolean dataset = description.attachSource() && !description.tuneClones();
        return new AttachmentPolicy(
                description,
                (clones && cloneRules().untuned().ultraHigh())
                        || (dataset && VolumeLimits.of(dataset()).ultraHigh()));
    }

    public String cloneCompartment() {
        return description.cloneCompartment().orElse(dataset().compartmentId());
    }

    /** The dataset's own tags and those asked for, without the tags that make a volume a dataset. */
    public Map<String, String> cloneTags() {
        Map<String, String> tags = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        tags.putAll(dataset().tags());
        tags.keySet().removeIf(key -> key.toLowerCase(Locale.ROOT).startsWith(ShareLabel.TAG_PREFIX));
        tags.putAll(description.cloneTags());
        return tags;
    }

    /** A clone, but for its parent. Every setting is given, since OCI does not document what a clone inherits. */
    public NewVolume cloneTemplate(int part, VolumeLimits limits) {
        Volume dataset = parts.get(part - 1);
        Map<String, String> tags = cloneTags();
        tags.putAll(ShareLabel.of(description, part).cloneTag());
        return new NewVolume(
                cloneCompartment(),
                dataset.availabilityDomain(),
                dataset.name().replaceFirst("(?s)(.{150}).+", "$1") + "-" + description.name(),
                limits.sizeGb(),
                limits.vpusPerGb(),
                dataset.kmsKeyId(),
                null,
                dataset.placementGroupId(),
                tags,
                DefinedTags.ofClone(dataset, description.cloneDefinedTags()));
    }

    public Optional<MountPoint> mountPoint() {
        return description
                .mountAt()
                .map(path -> mountPoint(path, dataset(), description.dataset().name()));
    }

    /** For the dataset with this first volume. */
    public static MountPoint mountPoint(String path, Volume dataset, String datasetName) {
        boolean sealed =
                DatasetTags.obstacle(dataset.id(), dataset.tags()).isEmpty() && DatasetRepository.sealed(dataset);
        return new MountPoint(path, DatasetTags.writtenId(dataset), datasetName, sealed);
    }

    public boolean tooManyFailed(int failedNodes) {
        return failedNodes > description.maxFailedNodes() || failedNodes == nodeIds.size();
    }

    /** The start of every error about this share. */
    public String errorTitle() {
        return errorTitle(dataset(), description);
    }

    static String errorTitle(Volume dataset, Multiattach description) {
        return "Cannot share " + dataset.name() + " as " + description.name();
    }
}
