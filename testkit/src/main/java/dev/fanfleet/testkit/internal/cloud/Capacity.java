package dev.fanfleet.testkit.internal.cloud;

import dev.fanfleet.testkit.internal.wire.Refusal;
import java.util.HashMap;
import java.util.Map;

/** Counts gigabytes against the service limit of each availability domain and the quota of each compartment. */
final class Capacity {
    private final Settings settings;
    private final Map<String, Long> used = new HashMap<>();

    Capacity(Settings settings) {
        this.settings = settings;
    }

    void take(String compartment, String domain, long gigabytes) {
        if (used.getOrDefault(domain, 0L) + gigabytes > settings.capacityInGb) {
            throw new Refusal(
                    400, "LimitExceeded", "The following service limits were exceeded: total-storage-gb, in " + domain);
        }
        if (used.getOrDefault(compartment, 0L) + gigabytes
                > settings.quotasInGb.getOrDefault(compartment, Long.MAX_VALUE)) {
            throw new Refusal(
                    400,
                    "QuotaExceeded",
                    "The following compartment quotas were exceeded: total-storage-gb, in " + compartment);
        }
        count(compartment, domain, gigabytes);
    }

    void free(Volume volume) {
        count(volume.compartmentId, volume.domain, -volume.sizeInGb);
    }

    private void count(String compartment, String domain, long gigabytes) {
        used.merge(compartment, gigabytes, Long::sum);
        used.merge(domain, gigabytes, Long::sum);
    }
}
