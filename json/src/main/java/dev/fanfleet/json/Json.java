package dev.fanfleet.json;

import dev.fanfleet.core.InvalidValueException;
import dev.fanfleet.json.internal.mapper.Documents;
import dev.fanfleet.json.internal.mapper.JsonText;
import dev.fanfleet.json.internal.types.Types;

/**
 * Reads and writes Fanfleet's values as JSON. Descriptions, such as a launch or a run, go both ways. Plans, results,
 * reports, inventories and events are written. For YAML or a mapper of your own, register a {@link FanfleetModule}.
 *
 * <p>Fields are named as the builder's methods, less {@code add} or {@code put}, and defaults may be left out. Thread-safe.
 */
public final class Json {
    private static final JsonText TEXT = new JsonText(new FanfleetModule());

    private Json() {}

    /**
     * The value, or a list or map of values, as indented text. It includes the values of a launch's environment.
     *
     * @throws InvalidValueException if the value holds code, such as a check of your own
     */
    public static String write(Object value) {
        return TEXT.write(value);
    }

    /**
     * Reads a description. One that names a dataset by its OCID, or a run with datasets, needs {@link OciJson}.
     *
     * @throws InvalidValueException with a line for each fault, which starts with the path of its field
     */
    public static <T> T read(String text, Class<T> type) {
        return TEXT.read(text, type);
    }

    /**
     * The JSON Schema of a description, for editors and for checks in other languages.
     *
     * @throws InvalidValueException if the type is not that of a description
     */
    public static String schema(Class<?> type) {
        return TEXT.write(Documents.schema(Types.all(), type));
    }
}
