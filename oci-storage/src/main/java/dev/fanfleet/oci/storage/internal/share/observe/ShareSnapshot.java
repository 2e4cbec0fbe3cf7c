package dev.fanfleet.oci.storage.internal.share.observe;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toMap;

import dev.fanfleet.oci.storage.internal.cloud.Attachment;
import dev.fanfleet.oci.storage.internal.cloud.Volume;
import dev.fanfleet.oci.storage.internal.share.label.ShareId;
import dev.fanfleet.oci.storage.internal.share.label.ShareLabel;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * What the cloud held of one share at one moment.
 *
 * @param clones the share's own, oldest first; likewise {@code attachments}
 * @param allAttachments everyone's attachments, by the id of their volume and by that of their instance
 * @param copies how many clones, anyone's, are being copied from each volume
 */
public record ShareSnapshot(
        List<Volume> clones,
        List<Attachment> attachments,
        Map<String, List<Attachment>> allAttachments,
        Map<String, Long> copies) {

    /** Picks the share's own out of all that was listed. */
    public static ShareSnapshot of(ShareId share, Collection<Volume> volumes, Collection<Attachment> attachments) {
        Map<String, Volume> byId = volumes.stream().collect(toMap(Volume::id, volume -> volume));
        Map<String, List<Attachment>> all =
                new HashMap<>(attachments.stream().collect(groupingBy(Attachment::volumeId)));
        all.putAll(attachments.stream().collect(groupingBy(Attachment::instanceId)));
        return new ShareSnapshot(
                volumes.stream()
                        .filter(share::owns)
                        .sorted(Comparator.comparing(Volume::created).thenComparing(Volume::id))
                        .toList(),
                attachments.stream()
                        .filter(attachment -> share.owns(attachment, id -> Optional.ofNullable(byId.get(id))))
                        .sorted(Attachment.OLDEST_FIRST)
                        .toList(),
                all,
                volumes.stream()
                        .filter(Volume::copying)
                        .collect(groupingBy(volume -> String.valueOf(volume.sourceVolumeId()), counting())));
    }

    /** Everyone's attachments of a volume or an instance, except those that are DETACHED. */
    public List<Attachment> attachmentsOf(String id) {
        return allAttachments.getOrDefault(id, List.of());
    }

    public int copiesOf(String volumeId) {
        return copies.getOrDefault(volumeId, 0L).intValue();
    }

    /** This snapshot, as if the share had only the attachments and clones that the filters accept. */
    public ShareSnapshot only(Predicate<Attachment> attachmentFilter, Predicate<Volume> cloneFilter) {
        return new ShareSnapshot(
                clones.stream().filter(cloneFilter).toList(),
                attachments.stream().filter(attachmentFilter).toList(),
                allAttachments,
                copies);
    }

    /** This snapshot, as if these attachments had ended. */
    public ShareSnapshot without(Set<Attachment> ended) {
        UnaryOperator<List<Attachment>> rest =
                all -> all.stream().filter(held -> !ended.contains(held)).toList();
        return new ShareSnapshot(
                clones,
                rest.apply(attachments),
                allAttachments.entrySet().stream()
                        .collect(toMap(Map.Entry::getKey, held -> rest.apply(held.getValue()))),
                copies);
    }

    /** This snapshot, with the share's attachments and clones of one part of its dataset. */
    public ShareSnapshot ofPart(int number) {
        Predicate<ShareLabel> holdsPart = label -> label.part() == number;
        return only(
                held -> ShareLabel.of(held).filter(holdsPart).isPresent(),
                clone -> ShareLabel.of(clone).filter(holdsPart).isPresent());
    }

    /** The ids of the share's attachments and clones. */
    public List<String> ids() {
        return Stream.concat(
                        attachments.stream().map(Attachment::id),
                        clones.stream().map(Volume::id))
                .toList();
    }
}
