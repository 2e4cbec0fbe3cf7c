package dev.fanfleet.json.internal.read;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.fanfleet.core.InvalidValueException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;

/** The fields of a value {@code T} that is made with a builder {@code B}. It is both read and written. */
public final class Description<T, B> implements ValueReader<T> {
    private final Class<T> type;
    private final Function<Required, B> start;
    private final Function<B, T> build;
    private final Map<String, Field<T, B, ?>> fields = new LinkedHashMap<>();
    private final List<List<String>> alternatives = new ArrayList<>();

    /** The required fields of a document, which have been read without a fault. */
    public record Required(JsonNode node) {
        public <V> V get(String name, ValueReader<V> reader) {
            return reader.read(node.get(name), Place.root()).orElseThrow();
        }
    }

    public Description(Class<T> type, Function<Required, B> start, Function<B, T> build) {
        this.type = type;
        this.start = start;
        this.build = build;
    }

    public Class<T> type() {
        return type;
    }

    public <V> Description<T, B> field(
            String name, ValueReader<V> reader, Function<T, ?> getter, BiConsumer<B, V> setter) {
        fields.put(name, new Field<>(reader, getter, setter, false));
        return this;
    }

    public <V> Description<T, B> required(
            String name, ValueReader<V> reader, Function<T, ?> getter, BiConsumer<B, V> setter) {
        fields.put(name, new Field<>(reader, getter, setter, true));
        return this;
    }

    /** A required field from which the builder is started. */
    public Description<T, B> initial(String name, ValueReader<?> reader, Function<T, ?> getter) {
        return required(name, reader, getter, (builder, value) -> {});
    }

    public <V> Description<T, B> list(String name, ValueReader<V> reader, Function<T, ?> getter, BiConsumer<B, V> add) {
        return field(
                name,
                Containers.listOf(reader),
                getter,
                (builder, values) -> values.forEach(value -> add.accept(builder, value)));
    }

    public <V> Description<T, B> map(
            String name, ValueReader<V> reader, Function<T, ?> getter, Function<B, BiConsumer<String, V>> put) {
        return field(name, Containers.mapOf(reader), getter, (builder, values) -> values.forEach(put.apply(builder)));
    }

    /** Exactly one of these fields must be given. */
    public Description<T, B> oneOf(String... names) {
        alternatives.add(List.of(names));
        return this;
    }

    /** The value of each field. */
    public Map<String, Object> valuesOf(T value) {
        Map<String, Object> values = new LinkedHashMap<>();
        fields.forEach((name, field) -> values.put(name, field.getter().apply(value)));
        return values;
    }

    @Override
    public Optional<T> read(JsonNode node, Place place) {
        if (!node.isObject()) {
            return place.fault("must have fields, from: " + String.join(", ", fields.keySet()));
        }
        int faultsBefore = place.faults().size();
        Map<String, Consumer<B>> setters = new LinkedHashMap<>();
        Set<String> faulty = new HashSet<>();
        node.fieldNames().forEachRemaining(name -> {
            Field<T, B, ?> field = fields.get(name);
            if (field == null) {
                noteUnknown(name, place).ifPresent(faulty::add);
            } else if (node.hasNonNull(name)) {
                field.read(node.get(name), place.field(name))
                        .ifPresentOrElse(setter -> setters.put(name, setter), () -> faulty.add(name));
            }
        });
        if (!hasRequired(setters.keySet(), faulty, place)) {
            return Optional.empty();
        }
        return build(new Required(node), setters, faulty, place)
                .filter(value -> place.faults().size() == faultsBefore);
    }

    private Optional<String> noteUnknown(String name, Place place) {
        Optional<String> meant = Spelling.nearest(name, fields.keySet());
        place.field(name)
                .fault(meant.map(field -> "is not a field. Did you mean " + field + "?")
                        .orElse("is not a field. These are: " + String.join(", ", fields.keySet())));
        return meant;
    }

    private boolean hasRequired(Set<String> given, Set<String> faulty, Place place) {
        boolean complete = true;
        for (List<String> choice : requiredChoices()) {
            long count = choice.stream().filter(given::contains).count();
            if (count > 1) {
                place.fault("must have only one of " + String.join(", ", choice));
            } else if (count == 0 && Collections.disjoint(choice, faulty)) {
                place.fault("must have " + String.join(" or ", choice));
            }
            complete &= count == 1;
        }
        return complete;
    }

    /** One field of each of these lists must be given. */
    public List<List<String>> requiredChoices() {
        Stream<List<String>> single = fields.entrySet().stream()
                .filter(field -> field.getValue().required())
                .map(field -> List.of(field.getKey()));
        return Stream.concat(single, alternatives.stream()).toList();
    }

    /**
     * A builder refuses one value at a time, in a message that starts with its field. To find more faults, it is tried again
     * without that field. A refusal that names a field with a fault may only follow from that fault, and is not noted.
     */
    private Optional<T> build(Required required, Map<String, Consumer<B>> setters, Set<String> faulty, Place place) {
        String setting = "";
        try {
            B builder = start.apply(required);
            for (Map.Entry<String, Consumer<B>> setter : setters.entrySet()) {
                setting = setter.getKey();
                setter.getValue().accept(builder);
            }
            setting = "";
            return Optional.of(build.apply(builder));
        } catch (InvalidValueException e) {
            String message = String.valueOf(e.getMessage());
            List<String> words = List.of(message.split("\\W+"));
            String refused = setting.isEmpty() ? words.get(0) : setting;
            if (Collections.disjoint(words, faulty)) {
                (setters.containsKey(refused) ? place.field(refused) : place)
                        .fault(message.replaceFirst("^" + (setters.containsKey(refused) ? refused + " " : ""), ""));
            }
            boolean canDoWithout = requiredChoices().stream().noneMatch(choice -> choice.contains(refused));
            if (!canDoWithout || setters.remove(refused) == null) {
                return Optional.empty();
            }
            faulty.add(refused);
            return build(required, setters, faulty, place);
        }
    }

    @Override
    public ObjectNode schema() {
        ObjectNode schema = ValueReader.schemaOf("object")
                .put("title", type.getSimpleName())
                .put("additionalProperties", false);
        ObjectNode properties = schema.putObject("properties");
        fields.forEach((name, field) -> properties.set(name, field.reader().schema()));
        for (List<String> choice : requiredChoices()) {
            if (choice.size() == 1) {
                schema.withArrayProperty("required").add(choice.get(0));
            } else {
                ArrayNode oneOf = schema.withArrayProperty("allOf").addObject().putArray("oneOf");
                choice.forEach(name -> oneOf.addObject().putArray("required").add(name));
            }
        }
        return schema;
    }
}
