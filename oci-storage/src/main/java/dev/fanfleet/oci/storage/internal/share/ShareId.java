package dev.fanfleet.oci.storage.internal.share;

import dev.fanfleet.oci.storage.internal.cloud.Attachment;
import dev.fanfleet.oci.storage.internal.cloud.Volume;
import java.util.Comparator;
import java.util.List;

/** A share is its dataset and its name. This decides what is the share's, and so what may ever be removed. */
public record ShareId(String datasetId, String name) {
    boolean owns(Volume volume) {
        return !volume.id().equals(datasetId)
                && Label.tag(volume, Label.SHARE_TAG).contains(datasetId)
                && Label.of(volume)
                        .filter(clone -> clone.datasetId().equals(datasetId)
                                && clone.label().share().equals(name))
                        .isPresent();
    }

    boolean owns(Attachment attachment, View view) {
        boolean onOurVolume = attachment.volumeId().equals(datasetId)
                || view.volume(attachment.volumeId()).filter(this::owns).isPresent();
        return onOurVolume
                && Label.of(attachment)
                        .filter(label -> label.share().equals(name))
                        .isPresent();
    }

    List<Volume> clones(View view) {
        return view.volumes().stream()
                .filter(this::owns)
                .sorted(Comparator.comparing(Volume::created).thenComparing(Volume::id))
                .toList();
    }

    List<Attachment> attachments(View view) {
        return view.attachments().stream()
                .filter(attachment -> owns(attachment, view))
                .sorted(View.OLDEST_FIRST)
                .toList();
    }
}
