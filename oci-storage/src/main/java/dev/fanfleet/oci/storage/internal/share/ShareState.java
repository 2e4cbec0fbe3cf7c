package dev.fanfleet.oci.storage.internal.share;

import dev.fanfleet.oci.storage.internal.cloud.Attachment;
import dev.fanfleet.oci.storage.internal.cloud.Instance;
import dev.fanfleet.oci.storage.internal.cloud.Volume;
import dev.fanfleet.oci.storage.internal.host.MountPoint;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * A share as it was seen.
 *
 * @param compartments where its attachments were looked for; {@code volumeCompartments} likewise for its clones
 * @param nodes the instances behind {@code attachments}, as far as they were found
 * @param mountPoint known only to the call that applied it
 */
public record ShareState(
        ShareId id,
        String datasetName,
        Set<String> compartments,
        Set<String> volumeCompartments,
        List<Volume> clones,
        List<Attachment> attachments,
        List<Instance> nodes,
        Map<String, String> leftOut,
        Optional<MountPoint> mountPoint,
        boolean chap) {

    public Instant created() {
        return Stream.concat(
                        clones.stream().map(Volume::created),
                        attachments.stream().map(Attachment::created))
                .min(Comparator.naturalOrder())
                .orElseThrow();
    }

    /** When the last of its parts expires; never, if one of them does not. */
    public Optional<Instant> expiry() {
        List<Optional<Instant>> ends = Stream.concat(
                        clones.stream().map(clone -> end(Label.of(clone).map(Label.OnClone::label), clone.created())),
                        attachments.stream().map(attachment -> end(Label.of(attachment), attachment.created())))
                .toList();
        return ends.contains(Optional.<Instant>empty())
                ? Optional.empty()
                : ends.stream().flatMap(Optional::stream).max(Comparator.naturalOrder());
    }

    private static Optional<Instant> end(Optional<Label> label, Instant created) {
        return label.flatMap(Label::expireAfter).map(created::plus);
    }
}
