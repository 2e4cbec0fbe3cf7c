package dev.fanfleet.testkit;

import dev.fanfleet.core.Size;
import dev.fanfleet.testkit.internal.wire.Json;
import java.util.Map;
import java.util.Optional;

/** A volume of the {@link OciSimulator} at one moment. Immutable. */
public final class SimulatedVolume {
    private final Json json;

    SimulatedVolume(Json json) {
        this.json = json;
    }

    /** The OCID. */
    public String id() {
        return json.required("id");
    }

    /** The display name. */
    public String name() {
        return json.required("displayName");
    }

    /** The compartment that lists it. */
    public String compartmentId() {
        return json.required("compartmentId");
    }

    /** The lifecycle state, such as {@code AVAILABLE}. */
    public String state() {
        return json.required("lifecycleState");
    }

    /** The availability domain. */
    public String availabilityDomain() {
        return json.required("availabilityDomain");
    }

    /** The size. */
    public Size size() {
        return Size.gibibytes(json.number("sizeInGBs").orElseThrow());
    }

    /** The performance level. */
    public int vpusPerGb() {
        return json.number("vpusPerGB").orElseThrow().intValue();
    }

    /** The Vault key, if it has one. */
    public Optional<String> kmsKeyId() {
        return json.text("kmsKeyId");
    }

    /** The volume that it is a clone of, if any. */
    public Optional<String> sourceId() {
        return json.object("sourceDetails").map(source -> source.required("id"));
    }

    /** Whether all its data has been copied; always true unless it is a clone. */
    public boolean isHydrated() {
        return json.flag("isHydrated");
    }

    /** The free-form tags. */
    public Map<String, String> tags() {
        return json.texts("freeformTags").orElseThrow();
    }

    /** A line for messages. */
    @Override
    public String toString() {
        return "volume " + name() + " (" + size() + ", " + state() + ", " + id() + ")";
    }
}
