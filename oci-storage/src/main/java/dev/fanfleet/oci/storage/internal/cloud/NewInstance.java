package dev.fanfleet.oci.storage.internal.cloud;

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
        @Nullable Boolean publicIp,
        Map<String, String> metadata,
        Map<String, String> tags) {
    @Override
    public String toString() {
        return name + " (" + shape + ")"; // metadata may hold secrets
    }
}
