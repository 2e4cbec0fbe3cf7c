package dev.fanfleet.oci.storage.internal.load;

import dev.fanfleet.oci.storage.internal.cloud.Instance;
import dev.fanfleet.oci.storage.internal.work.StorageServices;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * A temporary loader, as its tags describe it. A stored format: see {@code docs/datasets.md}.
 *
 * @param expiry when its load must have ended; release 0.1.0 did not record that
 */
public record LoaderVm(Instance instance, String datasetId, Optional<Instant> expiry) {
    private static final String KEY = "fanfleet-loader";
    private static final String EXPIRY_KEY = "fanfleet-loader-expiry";

    /** For booting, attaching and formatting. */
    private static final Duration SETUP = Duration.ofHours(1);

    private static final Duration LONGEST = Duration.ofDays(36_500);

    /** The copy and the checksums may each take {@code timeLimit}. */
    public static Map<String, String> tags(String datasetId, Instant now, Duration timeLimit) {
        Instant expiry = now.plus(Collections.min(List.of(timeLimit, LONGEST)).multipliedBy(2))
                .plus(SETUP);
        return Map.of(KEY, "1:" + datasetId, EXPIRY_KEY, "1:" + expiry.getEpochSecond());
    }

    public static Optional<LoaderVm> of(Instance instance) {
        Optional<Instant> expiry = field(instance, EXPIRY_KEY)
                .filter(seconds -> seconds.matches("\\d{1,12}"))
                .map(seconds -> Instant.ofEpochSecond(Long.parseLong(seconds)));
        return field(instance, KEY).map(datasetId -> new LoaderVm(instance, datasetId, expiry));
    }

    /** Those that are not terminated. */
    public static List<LoaderVm> in(StorageServices services, Collection<String> compartmentIds) {
        return compartmentIds.stream()
                .distinct()
                .flatMap(compartment -> services.cloud().instances().list(compartment).stream())
                .filter(instance -> !instance.terminated())
                .flatMap(instance -> of(instance).stream())
                .toList();
    }

    static boolean loads(Instance instance, String datasetId) {
        return field(instance, KEY).equals(Optional.of(datasetId));
    }

    public boolean expired(Instant now) {
        return expiry.filter(now::isAfter).isPresent();
    }

    @Override
    public String toString() {
        return "the temporary loader " + instance.id() + " (" + instance.shape() + ") of " + datasetId + ", "
                + expiry.map(end -> "with a time limit of " + end).orElse("with no time limit on record");
    }

    private static Optional<String> field(Instance instance, String key) {
        return Optional.ofNullable(instance.tags().get(key))
                .filter(value -> value.startsWith("1:"))
                .map(value -> value.substring(2));
    }
}
