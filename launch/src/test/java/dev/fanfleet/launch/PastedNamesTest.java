package dev.fanfleet.launch;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.fanfleet.core.InvalidValueException;
import java.util.List;
import java.util.function.Function;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PastedNamesTest {
    @ParameterizedTest
    @ValueSource(strings = {"gpu\u200b", "\ufeffgpu", "gpu\u00a0"})
    void aNameWithAnInvisibleCharacterIsRefusedAndTheCharacterShown(String pasted) {
        List<Function<String, Object>> users = List.of(
                name -> SlurmOptions.builder().account(name).build(),
                name -> SlurmOptions.builder().partition(name).build(),
                name -> SlurmOptions.builder().qos(name).build(),
                name -> SlurmOptions.builder().reservation(name).build(),
                name -> SlurmOptions.builder().constraint(name).build(),
                name -> Container.docker(name).build(),
                name -> JobFixtures.sh("true").addModules(name).build());

        assertThat(users)
                .allSatisfy(user -> assertThatThrownBy(() -> user.apply(pasted))
                        .isInstanceOf(InvalidValueException.class)
                        .hasMessageContainingAll("invisible character", "\\u"));
    }
}
