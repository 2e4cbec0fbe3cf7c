package dev.fanfleet.oci.storage.internal.share;

import dev.fanfleet.oci.storage.internal.cloud.Attachment;
import dev.fanfleet.oci.storage.internal.cloud.Instance;
import dev.fanfleet.oci.storage.internal.cloud.Volume;
import dev.fanfleet.oci.storage.internal.host.MountPoint;
import dev.fanfleet.oci.storage.internal.share.label.ShareId;
import dev.fanfleet.oci.storage.internal.share.label.ShareLabel;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * A share as it was when it was applied or found.
 *
 * @param dataset its volumes, as far as they are known
 * @param attachmentCompartments where its attachments were looked for; {@code volumeCompartments} likewise for its clones
 * @param nodes the instances behind {@code attachments}, as far as they were found
 * @param hosts what a scheduler calls them, as far as is known
 * @param mountPoint known only to the call that applied it
 */
public record ShareState(
        ShareId id,
        List<Volume> dataset,
        Set<String> attachmentCompartments,
        Set<String> volumeCompartments,
        List<Volume> clones,
        List<Attachment> attachments,
        List<Instance> nodes,
        List<String> hosts,
        Map<String, String> leftOut,
        Optional<MountPoint> mountPoint,
        boolean chap) {

    public String datasetName() {
        return dataset.stream().map(Volume::name).findFirst().orElse(id.datasetId());
    }

    /** The dataset or a clone. */
    public Optional<Volume> volume(String volumeId) {
        return Stream.concat(dataset.stream(), clones.stream())
                .filter(volume -> volume.id().equals(volumeId))
                .findAny();
    }

    public ShareState withClones(List<Volume> now) {
        return new ShareState(
                id,
                dataset,
                attachmentCompartments,
                volumeCompartments,
                now,
                attachments,
                nodes,
                hosts,
                leftOut,
                mountPoint,
                chap);
    }

    public Instant created() {
        return Stream.concat(
                        clones.stream().map(Volume::created),
                        attachments.stream().map(Attachment::created))
                .min(Comparator.naturalOrder())
                .orElseThrow();
    }

    /** When the last of its attachments and clones expires; never, if one of them does not. */
    public Optional<Instant> expiry() {
        List<Optional<Instant>> ends = Stream.concat(
                        clones.stream().map(clone -> end(ShareLabel.of(clone), clone.created())),
                        attachments.stream().map(attachment -> end(ShareLabel.of(attachment), attachment.created())))
                .toList();
        return ends.contains(Optional.<Instant>empty())
                ? Optional.empty()
                : ends.stream().flatMap(Optional::stream).max(Comparator.naturalOrder());
    }

    private static Optional<Instant> end(Optional<ShareLabel> label, Instant created) {
        return label.flatMap(ShareLabel::expireAfter).map(created::plus);
    }
}
