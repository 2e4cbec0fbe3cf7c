package dev.fanfleet.json;

import com.fasterxml.jackson.databind.JsonMappingException;
import com.fasterxml.jackson.databind.module.SimpleModule;
import dev.fanfleet.core.InvalidValueException;
import dev.fanfleet.json.internal.mapper.Documents;
import dev.fanfleet.json.internal.types.Types;

/**
 * Teaches a Jackson mapper Fanfleet's types, and changes nothing about other types. {@code findAndRegisterModules} finds it,
 * and in Spring Boot it only needs to be a bean. Faults in the input are a {@link JsonMappingException}, whose cause is the
 * {@link InvalidValueException} that {@link Json#read} throws.
 */
public final class FanfleetModule extends SimpleModule {
    private static final long serialVersionUID = 1L;

    /** A module that makes no request. {@link OciJson#module} gives one that can look datasets up. */
    public FanfleetModule() {
        this("fanfleet", Types.all());
    }

    FanfleetModule(String name, Types types) {
        super(name);
        Documents.register(types, this);
    }
}
