package dev.fanfleet.oci.storage.internal.cloud;

import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A volume to create: blank, or with the data of {@code sourceId}, which is a volume or a backup. */
public record NewVolume(
        String compartmentId,
        String availabilityDomain,
        String name,
        long sizeGb,
        int vpusPerGb,
        @Nullable String kmsKeyId,
        @Nullable String sourceId,
        @Nullable String placementGroupId,
        Map<String, String> tags,
        Map<String, Map<String, Object>> definedTags) {

    boolean restores() {
        return sourceId != null && Ocid.is("volumebackup", sourceId);
    }

    /** This volume under another name, as a clone of {@code parentId}, and with more tags. */
    public NewVolume asClone(String cloneName, String parentId, Map<String, String> moreTags) {
        Map<String, String> all = new HashMap<>(tags);
        all.putAll(moreTags);
        return new NewVolume(
                compartmentId,
                availabilityDomain,
                cloneName,
                sizeGb,
                vpusPerGb,
                kmsKeyId,
                parentId,
                placementGroupId,
                all,
                definedTags);
    }
}
