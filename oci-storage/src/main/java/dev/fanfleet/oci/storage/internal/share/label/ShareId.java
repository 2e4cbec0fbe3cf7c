package dev.fanfleet.oci.storage.internal.share.label;

import dev.fanfleet.core.FanfleetException;
import dev.fanfleet.oci.storage.Multiattach;
import dev.fanfleet.oci.storage.internal.cloud.Attachment;
import dev.fanfleet.oci.storage.internal.cloud.Volume;
import java.util.Optional;
import java.util.function.Function;

/** A share is its dataset and its name. This decides what belongs to the share, and so what may ever be removed. */
public record ShareId(String datasetId, String name) {
    public static ShareId of(Multiattach description) {
        return new ShareId(description.dataset().id(), description.name());
    }

    public boolean owns(Volume volume) {
        String label = ShareLabel.text(volume);
        if (volume.id().equals(datasetId) || !label.contains(datasetId)) {
            return false;
        }
        refuseNewer(volume.id(), label);
        return ShareLabel.of(volume).flatMap(ShareLabel::shareId).equals(Optional.of(this));
    }

    /** {@code volumes} finds a volume by its id. */
    public boolean owns(Attachment attachment, Function<String, Optional<Volume>> volumes) {
        Optional<ShareLabel> label = ShareLabel.of(attachment);
        if (label.flatMap(ShareLabel::shareId).isPresent()) {
            return label.flatMap(ShareLabel::shareId).equals(Optional.of(this));
        }
        if (!attachment.volumeId().equals(datasetId)
                && volumes.apply(attachment.volumeId()).filter(this::owns).isEmpty()) {
            return false;
        }
        refuseNewer(attachment.id(), ShareLabel.text(attachment));
        return label.map(ShareLabel::share).equals(Optional.of(name));
    }

    /** A newer label with another name is another share's. One with this name may be ours, and we cannot read it. */
    private void refuseNewer(String id, String label) {
        if (ShareLabel.newer(label).filter(name::equals).isPresent()) {
            throw new FanfleetException(ShareLabel.upgradeAdvice(id, label));
        }
    }
}
