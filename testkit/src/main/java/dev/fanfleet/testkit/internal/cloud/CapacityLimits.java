package dev.fanfleet.testkit.internal.cloud;

import dev.fanfleet.testkit.internal.wire.ServiceError;
import java.util.HashMap;
import java.util.Map;

/** Counts gigabytes against the service limit of each availability domain and the quota of each compartment. */
final class CapacityLimits {
    private final SimulatorSettings settings;
    private final Map<String, Long> used = new HashMap<>();

    CapacityLimits(SimulatorSettings settings) {
        this.settings = settings;
    }

    void take(String compartment, String domain, long gigabytes) {
        String exceeded = " were exceeded: total-storage-gb, in ";
        if (used.getOrDefault(domain, 0L) + gigabytes > settings.capacityInGb) {
            throw new ServiceError(400, "LimitExceeded", "The following service limits" + exceeded + domain);
        }
        long quota = settings.quotasInGb.getOrDefault(compartment, Long.MAX_VALUE);
        if (used.getOrDefault(compartment, 0L) + gigabytes > quota) {
            throw new ServiceError(400, "QuotaExceeded", "The following compartment quotas" + exceeded + compartment);
        }
        count(compartment, domain, gigabytes);
    }

    void free(VolumeModel volume) {
        count(volume.compartmentId, volume.domain, -volume.sizeInGb);
    }

    private void count(String compartment, String domain, long gigabytes) {
        used.merge(compartment, gigabytes, Long::sum);
        used.merge(domain, gigabytes, Long::sum);
    }
}
