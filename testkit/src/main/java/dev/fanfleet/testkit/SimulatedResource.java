package dev.fanfleet.testkit;

import dev.fanfleet.testkit.internal.wire.JsonObject;

/** What a volume, an attachment and an instance of the {@link OciSimulator} have in common. Immutable. */
public abstract class SimulatedResource {
    final JsonObject json;

    SimulatedResource(JsonObject json) {
        this.json = json;
    }

    /** The OCID. */
    public final String id() {
        return json.required("id");
    }

    /** The display name. */
    public final String name() {
        return json.required("displayName");
    }

    /** The compartment that lists it. */
    public final String compartmentId() {
        return json.required("compartmentId");
    }

    /** The availability domain. */
    public final String availabilityDomain() {
        return json.required("availabilityDomain");
    }

    /** The lifecycle state as the API spells it, such as {@code AVAILABLE}, {@code ATTACHED} or {@code RUNNING}. */
    public final String state() {
        return json.required("lifecycleState");
    }
}
