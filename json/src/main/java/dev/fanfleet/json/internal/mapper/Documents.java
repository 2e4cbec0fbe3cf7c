package dev.fanfleet.json.internal.mapper;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParseException;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.JsonDeserializer;
import com.fasterxml.jackson.databind.JsonMappingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.JsonSerializer;
import com.fasterxml.jackson.databind.SerializerProvider;
import com.fasterxml.jackson.databind.module.SimpleModule;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.fanfleet.core.InvalidValueException;
import dev.fanfleet.core.internal.value.Require;
import dev.fanfleet.json.internal.read.Place;
import dev.fanfleet.json.internal.read.TypedTree;
import dev.fanfleet.json.internal.read.ValueReader;
import dev.fanfleet.json.internal.types.Types;
import java.io.IOException;
import java.util.List;
import java.util.Optional;

/** Fanfleet's values as whole documents, which have the format's version in front of their fields. */
public final class Documents {
    private static final String VERSION_FIELD = "version";
    private static final String SCHEMA_FIELD = "$schema";
    private static final int VERSION = 1;

    private Documents() {}

    public static void register(Types types, SimpleModule module) {
        types.written().forEach(type -> register(types, type, module));
    }

    public static ObjectNode schema(Types types, Class<?> type) {
        ObjectNode schema =
                JsonNodeFactory.instance.objectNode().put(SCHEMA_FIELD, "https://json-schema.org/draft/2020-12/schema");
        schema.setAll(reader(types, type).schema());
        if (schema.get("properties") instanceof ObjectNode properties) {
            properties.putObject(VERSION_FIELD).put("const", VERSION);
            properties.set(SCHEMA_FIELD, ValueReader.schemaOf("string"));
        }
        return schema;
    }

    private static <T> void register(Types types, Class<T> type, SimpleModule module) {
        module.addSerializer(type, new JsonSerializer<T>() {
            @Override
            public void serialize(T value, JsonGenerator generator, SerializerProvider provider) throws IOException {
                write(types, value).serialize(generator, provider);
            }
        });
        module.addDeserializer(type, new JsonDeserializer<T>() {
            @Override
            public T deserialize(JsonParser parser, DeserializationContext context) throws IOException {
                try {
                    return read(types, type, parser);
                } catch (InvalidValueException e) {
                    throw JsonMappingException.from(parser, e.getMessage(), e);
                } catch (JsonParseException e) {
                    throw withoutSource(e);
                }
            }
        });
    }

    /** Parsers quote the text at a syntax error, which may be a secret. So does the error's cause. */
    private static JsonParseException withoutSource(JsonParseException e) {
        String message = e.getOriginalMessage()
                .replaceAll("\n in '[^']*', (line \\d+, column \\d+):\n[^\n]*\n *\\^", " at $1")
                .replaceFirst("^(Unrecognized token) '[^']*'", "$1")
                .strip()
                .replace("\n", ": ");
        return new JsonParseException(e.getProcessor(), message, e.getLocation());
    }

    private static JsonNode write(Types types, Object value) {
        JsonNode tree = new TreeWriter(types).write(value);
        return tree instanceof ObjectNode fields
                ? JsonNodeFactory.instance
                        .objectNode()
                        .put(VERSION_FIELD, VERSION)
                        .setAll(fields)
                : tree;
    }

    private static <T> T read(Types types, Class<T> type, JsonParser parser) throws IOException {
        Place root = Place.root();
        JsonNode tree = TypedTree.read(parser, root);
        if (tree instanceof ObjectNode fields) {
            String version =
                    fields.has(VERSION_FIELD) ? fields.get(VERSION_FIELD).asText() : Integer.toString(VERSION);
            Require.that(
                    version.equals(Integer.toString(VERSION)),
                    VERSION_FIELD,
                    version,
                    "must be " + VERSION + ", since a later one needs a newer Fanfleet");
            fields.remove(List.of(VERSION_FIELD, SCHEMA_FIELD));
        }
        Optional<?> value = reader(types, type).read(tree, root);
        root.requireNoFault(type.getSimpleName());
        return type.cast(value.orElseThrow());
    }

    private static ValueReader<?> reader(Types types, Class<?> type) {
        return types.reader(type)
                .orElseThrow(() -> new InvalidValueException(
                        "A " + type.getSimpleName() + " is not a description, and only those are read."));
    }
}
