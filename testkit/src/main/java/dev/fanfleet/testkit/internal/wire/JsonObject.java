package dev.fanfleet.testkit.internal.wire;

import java.nio.charset.StandardCharsets;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A JSON object. Reading a field that has the wrong type throws the error that the service would give the client. */
public final class JsonObject {
    private final Map<String, Object> fields = new LinkedHashMap<>();

    public static JsonObject parse(String text) {
        try {
            Map<?, ?> parsed = com.github.tomakehurst.wiremock.common.Json.read(text, Map.class);
            return of(parsed);
        } catch (RuntimeException e) {
            throw new ServiceError(400, "CannotParseRequest", "The request body is not a JSON object");
        }
    }

    private static JsonObject of(Map<?, ?> fields) {
        JsonObject json = new JsonObject();
        fields.forEach((name, value) -> json.put(name.toString(), value));
        return json;
    }

    /** Sets a field; null leaves it out. */
    public JsonObject put(String name, @Nullable Object value) {
        if (value == null) {
            fields.remove(name);
        } else {
            fields.put(name, value instanceof JsonObject json ? json.fields : value);
        }
        return this;
    }

    public JsonObject putAll(String name, List<JsonObject> items) {
        return put(name, items.stream().map(item -> item.fields).toList());
    }

    /** Refuses a field that the real service would act on and the simulator would otherwise ignore. */
    public void refuseUnsupported(String... names) {
        for (String name : names) {
            if (fields.containsKey(name)) {
                throw ServiceError.unsupported(name);
            }
        }
    }

    public Optional<String> text(String name) {
        return field(name, String.class);
    }

    public String required(String name) {
        return text(name).orElseThrow(() -> ServiceError.missing(name));
    }

    public Optional<Long> number(String name) {
        return field(name, Number.class).map(Number::longValue);
    }

    public boolean flag(String name) {
        return field(name, Boolean.class).orElse(false);
    }

    public Optional<JsonObject> object(String name) {
        return field(name, Map.class).map(map -> of(map));
    }

    /** A field that maps names to text. */
    public Optional<Map<String, String>> texts(String name) {
        return object(name).map(json -> {
            Map<String, String> texts = new LinkedHashMap<>();
            json.fields.keySet().forEach(key -> texts.put(key, json.required(key)));
            return Collections.unmodifiableMap(texts);
        });
    }

    private <T> Optional<T> field(String name, Class<T> type) {
        Object value = fields.get(name);
        if (value != null && !type.isInstance(value)) {
            throw ServiceError.invalid(name + " has the wrong type");
        }
        return Optional.ofNullable(type.cast(value));
    }

    @Override
    public String toString() {
        return new String(com.github.tomakehurst.wiremock.common.Json.toByteArray(fields), StandardCharsets.UTF_8);
    }
}
