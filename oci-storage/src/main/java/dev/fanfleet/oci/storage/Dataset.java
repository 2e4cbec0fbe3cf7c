package dev.fanfleet.oci.storage;

import dev.fanfleet.core.Size;
import dev.fanfleet.core.internal.value.ValueStyle;
import dev.fanfleet.oci.storage.internal.cloud.Volume;
import java.time.Instant;
import org.immutables.value.Value;

/** A block volume that holds a dataset, as it was when it was looked up. Get one from {@link OciStorage}. Immutable. */
@Value.Immutable
@ValueStyle
public abstract class Dataset {
    Dataset() {}

    static Dataset of(Volume volume) {
        return new ImmutableDataset.Builder()
                .id(volume.id())
                .name(volume.name())
                .compartmentId(volume.compartmentId())
                .availabilityDomain(volume.availabilityDomain())
                .size(Size.gibibytes(volume.sizeGb()))
                .vpusPerGb(volume.vpusPerGb())
                .created(volume.created())
                .build();
    }

    /** The volume's OCID. */
    public abstract String id();

    /** The volume's display name. */
    public abstract String name();

    /** The OCID of the volume's compartment. */
    public abstract String compartmentId();

    /** Where the volume is. Only nodes in the same availability domain can read it. */
    public abstract String availabilityDomain();

    /** The size of the volume, which is what is billed, not of the data on it. */
    public abstract Size size();

    /** The performance level, in volume performance units per GB. */
    public abstract int vpusPerGb();

    /** When the volume was created. */
    public abstract Instant created();

    /** The name, size, performance level and id. */
    @Override
    public String toString() {
        return name() + " (" + size() + ", " + vpusPerGb() + " VPU/GB, " + id() + ")";
    }
}
