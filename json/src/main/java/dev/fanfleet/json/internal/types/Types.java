package dev.fanfleet.json.internal.types;

import dev.fanfleet.core.DatasetSupply;
import dev.fanfleet.core.Size;
import dev.fanfleet.json.internal.read.Description;
import dev.fanfleet.json.internal.read.Scalars;
import dev.fanfleet.json.internal.read.ValueReader;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/** Every type that is written, and those of them that are read. */
public final class Types {
    private final Map<Class<?>, Function<Object, Object>> writers = new LinkedHashMap<>();
    private final Map<Class<?>, ValueReader<?>> readers = new LinkedHashMap<>();

    /** The fields of a type that is only written. */
    static final class Output<T> {
        private final Map<String, Function<T, ?>> getters = new LinkedHashMap<>();

        Output<T> with(String name, Function<T, ?> getter) {
            getters.put(name, getter);
            return this;
        }
    }

    /** With the storage types if their module is there, but with no storage to look anything up in. */
    public static Types all() {
        boolean hasStorage =
                Types.class.getClassLoader().getResource("dev/fanfleet/oci/storage/OciStorage.class") != null;
        if (hasStorage) {
            return new StorageTypes(Optional.empty()).withOthers();
        }
        return withoutStorage(ValueReader.of(
                () -> ValueReader.schemaOf("object"),
                (node, place) -> place.fault("needs fanfleet-oci-storage on the class path")));
    }

    static Types withoutStorage(ValueReader<DatasetSupply> supply) {
        Types types = new Types();
        types.single(Size.class, Scalars.SIZE, Types::exact);
        DeviceTypes.addTo(types);
        LaunchTypes.addTo(types);
        RunTypes.addTo(types, supply);
        ResultTypes.addTo(types);
        return types;
    }

    public Set<Class<?>> written() {
        return writers.keySet();
    }

    public Optional<ValueReader<?>> reader(Class<?> type) {
        return Optional.ofNullable(readers.get(type));
    }

    /** What is written in a value's place: a text, another value, or a map of fields. */
    public Optional<Object> replacement(Object value) {
        return writers.entrySet().stream()
                .filter(writer -> writer.getKey().isInstance(value))
                .findFirst()
                .map(writer -> writer.getValue().apply(value));
    }

    /** A field that is as in {@code plain} has its default, and is left out, unless its default is {@code derived} from other fields. */
    <T> void description(Description<T, ?> description, T plain, String... derived) {
        Map<String, Object> defaults = description.valuesOf(plain);
        description.requiredChoices().forEach(defaults.keySet()::removeAll);
        List.of(derived).forEach(defaults::remove);
        single(description.type(), description, value -> {
            Map<String, Object> values = description.valuesOf(value);
            defaults.forEach(values::remove);
            return values;
        });
    }

    <T> void single(Class<T> type, ValueReader<T> reader, Function<T, Object> writer) {
        readers.put(type, reader);
        writtenAs(type, writer);
    }

    <T> void writtenAs(Class<T> type, Function<T, Object> writer) {
        writers.put(type, value -> writer.apply(type.cast(value)));
    }

    <T> Output<T> output(Class<T> type) {
        Output<T> output = new Output<>();
        writtenAs(type, value -> {
            Map<String, Object> values = new LinkedHashMap<>();
            output.getters.forEach((name, getter) -> values.put(name, getter.apply(value)));
            return values;
        });
        return output;
    }

    /** In the largest unit that loses nothing, such as {@code 1536GiB}. */
    private static String exact(Size size) {
        List<String> units = List.of("B", "KiB", "MiB", "GiB", "TiB");
        int unit =
                size.toBytes() == 0 ? 0 : Math.min(Long.numberOfTrailingZeros(size.toBytes()) / 10, units.size() - 1);
        return (size.toBytes() >> (10 * unit)) + units.get(unit);
    }
}
