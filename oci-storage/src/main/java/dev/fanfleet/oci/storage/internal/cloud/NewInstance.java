package dev.fanfleet.oci.storage.internal.cloud;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** An instance to launch. OCPUs and memory are for flexible shapes, and null for others. */
public record NewInstance(
        String compartmentId,
        String availabilityDomain,
        String name,
        String shape,
        @Nullable Float ocpus,
        @Nullable Float memoryGb,
        String imageId,
        String subnetId,
        List<String> securityGroupIds,
        @Nullable Boolean publicIp,
        boolean legacyMetadataEndpoints,
        Map<String, String> metadata,
        Map<String, String> tags,
        Map<String, Map<String, Object>> definedTags) {
    @Override
    public String toString() {
        return name + " (" + shape + ")"; // metadata may hold secrets
    }
}
