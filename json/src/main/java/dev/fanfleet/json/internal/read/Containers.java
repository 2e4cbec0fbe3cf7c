package dev.fanfleet.json.internal.read;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Readers of lists and maps. */
public final class Containers {
    /** A program and its arguments. One text is refused, since only a shell could split it. */
    public static final ValueReader<List<String>> WORDS = ValueReader.of(
            () -> ValueReader.schemaOf("array").set("items", Scalars.TEXT.schema()),
            (node, place) -> node.isArray()
                    ? listOf(Scalars.TEXT).read(node, place)
                    : place.fault("must be a list with an element for each word, such as [train.py, --epochs, 3]"));

    private Containers() {}

    /** One value alone stands for a list of it, unless it looks like a list without its brackets. */
    public static <T> ValueReader<List<T>> listOf(ValueReader<T> element) {
        return ValueReader.of(
                () -> anyOf(element.schema(), ValueReader.schemaOf("array").set("items", element.schema())),
                (node, place) -> {
                    if (node.asText().contains(", ") && !node.asText().contains("\n")) {
                        return place.fault(
                                "could be one value or several. Write [a, b] for several, or [\"a, b\"] for one");
                    }
                    if (!node.isArray()) {
                        return element.read(node, place).map(List::of);
                    }
                    List<T> values = new ArrayList<>();
                    for (int index = 0; index < node.size(); index++) {
                        element.read(node.get(index), place.element(index)).ifPresent(values::add);
                    }
                    return Optional.of(values).filter(all -> all.size() == node.size());
                });
    }

    public static <T> ValueReader<Map<String, T>> mapOf(ValueReader<T> value) {
        return ValueReader.of(
                () -> ValueReader.schemaOf("object").set("additionalProperties", value.schema()), (node, place) -> {
                    if (!node.isObject()) {
                        return place.fault("must be a map, such as {NAME: value}");
                    }
                    Map<String, T> values = new LinkedHashMap<>();
                    node.fieldNames()
                            .forEachRemaining(key ->
                                    entry(value, key, node.get(key), place).ifPresent(read -> values.put(key, read)));
                    return Optional.of(values).filter(all -> all.size() == node.size());
                });
    }

    /** YAML reads <code>{TOKEN=secret}</code> as a key with no value, so the end of such a key is not shown. */
    private static <T> Optional<T> entry(ValueReader<T> value, String key, JsonNode node, Place map) {
        String name = key.split("[=:\\s]", -1)[0];
        return node.isNull() && !name.equals(key)
                ? map.field(name).fault("must be followed by a colon, a space and its value")
                : value.read(node, map.field(key));
    }

    /** Takes a single value with the first reader, and anything else with the second. */
    public static <T> ValueReader<T> shortOrLong(ValueReader<T> single, ValueReader<T> object) {
        return ValueReader.of(
                () -> anyOf(single.schema(), object.schema()),
                (node, place) -> (node.isTextual() ? single : object).read(node, place));
    }

    private static ObjectNode anyOf(ObjectNode first, ObjectNode second) {
        ObjectNode schema = JsonNodeFactory.instance.objectNode();
        schema.putArray("anyOf").add(first).add(second);
        return schema;
    }
}
