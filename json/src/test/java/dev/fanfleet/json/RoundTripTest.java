package dev.fanfleet.json;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import com.networknt.schema.InputFormat;
import com.networknt.schema.JsonSchema;
import com.networknt.schema.JsonSchemaFactory;
import com.networknt.schema.SpecVersion;
import dev.fanfleet.core.Command;
import dev.fanfleet.oci.storage.Bucket;
import dev.fanfleet.oci.storage.Content;
import dev.fanfleet.oci.storage.Loader;
import dev.fanfleet.oci.storage.TemporaryLoader;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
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

    @Test
    void contentAndLoadersSurviveThoughTheyHaveNoBuilder() {
        Bucket bucket = (Bucket) RandomDescriptions.STARTS.get(Bucket.class).get(1);
        List.of(
                        Content.directory(Path.of("data")).mirrored(),
                        Content.directoryOnLoader("/data").withTimeLimit(Duration.ofDays(2)),
                        Content.bucket(bucket),
                        Content.command("sh", "-c", "a b"))
                .forEach(content -> assertThat(Json.read(Json.write(content), Content.class))
                        .isEqualTo(content));
        List.of(
                        Loader.instance("ocid1.instance.oc1..a"),
                        RandomDescriptions.STARTS.get(TemporaryLoader.class).get(0))
                .forEach(loader ->
                        assertThat(Json.read(Json.write(loader), Loader.class)).isEqualTo(loader));

        assertThatThrownBy(() -> Json.write(Content.bucket(
                        bucket.toBuilder().keys("id", "throwaway").build())))
                .hasMessageContaining("no keys")
                .hasMessageNotContaining("throwaway");
        assertThatThrownBy(() -> Json.write(
                        Content.command(Command.builder("sh").input("a").build())))
                .hasMessageContaining("only arguments");
    }

    static Set<Class<?>> types() {
        return RandomDescriptions.STARTS.keySet();
    }
}
