package dev.fanfleet.json.internal.read;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * One field of a description {@code T}, which is set on its builder {@code B}.
 *
 * @param getter gives the value to write, which may be an empty {@code Optional}
 */
record Field<T, B, V>(ValueReader<V> reader, Function<T, ?> getter, BiConsumer<B, V> setter, boolean required) {
    /** What sets the value that the node holds. */
    Optional<Consumer<B>> read(JsonNode node, Place place) {
        return reader.read(node, place).map(value -> builder -> setter.accept(builder, value));
    }
}
