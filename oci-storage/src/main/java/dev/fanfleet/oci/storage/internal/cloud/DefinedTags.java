package dev.fanfleet.oci.storage.internal.cloud;

import dev.fanfleet.core.internal.value.Require;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

/** Defined tags, which users name as {@code Namespace.Key} and OCI groups by namespace. Names ignore case. */
public final class DefinedTags {
    private static final int MOST_TAGS = 64;
    private static final String NAME = "[!-~&&[^.]]{1,100}";

    /** Says who made a resource and when. OCI fills it in, unless a request has values for it. */
    private static final String AUTOMATIC_NAMESPACE = "Oracle-Tags";

    private DefinedTags() {}

    public static void check(String field, Map<String, String> tags) {
        Require.between("the number of " + field, tags.size(), 0, MOST_TAGS);
        Set<String> seen = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
        tags.forEach((name, value) -> {
            Require.that(
                    name.matches(NAME + "\\." + NAME),
                    "a name in " + field,
                    name,
                    "must be Namespace.Key, each 1 to 100 printable ASCII characters with no period or space");
            Require.that(seen.add(name), "a name in " + field, name, "must differ from the others by more than case");
            Require.that(value.length() <= 256, "the defined tag " + name, value, "must be at most 256 characters");
        });
    }

    /** The tags as a request has them. */
    public static Map<String, Map<String, Object>> of(Map<String, String> tags) {
        return merge(Map.of(), tags);
    }

    /** What a clone of {@code source} inherits, with {@code tags} on top. */
    public static Map<String, Map<String, Object>> ofClone(Volume source, Map<String, String> tags) {
        return merge(source.definedTags(), tags);
    }

    private static Map<String, Map<String, Object>> merge(
            Map<String, Map<String, Object>> inherited, Map<String, String> tags) {
        Map<String, Map<String, Object>> all = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        inherited.forEach((namespace, keys) -> keysOf(all, namespace).putAll(keys));
        all.remove(AUTOMATIC_NAMESPACE);
        tags.forEach((name, value) -> {
            String[] parts = name.split("\\.", 2);
            keysOf(all, parts[0]).put(parts[1], value);
        });
        return all;
    }

    private static Map<String, Object> keysOf(Map<String, Map<String, Object>> all, String namespace) {
        return all.computeIfAbsent(namespace, unused -> new TreeMap<>(String.CASE_INSENSITIVE_ORDER));
    }
}
