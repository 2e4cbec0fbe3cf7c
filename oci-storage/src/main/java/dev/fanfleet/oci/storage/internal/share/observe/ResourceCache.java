package dev.fanfleet.oci.storage.internal.share.observe;

import dev.fanfleet.oci.storage.internal.cloud.ListedResource;
import dev.fanfleet.oci.storage.internal.work.StorageServices;
import java.time.Duration;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Function;

/**
 * The latest record of each volume, or of each attachment, that has not ended. Listings may lag, so a record goes back to
 * an earlier stage only when it is read by id, and one that has ended never returns.
 */
final class ResourceCache<T extends ListedResource> {
    private static final int LOOKUPS_PER_LISTING = 16;

    private final StorageServices services;
    private final Function<String, List<T>> listCompartment;
    private final Function<String, Optional<T>> findById;
    private final Set<String> compartments = new LinkedHashSet<>();
    private final Map<String, T> records = new LinkedHashMap<>();
    private final Map<String, Set<String>> idsByReference = new HashMap<>();
    private final Map<String, Long> lastSeen = new HashMap<>();
    private final Map<String, Optional<T>> ended = new HashMap<>();
    private OptionalLong listedAt = OptionalLong.empty();

    ResourceCache(
            StorageServices services,
            Function<String, List<T>> listCompartment,
            Function<String, Optional<T>> findById) {
        this.services = services;
        this.listCompartment = listCompartment;
        this.findById = findById;
    }

    void watch(String compartmentId) {
        if (compartments.add(compartmentId)) {
            listedAt = OptionalLong.empty();
        }
    }

    Set<String> compartments() {
        return compartments;
    }

    Optional<T> get(String id) {
        return Optional.ofNullable(records.get(id));
    }

    /** The latest record of a resource that has ended, if OCI still had one. */
    Optional<T> ended(String id) {
        return ended.getOrDefault(id, Optional.empty());
    }

    boolean knows(String id) {
        return records.containsKey(id) || ended.containsKey(id);
    }

    Collection<T> all() {
        return records.values();
    }

    /** The records that refer to another resource. */
    List<T> referringTo(String key) {
        return idsByReference.getOrDefault(key, Set.of()).stream()
                .flatMap(id -> get(id).stream())
                .toList();
    }

    void put(T record) {
        String id = record.id();
        if (record.stage() == ListedResource.ENDED) {
            markEnded(id, Optional.of(record));
        } else if (!ended.containsKey(id) && !outdated(record)) {
            records.put(id, record);
            lastSeen.put(id, services.time().nanoTime());
            record.references()
                    .forEach(key -> idsByReference
                            .computeIfAbsent(key, k -> new LinkedHashSet<>())
                            .add(id));
        }
    }

    /** Whether a whole listing began at or after this reading of the clock. */
    boolean listedSince(long nanoTime) {
        return listedAt.isPresent() && listedAt.getAsLong() - nanoTime >= 0;
    }

    /** Lists every compartment. Reads by id what has been missing or outdated there for longer than listings may lag. */
    void refresh() {
        long start = services.time().nanoTime();
        Set<String> unlisted = new LinkedHashSet<>(records.keySet());
        for (String compartment : compartments) {
            for (T record : listCompartment.apply(compartment)) {
                if (!outdated(record)) {
                    put(record);
                    unlisted.remove(record.id());
                }
            }
        }
        Function<String, Duration> unseenFor = id -> Duration.ofNanos(start - lastSeen.getOrDefault(id, start));
        unlisted.stream()
                .filter(id -> unseenFor.apply(id).compareTo(services.settleTime()) >= 0)
                .sorted(Comparator.comparing(unseenFor).reversed())
                .limit(LOOKUPS_PER_LISTING)
                .toList()
                // A 404 alone may mean "forbidden"; together with a listing that succeeded it means "gone".
                .forEach(id ->
                        findById.apply(id).ifPresentOrElse(this::replace, () -> markEnded(id, Optional.empty())));
        listedAt = OptionalLong.of(start);
    }

    private boolean outdated(T record) {
        return get(record.id()).filter(known -> record.stage() < known.stage()).isPresent();
    }

    private void replace(T record) {
        records.remove(record.id());
        put(record);
    }

    private void markEnded(String id, Optional<T> record) {
        records.remove(id);
        lastSeen.remove(id);
        ended.put(id, record);
    }
}
