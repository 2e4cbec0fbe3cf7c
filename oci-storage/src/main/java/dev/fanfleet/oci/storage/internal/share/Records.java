package dev.fanfleet.oci.storage.internal.share;

import dev.fanfleet.oci.storage.internal.work.Context;
import java.time.Duration;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Function;
import java.util.function.ToIntFunction;

/**
 * The latest that is known of each living resource of one kind. Listings may lag, so a record moves back only when
 * it is read by id, and one that has died stays dead.
 */
final class Records<T> {
    private static final int LOOKUPS_PER_LISTING = 16;

    /** {@code stage} grows over a resource's life, and is {@link #DEAD} at its end. */
    record Kind<T>(
            Function<T, String> id,
            ToIntFunction<T> stage,
            Function<T, List<String>> keys,
            Function<String, List<T>> list,
            Function<String, Optional<T>> find) {
        static final int DEAD = Integer.MAX_VALUE;
    }

    private final Context context;
    private final Kind<T> kind;
    private final Set<String> compartments = new LinkedHashSet<>();
    private final Map<String, T> living = new LinkedHashMap<>();
    private final Map<String, Set<String>> idsByKey = new HashMap<>();
    private final Map<String, Long> heardAt = new HashMap<>();
    private final Set<String> dead = new HashSet<>();
    private OptionalLong listedAt = OptionalLong.empty();

    Records(Context context, Kind<T> kind) {
        this.context = context;
        this.kind = kind;
    }

    void cover(String compartmentId) {
        if (compartments.add(compartmentId)) {
            listedAt = OptionalLong.empty();
        }
    }

    Set<String> compartments() {
        return compartments;
    }

    Optional<T> get(String id) {
        return Optional.ofNullable(living.get(id));
    }

    boolean knows(String id) {
        return living.containsKey(id) || dead.contains(id);
    }

    Collection<T> all() {
        return living.values();
    }

    /** The records that refer to another resource. */
    List<T> referringTo(String key) {
        return idsByKey.getOrDefault(key, Set.of()).stream()
                .flatMap(id -> get(id).stream())
                .toList();
    }

    void note(T record) {
        String id = kind.id().apply(record);
        int stage = kind.stage().applyAsInt(record);
        if (stage == Kind.DEAD) {
            bury(id);
        } else if (!dead.contains(id) && !behind(record)) {
            living.put(id, record);
            heardAt.put(id, context.time().nanoTime());
            kind.keys()
                    .apply(record)
                    .forEach(key -> idsByKey.computeIfAbsent(key, k -> new LinkedHashSet<>())
                            .add(id));
        }
    }

    /** Whether a whole listing began at or after this reading of the clock. */
    boolean listedSince(long nanoTime) {
        return listedAt.isPresent() && listedAt.getAsLong() - nanoTime >= 0;
    }

    /** Lists every compartment, and asks by id for what they have lacked or shown behind for longer than they may lag. */
    void refresh() {
        long start = context.time().nanoTime();
        Set<String> unlisted = new LinkedHashSet<>(living.keySet());
        for (String compartment : compartments) {
            for (T record : kind.list().apply(compartment)) {
                if (!behind(record)) {
                    note(record);
                    unlisted.remove(kind.id().apply(record));
                }
            }
        }
        Function<String, Duration> silence = id -> Duration.ofNanos(start - heardAt.getOrDefault(id, start));
        unlisted.stream()
                .filter(id -> silence.apply(id).compareTo(context.settleTime()) >= 0)
                .sorted(Comparator.comparing(silence).reversed())
                .limit(LOOKUPS_PER_LISTING)
                .toList()
                // A 404 alone may mean "forbidden"; together with a listing that succeeded it means "gone".
                .forEach(id -> kind.find().apply(id).ifPresentOrElse(this::replace, () -> bury(id)));
        listedAt = OptionalLong.of(start);
    }

    private boolean behind(T record) {
        return get(kind.id().apply(record))
                .filter(known -> kind.stage().applyAsInt(record) < kind.stage().applyAsInt(known))
                .isPresent();
    }

    private void replace(T record) {
        living.remove(kind.id().apply(record));
        note(record);
    }

    private void bury(String id) {
        living.remove(id);
        heardAt.remove(id);
        dead.add(id);
    }
}
