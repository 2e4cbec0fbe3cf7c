package dev.fanfleet.json.internal.mapper;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.fanfleet.core.InvalidValueException;
import dev.fanfleet.json.internal.read.Times;
import dev.fanfleet.json.internal.types.Types;
import java.math.BigDecimal;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.OptionalLong;

/** Turns a value into a tree. An empty {@code Optional} leaves its field out. */
record TreeWriter(Types types) {
    private static final JsonNodeFactory NODES = JsonNodeFactory.instance;

    JsonNode write(Object value) {
        if (value instanceof String || value instanceof Instant || value instanceof Path || value instanceof URI) {
            return NODES.textNode(value.toString());
        } else if (value instanceof Boolean flag) {
            return NODES.booleanNode(flag);
        } else if (value instanceof Integer || value instanceof Long) {
            return NODES.numberNode(((Number) value).longValue());
        } else if (value instanceof Number number) {
            return NODES.numberNode(new BigDecimal(number.toString()));
        } else if (value instanceof Enum<?> constant) {
            return NODES.textNode(constant.name());
        } else if (value instanceof Duration time) {
            return NODES.textNode(Times.format(time));
        } else if (value instanceof Collection<?> elements) {
            return NODES.arrayNode().addAll(elements.stream().map(this::write).toList());
        } else if (value instanceof Map<?, ?> fields) {
            ObjectNode object = NODES.objectNode();
            fields.forEach((name, field) ->
                    present(field).ifPresent(there -> object.set(write(name).asText(), write(there))));
            return object;
        }
        return write(types.replacement(value)
                .orElseThrow(() -> new InvalidValueException(
                        "A " + value.getClass().getName() + " is code, and cannot be written.")));
    }

    private static Optional<?> present(Object value) {
        if (value instanceof OptionalInt number) {
            return number.stream().boxed().findAny();
        } else if (value instanceof OptionalLong number) {
            return number.stream().boxed().findAny();
        } else if (value instanceof OptionalDouble number) {
            return number.stream().boxed().findAny();
        }
        return value instanceof Optional<?> optional ? optional : Optional.of(value);
    }
}
