package dev.fanfleet.oci.storage.internal.cloud;

import java.util.HashMap;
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
        Map<String, Map<String, Object>> definedTags) {

    /** This volume under another name, as a clone of {@code sourceId}, and with more tags. */
    public NewVolume asClone(String cloneName, String sourceId, Map<String, String> moreTags) {
        Map<String, String> all = new HashMap<>(tags);
        all.putAll(moreTags);
        return new NewVolume(
                compartmentId,
                availabilityDomain,
                cloneName,
                sizeGb,
                vpusPerGb,
                kmsKeyId,
                sourceId,
                placementGroupId,
                all,
                definedTags);
    }
}
