package dev.fanfleet.oci.storage;

import dev.fanfleet.core.InvalidValueException;
import dev.fanfleet.core.Size;
import dev.fanfleet.core.internal.value.Require;
import dev.fanfleet.core.internal.value.ValueStyle;
import dev.fanfleet.oci.storage.internal.cloud.DefinedTags;
import dev.fanfleet.oci.storage.internal.cloud.Ocid;
import dev.fanfleet.oci.storage.internal.plan.PartsAdvice;
import dev.fanfleet.oci.storage.internal.plan.VolumeLimits;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.immutables.value.Value;

/** The block volume to create for a dataset. Immutable. */
@Value.Immutable
@ValueStyle
public abstract class DatasetVolume {
    /** A volume takes ten, and the dataset needs two. */
    private static final int MOST_TAGS = 8;

    DatasetVolume() {}

    /** Starts a volume; the name, compartment, availability domain and size are required. */
    public static Builder builder() {
        return new Builder();
    }

    /** What a new volume is formatted with. Later releases may add kinds. */
    public enum FileSystem {
        /** XFS with 4096-byte blocks. */
        XFS,
        /** ext4 with 4096-byte blocks and none reserved. */
        EXT4
    }

    /** The dataset's name, which is unique in its compartment. */
    public abstract String name();

    /** The OCID of the compartment. */
    public abstract String compartment();

    /** The availability domain, which the loader and all readers must be in. */
    public abstract String availabilityDomain();

    /** The size of the volume, or of all parts together. Throughput grows with it. */
    public abstract Size size();

    /** Over how many volumes the size is split. 1 by default. */
    @Value.Default
    public int parts() {
        return 1;
    }

    /** The performance level, in volume performance units per GB. 10 by default. */
    @Value.Default
    public int vpusPerGb() {
        return 10;
    }

    /** The OCID of the Vault key; by default Oracle manages the key. */
    public abstract Optional<String> kmsKeyId();

    /** The file system; by default XFS, or for a revision that of its source. */
    public abstract Optional<FileSystem> fileSystem();

    /** Free-form tags of your own. */
    public abstract Map<String, String> tags();

    /** Defined tags, by {@code Namespace.Key}. */
    public abstract Map<String, String> definedTags();

    /** A builder that starts from this volume. */
    public Builder toBuilder() {
        Builder builder = new Builder();
        builder.values.from(this);
        return builder;
    }

    VolumeLimits eachPart() {
        return new VolumeLimits(VolumeLimits.partSizeGb(size(), parts()), vpusPerGb());
    }

    static void checkPlace(String name, String compartment, String availabilityDomain) {
        Require.atMost("name", name, 100);
        Require.name("name", name);
        Ocid.require("compartment", "compartment", compartment);
        Require.name("availabilityDomain", availabilityDomain);
        Require.that(
                availabilityDomain.matches("[^:\\s]+:\\S+"),
                "availabilityDomain",
                availabilityDomain,
                "must start with the tenancy's prefix, as Uocm:PHX-AD-1 does");
    }

    @Value.Check
    void check() {
        checkPlace(name(), compartment(), availabilityDomain());
        Require.between("parts", parts(), 1, PartsAdvice.MOST_PARTS);
        VolumeLimits.checkSize("size", size(), parts());
        VolumeLimits.checkLevel("vpusPerGb", vpusPerGb());
        kmsKeyId().ifPresent(key -> Ocid.require("kmsKeyId", "key", key));
        DefinedTags.check("definedTags", definedTags());
        Require.between("the number of tags", tags().size(), 0, MOST_TAGS);
        tags().forEach((key, value) -> {
            Require.that(
                    key.matches("[!-~&&[^.]]{1,100}")
                            && !key.toLowerCase(Locale.ROOT).startsWith("fanfleet-"),
                    "a key in tags",
                    key,
                    "must be 1 to 100 printable ASCII characters, with no period or space and no prefix fanfleet-");
            Require.that(value.length() <= 256, "the tag " + key, value, "must be at most 256 characters");
        });
    }

    /** Builds a {@link DatasetVolume}. Not thread-safe. */
    public static final class Builder {
        private final ImmutableDatasetVolume.Builder values = new ImmutableDatasetVolume.Builder();

        private Builder() {}

        /** Sets the dataset's name, of up to 100 characters. Required. */
        public Builder name(String name) {
            values.name(name);
            return this;
        }

        /** Sets the OCID of the compartment. Required. */
        public Builder compartment(String compartmentId) {
            values.compartment(compartmentId);
            return this;
        }

        /** Sets the availability domain, such as {@code Uocm:PHX-AD-1}. Required. */
        public Builder availabilityDomain(String availabilityDomain) {
            values.availabilityDomain(availabilityDomain);
            return this;
        }

        /** Sets the size, in whole GiB: from 50 to 32,768 for each part. Required. */
        public Builder size(Size size) {
            values.size(size);
            return this;
        }

        /**
         * Splits the size over 1 to 32 volumes, which nodes read as one file system; each is rounded up to a whole GiB. That
         * is the only way past 32 TiB and past 2,680 MB/s, and {@link Estimate#advise} finds the cheapest number. The loader
         * and the nodes need {@code dmsetup}. A revision must have the parts of its source.
         */
        public Builder parts(int parts) {
            values.parts(parts);
            return this;
        }

        /** Sets the performance level, from 0 to 120 in steps of 10. 10 by default. */
        public Builder vpusPerGb(int vpus) {
            values.vpusPerGb(vpus);
            return this;
        }

        /** Encrypts the volume with this Vault key. By default Oracle manages the key; a revision keeps its source's. */
        public Builder kmsKeyId(String keyId) {
            values.kmsKeyId(keyId);
            return this;
        }

        /** Sets the file system. XFS by default. A revision keeps that of its source, and refuses this option. */
        public Builder fileSystem(FileSystem fileSystem) {
            values.fileSystem(fileSystem);
            return this;
        }

        /** Sets a free-form tag. There is room for eight. */
        public Builder putTag(String key, String value) {
            values.putTags(key, value);
            return this;
        }

        /**
         * Sets a defined tag, named as {@code Operations.CostCenter}. Clones and revisions inherit it, unless it is in
         * {@code Oracle-Tags}.
         */
        public Builder putDefinedTag(String name, String value) {
            values.putDefinedTags(name, value);
            return this;
        }

        /**
         * Builds the description. Creates nothing.
         *
         * @throws InvalidValueException if a required value is missing, or OCI would refuse one
         */
        public DatasetVolume build() {
            return values.build();
        }
    }
}
