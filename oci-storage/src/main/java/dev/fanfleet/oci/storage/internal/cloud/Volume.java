package dev.fanfleet.oci.storage.internal.cloud;

import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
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
        @Nullable String sourceBackupId,
        boolean hydrated,
        @Nullable String placementGroupId,
        Map<String, String> tags,
        Map<String, Map<String, Object>> definedTags,
        Instant created)
        implements ListedResource {

    public enum State {
        PROVISIONING,
        RESTORING,
        AVAILABLE,
        FAULTY,
        TERMINATING,
        TERMINATED,
        UNKNOWN
    }

    @Override
    public int stage() {
        return switch (state) {
            case PROVISIONING, RESTORING, UNKNOWN -> 0;
            case AVAILABLE -> copying() ? 1 : 2;
            case FAULTY -> 3;
            case TERMINATING -> 4;
            case TERMINATED -> ENDED;
        };
    }

    @Override
    public List<String> references() {
        return Stream.ofNullable(sourceVolumeId).toList();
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
