package dev.fanfleet.oci.storage.internal.cloud;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A volume to create: blank, or a clone of {@code sourceVolumeId}. */
public record NewVolume(
        String compartmentId,
        String availabilityDomain,
        String name,
        long sizeGb,
        int vpusPerGb,
        @Nullable String kmsKeyId,
        @Nullable String sourceVolumeId,
        @Nullable String placementGroupId,
        Map<String, String> tags,
        Map<String, Map<String, Object>> definedTags) {}
