package dev.fanfleet.testkit.internal.cloud;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Lists by key that only ever grow, so that a position in one makes a stable page token. */
final class CompartmentIndex<T> {
    private final Map<String, List<T>> lists = new HashMap<>();

    void add(String key, T item) {
        lists.computeIfAbsent(key, unused -> new ArrayList<>()).add(item);
    }

    List<T> get(String key) {
        return lists.getOrDefault(key, List.of());
    }
}
