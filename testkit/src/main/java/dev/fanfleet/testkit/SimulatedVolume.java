package dev.fanfleet.testkit;

import dev.fanfleet.core.Size;
import dev.fanfleet.testkit.internal.wire.JsonObject;
import java.util.Map;
import java.util.Optional;

/** A volume of the {@link OciSimulator} at one moment. Immutable. */
public final class SimulatedVolume extends SimulatedResource {
    SimulatedVolume(JsonObject json) {
        super(json);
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
        return source("volume");
    }

    /** The backup that it was restored from, if any. */
    public Optional<String> backupId() {
        return source("volumeBackup");
    }

    /** Whether all its data has been copied; always true unless it is a clone or was restored. */
    public boolean hydrated() {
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

    private Optional<String> source(String type) {
        return json.object("sourceDetails")
                .filter(source -> source.required("type").equals(type))
                .map(source -> source.required("id"));
    }
}
