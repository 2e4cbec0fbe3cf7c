package dev.fanfleet.oci.storage.internal.cloud;

import java.time.Instant;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A block volume as last seen. */
public record Volume(
        String id,
        String compartmentId,
        String availabilityDomain,
        String name,
        State state,
        long sizeGb,
        int vpusPerGb,
        @Nullable String kmsKeyId,
        @Nullable String sourceVolumeId,
        boolean hydrated,
        @Nullable String placementGroupId,
        Map<String, String> tags,
        Map<String, Map<String, Object>> definedTags,
        Instant created) {

    public enum State {
        PROVISIONING,
        RESTORING,
        AVAILABLE,
        FAULTY,
        TERMINATING,
        TERMINATED,
        UNKNOWN
    }

    /** Neither deleted nor being deleted. */
    public boolean live() {
        return state != State.TERMINATING && state != State.TERMINATED;
    }

    public boolean available() {
        return state == State.AVAILABLE;
    }

    /** Whether data is known to be still on its way into this volume. */
    public boolean copying() {
        return state == State.PROVISIONING || state == State.RESTORING || (available() && !hydrated);
    }
}
