package dev.fanfleet.testkit;

import dev.fanfleet.core.Size;
import dev.fanfleet.core.internal.value.Require;
import dev.fanfleet.core.internal.value.ValueStyle;
import dev.fanfleet.testkit.internal.cloud.Tenancy;
import dev.fanfleet.testkit.internal.wire.JsonObject;
import java.util.Map;
import java.util.Optional;
import org.immutables.value.Value;

/** A volume to add to the {@link OciSimulator}. Immutable. */
@Value.Immutable
@ValueStyle
public abstract class VolumeSpec {
    VolumeSpec() {}

    /** Starts a description; nothing is required. */
    public static Builder builder() {
        return new Builder();
    }

    /** The display name. */
    @Value.Default
    public String name() {
        return "dataset";
    }

    /** The compartment's id. */
    @Value.Default
    public String compartment() {
        return Tenancy.COMPARTMENT;
    }

    /** The availability domain. */
    @Value.Default
    public String availabilityDomain() {
        return Tenancy.DOMAINS.get(0);
    }

    /** The size. */
    @Value.Default
    public Size size() {
        return Size.gibibytes(50);
    }

    /** The performance level. */
    @Value.Default
    public int vpusPerGb() {
        return 10;
    }

    /** The Vault key's id, if one is set. */
    public abstract Optional<String> kmsKeyId();

    /** The volume that this is a clone of, if one is set. */
    public abstract Optional<String> sourceId();

    /** The free-form tags. */
    public abstract Map<String, String> tags();

    @Value.Check
    void check() {
        Require.that(size().equals(Size.gibibytes(size().toGibibytes())), "size", size(), "must be whole gibibytes");
    }

    JsonObject toRequest() {
        Optional<JsonObject> source =
                sourceId().map(id -> new JsonObject().put("type", "volume").put("id", id));
        return new JsonObject()
                .put("displayName", name())
                .put("compartmentId", compartment())
                .put("availabilityDomain", availabilityDomain())
                .put("sizeInGBs", size().toGibibytes())
                .put("vpusPerGB", vpusPerGb())
                .put("kmsKeyId", kmsKeyId().orElse(null))
                .put("sourceDetails", source.orElse(null))
                .put("freeformTags", tags());
    }

    /** A builder that starts from this description. */
    public Builder toBuilder() {
        Builder builder = new Builder();
        builder.values.from(this);
        return builder;
    }

    /** Builds the description. Not thread-safe. */
    public static final class Builder {
        private final ImmutableVolumeSpec.Builder values = new ImmutableVolumeSpec.Builder();

        private Builder() {}

        /** Sets the display name. The default is {@code dataset}. */
        public Builder name(String name) {
            values.name(name);
            return this;
        }

        /** Sets the compartment's id. The default is {@link OciSimulator#compartmentId()}. */
        public Builder compartment(String compartment) {
            values.compartment(compartment);
            return this;
        }

        /** Sets the availability domain. The default is {@link OciSimulator#availabilityDomain()}. */
        public Builder availabilityDomain(String availabilityDomain) {
            values.availabilityDomain(availabilityDomain);
            return this;
        }

        /** Sets the size. It must be whole gibibytes. The default is 50 GiB. */
        public Builder size(Size size) {
            values.size(size);
            return this;
        }

        /** Sets the performance level. The default is 10. */
        public Builder vpusPerGb(int vpusPerGb) {
            values.vpusPerGb(vpusPerGb);
            return this;
        }

        /** Sets the Vault key's id. There is none by default. */
        public Builder kmsKeyId(String kmsKeyId) {
            values.kmsKeyId(kmsKeyId);
            return this;
        }

        /** Sets the volume that this is a clone of. There is none by default. */
        public Builder sourceId(String sourceId) {
            values.sourceId(sourceId);
            return this;
        }

        /** Adds a free-form tag. */
        public Builder putTag(String key, String value) {
            values.putTags(key, value);
            return this;
        }

        /** Builds the description. The simulator applies the service's rules when it is added. */
        public VolumeSpec build() {
            return values.build();
        }
    }
}
