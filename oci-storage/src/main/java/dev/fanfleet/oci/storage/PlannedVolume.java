package dev.fanfleet.oci.storage;

import dev.fanfleet.core.Size;
import dev.fanfleet.core.internal.value.ValueStyle;
import dev.fanfleet.oci.storage.internal.plan.ShareLayout;
import dev.fanfleet.oci.storage.internal.plan.TreePicture;
import dev.fanfleet.oci.storage.internal.plan.VolumeLayout;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.immutables.value.Value;

/** One volume of a {@link MultiattachPlan}: the dataset's own, or a clone. Immutable. */
@Value.Immutable
@ValueStyle
public abstract class PlannedVolume {
    PlannedVolume() {}

    static List<PlannedVolume> of(ShareLayout layout) {
        List<PlannedVolume> all = new ArrayList<>();
        for (int part = 1; part <= layout.parts().size(); part++) {
            String prefix = layout.parts().size() == 1 ? "" : "part " + part + " ";
            List<VolumeLayout.PlannedVolume> volumes =
                    layout.parts().get(part - 1).volumes();
            for (int index = 0; index < volumes.size(); index++) {
                VolumeLayout.PlannedVolume volume = volumes.get(index);
                all.add(new ImmutablePlannedVolume.Builder()
                        .name(prefix + TreePicture.name(index))
                        .part(part)
                        .id(Optional.ofNullable(volume.volumeId()))
                        .parent(Optional.of(prefix + TreePicture.name(volume.parent()))
                                .filter(any -> !volume.exists()))
                        .round(volume.round())
                        .size(Size.gibibytes(volume.limits().sizeGb()))
                        .vpusPerGb(volume.limits().vpusPerGb())
                        .keptNodes(volume.staying())
                        .newNodes(volume.joining())
                        .build());
            }
        }
        return List.copyOf(all);
    }

    /** Its name within the plan, such as {@code dataset}, {@code clone 3} or {@code part 2 clone 3}. */
    public abstract String name();

    /** Which part of the dataset it holds, from 1. A node reads one volume of each part. */
    public abstract int part();

    /** Its OCID, if it exists already. */
    public abstract Optional<String> id();

    /** The {@linkplain #name() name} of the volume that it will be cloned from, if it is yet to be made. */
    public abstract Optional<String> parent();

    /** The round of cloning that makes it, from 1; or 0 if it exists already. */
    public abstract int round();

    /** Its size. */
    public abstract Size size();

    /** Its performance level. */
    public abstract int vpusPerGb();

    /** The OCIDs of the share's nodes that read it already. */
    public abstract List<String> keptNodes();

    /** The OCIDs of the nodes that it will be attached to. */
    public abstract List<String> newNodes();
}
