package dev.fanfleet.oci.storage;

import dev.fanfleet.core.InvalidValueException;
import dev.fanfleet.core.internal.value.Require;
import dev.fanfleet.core.internal.value.ValueStyle;
import dev.fanfleet.oci.storage.internal.cloud.DefinedTags;
import dev.fanfleet.oci.storage.internal.cloud.Domains;
import dev.fanfleet.oci.storage.internal.cloud.Ocid;
import dev.fanfleet.oci.storage.internal.plan.VolumeLimits;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import org.immutables.value.Value;

/** A copy of a sealed dataset in another availability domain or region. It has its source's size, parts and tags. Immutable. */
@Value.Immutable
@ValueStyle
public abstract class DatasetCopy {
    DatasetCopy() {}

    /** Starts a copy; the source, name and availability domain are required. */
    public static Builder builder() {
        return new Builder();
    }

    /** The dataset to copy. */
    public abstract Dataset source();

    /** The copy's name, which is unique in its compartment and region. */
    public abstract String name();

    /** Where the copy's readers are. */
    public abstract String availabilityDomain();

    /** The region of that domain, if it is not the source's. */
    public abstract Optional<String> region();

    /** The OCID of the copy's compartment. The source's by default. */
    @Value.Default
    public String compartment() {
        return source().compartmentId();
    }

    /** The performance level. The source's by default. */
    @Value.Default
    public int vpusPerGb() {
        return source().vpusPerGb();
    }

    /** The OCID of the copy's Vault key, if it is not the source's. */
    public abstract Optional<String> kmsKeyId();

    /** Whether Oracle manages the copy's key even if the source has a Vault key. False by default. */
    @Value.Default
    public boolean oracleManagedKey() {
        return false;
    }

    /** Defined tags on top of the source's, by {@code Namespace.Key}. */
    public abstract Map<String, String> definedTags();

    /** The limit for each wait, such as for a backup. 24 hours by default. */
    @Value.Default
    public Duration timeLimit() {
        return Duration.ofHours(24);
    }

    /** A builder that starts from this copy. */
    public Builder toBuilder() {
        Builder builder = new Builder();
        builder.values.from(this);
        return builder;
    }

    @Value.Check
    void check() {
        DatasetVolume.checkPlace(name(), compartment(), availabilityDomain());
        VolumeLimits.checkLevel("vpusPerGb", vpusPerGb());
        kmsKeyId().ifPresent(key -> Ocid.require("kmsKeyId", "key", key));
        Require.that(
                !oracleManagedKey() || kmsKeyId().isEmpty(),
                "oracleManagedKey",
                true,
                "must be off if kmsKeyId is set");
        DefinedTags.check("definedTags", definedTags());
        Require.positive("timeLimit", timeLimit());
        region().ifPresent(name -> Require.that(
                name.matches("[a-z]+(-[a-z0-9]+)+-\\d+"),
                "region",
                name,
                "must be an identifier such as us-ashburn-1"));
        boolean near = Domains.inSameRegion(availabilityDomain(), source().availabilityDomain());
        Require.that(
                near == region().isEmpty(),
                "region",
                region().orElse("unset"),
                "must be " + (near ? "unset" : "set") + ", as " + availabilityDomain() + " is " + (near ? "" : "not ")
                        + "in the region of the source's " + source().availabilityDomain());
    }

    /** Builds a {@link DatasetCopy}. Not thread-safe. */
    public static final class Builder {
        private final ImmutableDatasetCopy.Builder values = new ImmutableDatasetCopy.Builder();

        private Builder() {}

        /** Sets the sealed dataset to copy. Required. */
        public Builder source(Dataset source) {
            values.source(source);
            return this;
        }

        /** Sets the copy's name, of up to 100 characters. Required. */
        public Builder name(String name) {
            values.name(name);
            return this;
        }

        /** Sets the availability domain, such as {@code Uocm:PHX-AD-2}. Required. */
        public Builder availabilityDomain(String availabilityDomain) {
            values.availabilityDomain(availabilityDomain);
            return this;
        }

        /** Sets the domain's region, such as {@code us-ashburn-1}. Required exactly if it is not the source's. */
        public Builder region(String region) {
            values.region(region);
            return this;
        }

        /** Sets the OCID of the compartment. The source's by default. */
        public Builder compartment(String compartmentId) {
            values.compartment(compartmentId);
            return this;
        }

        /** Sets the performance level, from 0 to 120 in steps of 10. The source's by default. */
        public Builder vpusPerGb(int vpus) {
            values.vpusPerGb(vpus);
            return this;
        }

        /** Encrypts the copy with this Vault key. By default it keeps the source's, which is possible only within a region. */
        public Builder kmsKeyId(String keyId) {
            values.kmsKeyId(keyId);
            return this;
        }

        /** Lets Oracle manage the copy's key, though the source has a Vault key. Off by default. */
        public Builder oracleManagedKey(boolean managed) {
            values.oracleManagedKey(managed);
            return this;
        }

        /** Sets a defined tag of the copy, named as {@code Operations.CostCenter}. */
        public Builder putDefinedTag(String name, String value) {
            values.putDefinedTags(name, value);
            return this;
        }

        /** Limits each wait for a backup, its transfer or its restore. 24 hours by default. */
        public Builder timeLimit(Duration limit) {
            values.timeLimit(limit);
            return this;
        }

        /**
         * Builds the description. Creates nothing.
         *
         * @throws InvalidValueException if a required value is missing, or OCI would refuse one
         */
        public DatasetCopy build() {
            return values.build();
        }
    }
}
