package dev.fanfleet.json.internal.mapper;

import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.module.SimpleModule;
import dev.fanfleet.core.FanfleetException;
import dev.fanfleet.core.InvalidValueException;
import dev.fanfleet.core.internal.text.Invisible;
import java.util.Optional;

/** A JSON mapper that throws Fanfleet's errors. */
public final class JsonText {
    private final ObjectMapper mapper;

    public JsonText(SimpleModule module) {
        this.mapper = JsonMapper.builder()
                .addModule(module)
                .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
                .build();
    }

    public String write(Object value) {
        try {
            return mapper.writerWithDefaultPrettyPrinter().writeValueAsString(value);
        } catch (JsonProcessingException e) {
            throw translate(e, "Cannot write the " + value.getClass().getSimpleName());
        }
    }

    public <T> T read(String text, Class<T> type) {
        try {
            return Optional.ofNullable(mapper.readValue(Invisible.strip(text), type))
                    .orElseThrow(() -> new InvalidValueException(
                            "Cannot read the " + type.getSimpleName() + ": the text is null"));
        } catch (JsonProcessingException e) {
            throw translate(e, "Cannot read the " + type.getSimpleName());
        }
    }

    private static FanfleetException translate(JsonProcessingException e, String failure) {
        if (e.getCause() instanceof FanfleetException ours) {
            return ours;
        }
        JsonLocation at = e.getLocation();
        String where = at == null ? "" : " at line " + at.getLineNr() + ", column " + at.getColumnNr();
        return new InvalidValueException(failure + where + ": " + e.getOriginalMessage());
    }
}
