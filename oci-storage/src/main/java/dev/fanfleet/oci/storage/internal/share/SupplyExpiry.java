package dev.fanfleet.oci.storage.internal.share;

import dev.fanfleet.oci.storage.Multiattach;
import dev.fanfleet.oci.storage.internal.cloud.Volume;
import dev.fanfleet.oci.storage.internal.cloud.Volumes;
import dev.fanfleet.oci.storage.internal.share.label.ShareId;
import dev.fanfleet.oci.storage.internal.work.StorageServices;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/** Keeps a supply's clones from expiring: each is renewed once a quarter of its time has passed. Thread-safe, without a lock. */
public final class SupplyExpiry {
    private final Multiattach description;
    private final Duration lifetime;

    /** Until then no clone can be due, not even one that is made meanwhile. This only saves requests. */
    private volatile Instant nextLook = Instant.MIN;

    public SupplyExpiry(Multiattach description) {
        this.description = description;
        this.lifetime = description.expireAfter().orElseThrow();
    }

    public void renewIfDue(StorageServices services) {
        Instant now = services.time().now();
        if (now.isBefore(nextLook)) {
            return;
        }
        Volumes volumes = services.cloud().volumes();
        List<Volume> clones =
                volumes
                        .list(description
                                .cloneCompartment()
                                .orElse(description.dataset().compartmentId()))
                        .stream()
                        .filter(ShareId.of(description)::owns)
                        .toList();
        nextLook = renew(services, clones).stream()
                .map(this::due)
                .min(Comparator.naturalOrder())
                .orElse(now);
    }

    /** Returns the clones that count, as they are afterwards. */
    List<Volume> renew(StorageServices services, List<Volume> clones) {
        List<Volume> renewed = new ArrayList<>();
        for (Volume clone : clones) {
            Instant now = services.time().now();
            if (clone.available() && !now.isBefore(due(clone))) {
                Renewal.extend(services.cloud().volumes(), clone, now.plus(lifetime))
                        .ifPresent(renewed::add);
            } else if (clone.available() || clone.copying()) {
                renewed.add(clone);
            }
        }
        return renewed;
    }

    private Instant due(Volume clone) {
        return Renewal.end(clone).minus(lifetime.multipliedBy(3).dividedBy(4));
    }
}
