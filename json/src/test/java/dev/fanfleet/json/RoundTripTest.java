package dev.fanfleet.json;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import com.networknt.schema.InputFormat;
import com.networknt.schema.JsonSchema;
import com.networknt.schema.JsonSchemaFactory;
import com.networknt.schema.SpecVersion;
import java.io.IOException;
import java.util.Set;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Random descriptions come back from JSON and YAML as they were, and fit their schema. They are made by calling whatever
 * methods their builders have, so a builder that gains a field fails this test until the format has it too.
 */
class RoundTripTest {
    private static final ObjectMapper YAML = new YAMLMapper().findAndRegisterModules();

    @ParameterizedTest
    @MethodSource("types")
    void everyFieldOfABuilderSurvives(Class<?> type) throws IOException {
        JsonSchema schema =
                JsonSchemaFactory.getInstance(SpecVersion.VersionFlag.V202012).getSchema(Json.schema(type));
        RandomDescriptions random = new RandomDescriptions(type.getSimpleName().hashCode());

        for (int sample = 0;
                sample < 40 || (sample < 400 && !random.unusedMethods(type).isEmpty());
                sample++) {
            Object value = random.next(type);
            String json = Json.write(value);
            assertThat(Json.read(json, type)).as(json).isEqualTo(value);
            assertThat(YAML.readValue(YAML.writeValueAsString(value), type))
                    .as(json)
                    .isEqualTo(value);
            assertThat(schema.validate(json, InputFormat.JSON)).as(json).isEmpty();
        }
        assertThat(random.unusedMethods(type))
                .as("methods for which RandomDescriptions has no valid argument")
                .isEmpty();
    }

    static Set<Class<?>> types() {
        return RandomDescriptions.STARTS.keySet();
    }
}
