package dev.fanfleet.testkit;

import dev.fanfleet.testkit.internal.wire.JsonObject;
import java.util.Optional;

/** A volume backup of the {@link OciSimulator} at one moment. Its availability domain is its volume's. Immutable. */
public final class SimulatedBackup extends SimulatedResource {
    SimulatedBackup(JsonObject json) {
        super(json);
    }

    /** The volume that was backed up, which for a copy is in another region. */
    public String volumeId() {
        return json.required("volumeId");
    }

    /** The Vault key, if it has one. */
    public Optional<String> kmsKeyId() {
        return json.text("kmsKeyId");
    }

    /** A line for messages. */
    @Override
    public String toString() {
        return "backup " + name() + " (" + state() + ", " + id() + ")";
    }
}
