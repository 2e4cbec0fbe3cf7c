package dev.fanfleet.json.internal.read;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.fanfleet.core.InvalidValueException;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Supplier;

/** Reads one kind of value from a {@link TypedTree}, and describes what it takes in JSON Schema. */
public interface ValueReader<T> {
    /** Gives nothing after a fault, which it notes at the place. */
    Optional<T> read(JsonNode node, Place place);

    ObjectNode schema();

    /** The conversion refuses a value by throwing {@link InvalidValueException}. */
    default <U> ValueReader<U> map(Function<T, U> conversion) {
        return of(this::schema, (node, place) -> {
            try {
                return read(node, place).map(conversion);
            } catch (InvalidValueException e) {
                return place.fault(String.valueOf(e.getMessage()));
            }
        });
    }

    static <T> ValueReader<T> of(Supplier<ObjectNode> schema, BiFunction<JsonNode, Place, Optional<T>> read) {
        return new ValueReader<>() {
            @Override
            public Optional<T> read(JsonNode node, Place place) {
                return read.apply(node, place);
            }

            @Override
            public ObjectNode schema() {
                return schema.get();
            }
        };
    }

    static ObjectNode schemaOf(String... types) {
        ObjectNode schema = JsonNodeFactory.instance.objectNode();
        if (types.length == 1) {
            return schema.put("type", types[0]);
        }
        List.of(types).forEach(schema.putArray("type")::add);
        return schema;
    }
}
