package dev.fanfleet.oci.storage.internal.share;

import dev.fanfleet.core.FanfleetException;
import dev.fanfleet.oci.storage.internal.cloud.Attachment;
import dev.fanfleet.oci.storage.internal.cloud.Volume;
import java.util.Comparator;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** A share is its dataset and its name. This decides what is the share's, and so what may ever be removed. */
public record ShareId(String datasetId, String name) {
    boolean owns(Volume volume) {
        return !volume.id().equals(datasetId)
                && Label.tag(volume, Label.SHARE_TAG).contains(datasetId)
                && readable(volume.id(), Label.text(volume))
                && Label.of(volume)
                        .filter(clone -> clone.datasetId().equals(datasetId)
                                && clone.label().share().equals(name))
                        .isPresent();
    }

    boolean owns(Attachment attachment, View view) {
        boolean onOurVolume = attachment.volumeId().equals(datasetId)
                || view.volume(attachment.volumeId()).filter(this::owns).isPresent();
        return onOurVolume
                && readable(attachment.id(), Label.text(attachment))
                && Label.of(attachment)
                        .filter(label -> label.share().equals(name))
                        .isPresent();
    }

    /** A newer label is another share's, unless it carries this name: then no answer about this share would be true. */
    private boolean readable(String id, String label) {
        if (Label.newer(label).filter(name::equals).isPresent()) {
            throw new FanfleetException(Label.upgradeAdvice(id, label));
        }
        return true;
    }

    List<Volume> clones(View view) {
        return view.volumes().stream()
                .filter(this::owns)
                .sorted(Comparator.comparing(Volume::created).thenComparing(Volume::id))
                .toList();
    }

    /** The ids of the share's attachments and clones that the filters take. */
    List<String> parts(View view, Predicate<Attachment> attachments, Predicate<Volume> clones) {
        return Stream.concat(
                        attachments(view).stream().filter(attachments).map(Attachment::id),
                        clones(view).stream().filter(clones).map(Volume::id))
                .toList();
    }

    List<Attachment> attachments(View view) {
        return view.attachments().stream()
                .filter(attachment -> owns(attachment, view))
                .sorted(View.OLDEST_FIRST)
                .toList();
    }
}
