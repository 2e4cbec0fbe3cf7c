package dev.fanfleet.launch.run.internal.state;

import dev.fanfleet.core.DatasetSupply;
import dev.fanfleet.core.Size;
import dev.fanfleet.core.internal.files.ContentDigest;
import dev.fanfleet.launch.preflight.Check;
import dev.fanfleet.launch.run.Run;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * Tells whether a run is the one that was started, field by field. A record holds only digests, since the environment's
 * values may be secret. A field that is unset or false has none, so a release that adds a field still knows older runs.
 */
public final class RunDescription {
    private static final String DATASETS = "datasets";

    private RunDescription() {}

    /** Paths on this machine are left out: they may differ in the process that carries on. */
    public static Map<String, String> of(Run run) {
        Map<String, String> fields = new TreeMap<>();
        add(fields, "launch", run.launch());
        add(
                fields,
                DATASETS,
                run.datasets().stream().map(DatasetSupply::describe).toList());
        add(fields, "retries", run.retries());
        add(fields, "clusterRetries", run.clusterRetries());
        add(fields, "retryPause", run.retryPause());
        add(fields, "silenceLimit", run.silenceLimit());
        run.preflight()
                .ifPresent(preflight -> add(
                        fields,
                        "preflight",
                        preflight.checks().stream().map(Check::name).toList()));
        fields.replaceAll((field, text) -> ContentDigest.of(text).substring(0, 16));
        return Map.copyOf(fields);
    }

    /** The names of the fields that differ. */
    public static List<String> differences(Map<String, String> first, Map<String, String> second) {
        return Stream.concat(first.keySet().stream(), second.keySet().stream())
                .filter(field -> !Objects.equals(first.get(field), second.get(field)))
                .distinct()
                .sorted()
                .toList();
    }

    public static boolean sameDatasets(Map<String, String> first, Map<String, String> second) {
        return Objects.equals(first.get(DATASETS), second.get(DATASETS));
    }

    /** Adds a value's text to the field's. Each piece has its length in front, so that no two lists give the same text. */
    private static void add(Map<String, String> fields, String name, Object value) {
        if (value instanceof Optional<?> optional) {
            optional.ifPresent(present -> add(fields, name, present));
        } else if (value instanceof OptionalInt optional) {
            optional.ifPresent(present -> add(fields, name, present));
        } else if (value instanceof Collection<?> elements) {
            elements.forEach(element -> add(
                    fields, name, element instanceof List<?> list ? List.of(list.size(), list.toString()) : element));
        } else if (value instanceof Map<?, ?> map) {
            new TreeMap<>(map).forEach((key, entry) -> add(fields, name, List.of(key, entry)));
        } else if (value.getClass().getSimpleName().startsWith("Immutable")) {
            addFieldsOf(fields, name, value);
        } else if (!value.equals(false)) {
            String text = value instanceof Size size ? size.toBytes() + " bytes" : value.toString();
            fields.merge(name, text.length() + ":" + text, String::concat);
        }
    }

    /** Reading the generated class's fields means that no new field of a launch can be forgotten here. */
    private static void addFieldsOf(Map<String, String> fields, String name, Object value) {
        for (Field field : value.getClass().getDeclaredFields()) {
            if ((field.getModifiers() & (Modifier.STATIC | Modifier.TRANSIENT)) == 0) {
                field.setAccessible(true);
                try {
                    add(fields, name + "." + field.getName(), Optional.ofNullable(field.get(value)));
                } catch (IllegalAccessException e) {
                    throw new LinkageError("Cannot read " + field, e);
                }
            }
        }
    }
}
