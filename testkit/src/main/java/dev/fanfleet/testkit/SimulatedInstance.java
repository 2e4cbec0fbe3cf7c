package dev.fanfleet.testkit;

import dev.fanfleet.testkit.internal.wire.JsonObject;
import java.util.Map;

/** An instance of the {@link OciSimulator} at one moment. Immutable. */
public final class SimulatedInstance extends SimulatedResource {
    SimulatedInstance(JsonObject json) {
        super(json);
    }

    /** The shape. */
    public String shape() {
        return json.required("shape");
    }

    /** The address of its primary VNIC. */
    public String privateIp() {
        return json.required("privateIp");
    }

    /** The free-form tags. */
    public Map<String, String> tags() {
        return json.texts("freeformTags").orElseThrow();
    }

    /** The metadata that it was launched with, such as {@code ssh_authorized_keys}. */
    public Map<String, String> metadata() {
        return json.texts("metadata").orElseThrow();
    }

    /** A line for messages. */
    @Override
    public String toString() {
        return "instance " + name() + " (" + shape() + ", " + state() + ", " + id() + ")";
    }
}
