package dev.fanfleet.testkit.internal.cloud;

import dev.fanfleet.testkit.internal.wire.JsonObject;
import dev.fanfleet.testkit.internal.wire.ParsedRequest;
import dev.fanfleet.testkit.internal.wire.Response;
import dev.fanfleet.testkit.internal.wire.ServiceError;
import java.util.HashMap;
import java.util.Map;

/** Counts gigabytes and volumes against the service limits of each availability domain and the quota of each compartment. */
public final class CapacityLimits {
    private final SimulatorSettings settings;
    private final Region region;
    private final Map<String, Long> used = new HashMap<>();
    private final Map<String, Long> volumes = new HashMap<>();

    CapacityLimits(SimulatorSettings settings, Region region) {
        this.region = region;
        this.settings = settings;
    }

    /** Answers the Limits service's question of how much is left. */
    public Response availability(ParsedRequest call) {
        String compartment = Tenancy.compartment(call.requiredQuery("compartmentId"));
        String domain = region.domain(call.requiredQuery("availabilityDomain"));
        Map<String, Long> counted = call.id().equals("volume-count") ? volumes : used;
        long available = switch (call.id()) {
            case "volume-count" -> settings.volumesPerDomain - volumes.getOrDefault(domain, 0L);
            case "total-storage-gb" ->
                Math.min(
                        settings.capacityInGb - used.getOrDefault(domain, 0L),
                        settings.quotasInGb.getOrDefault(compartment, Long.MAX_VALUE)
                                - used.getOrDefault(compartment, 0L));
            default -> throw ServiceError.notFound(call.id());
        };
        return Response.ok(new JsonObject()
                .put("used", counted.getOrDefault(domain, 0L))
                .put("available", Math.max(0, available))
                .toString());
    }

    void takeVolume(String compartment, String domain, long gigabytes) {
        if (volumes.getOrDefault(domain, 0L) >= settings.volumesPerDomain) {
            throw new ServiceError(
                    400, "LimitExceeded", "The following service limits were exceeded: volume-count, in " + domain);
        }
        take(compartment, domain, gigabytes);
        volumes.merge(domain, 1L, Long::sum);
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
        volumes.merge(volume.domain, -1L, Long::sum);
    }

    private void count(String compartment, String domain, long gigabytes) {
        used.merge(compartment, gigabytes, Long::sum);
        used.merge(domain, gigabytes, Long::sum);
    }
}
