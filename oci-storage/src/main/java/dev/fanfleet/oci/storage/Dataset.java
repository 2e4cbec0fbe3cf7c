package dev.fanfleet.oci.storage;

import dev.fanfleet.core.InvalidValueException;
import dev.fanfleet.core.Size;
import dev.fanfleet.core.internal.value.ValueStyle;
import dev.fanfleet.oci.storage.internal.cloud.Volume;
import dev.fanfleet.oci.storage.internal.load.DatasetTags;
import java.time.Instant;
import java.util.Optional;
import org.immutables.value.Value;

/** The block volume, or the volumes, of a dataset, as they were when they were looked up. Get one from {@link OciStorage}. Immutable. */
@Value.Immutable
@ValueStyle
public abstract class Dataset {
    Dataset() {}

    /** Starts a copy of a dataset that was looked up earlier and stored. All values are required, and none is checked against OCI. */
    public static Builder builder() {
        return new Builder();
    }

    static Dataset of(Volume volume) {
        Optional<DatasetTags.Part> part = DatasetTags.partOf(volume);
        int parts = part.map(DatasetTags.Part::count).orElse(1);
        return new ImmutableDataset.Builder()
                .id(part.map(DatasetTags.Part::datasetId).orElse(volume.id()))
                .name(part.filter(any -> any.number() > 1)
                        .flatMap(any -> DatasetTags.of(volume).name())
                        .orElse(volume.name()))
                .parts(parts)
                .compartmentId(volume.compartmentId())
                .availabilityDomain(volume.availabilityDomain())
                .size(Size.gibibytes(volume.sizeGb() * parts))
                .vpusPerGb(volume.vpusPerGb())
                .created(volume.created())
                .build();
    }

    /** The OCID of the volume, or of the first part. */
    public abstract String id();

    /** The volume's display name. */
    public abstract String name();

    /** The OCID of the volume's compartment. */
    public abstract String compartmentId();

    /** Where the volume is. Only nodes in the same availability domain can read it. */
    public abstract String availabilityDomain();

    /** The size of the volume or of all parts together, which is what is billed, not of the data on it. */
    public abstract Size size();

    /** On how many volumes it lies. */
    public abstract int parts();

    /** The performance level, in volume performance units per GB. */
    public abstract int vpusPerGb();

    /** When the volume was created. */
    public abstract Instant created();

    /** The name, size, performance level and id. */
    @Override
    public String toString() {
        return name() + " (" + size() + (parts() == 1 ? "" : " in " + parts() + " parts") + ", " + vpusPerGb()
                + " VPU/GB, " + id() + ")";
    }

    /** Builds a {@link Dataset}. Not thread-safe. */
    public static final class Builder {
        private final ImmutableDataset.Builder values = new ImmutableDataset.Builder();

        private Builder() {}

        /** Sets the OCID of the volume, or of the first part. */
        public Builder id(String id) {
            values.id(id);
            return this;
        }

        /** Sets the display name. */
        public Builder name(String name) {
            values.name(name);
            return this;
        }

        /** Sets the OCID of the volume's compartment. */
        public Builder compartmentId(String compartmentId) {
            values.compartmentId(compartmentId);
            return this;
        }

        /** Sets where the volume is. */
        public Builder availabilityDomain(String availabilityDomain) {
            values.availabilityDomain(availabilityDomain);
            return this;
        }

        /** Sets the size of all parts together. */
        public Builder size(Size size) {
            values.size(size);
            return this;
        }

        /** Sets on how many volumes it lies. */
        public Builder parts(int parts) {
            values.parts(parts);
            return this;
        }

        /** Sets the performance level. */
        public Builder vpusPerGb(int vpusPerGb) {
            values.vpusPerGb(vpusPerGb);
            return this;
        }

        /** Sets when the volume was created. */
        public Builder created(Instant created) {
            values.created(created);
            return this;
        }

        /**
         * Builds the dataset.
         *
         * @throws InvalidValueException if a value is missing
         */
        public Dataset build() {
            return values.build();
        }
    }
}
