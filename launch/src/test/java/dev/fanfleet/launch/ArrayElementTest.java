package dev.fanfleet.launch;

import static dev.fanfleet.launch.JobFixtures.sh;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.fanfleet.core.CommandResult;
import dev.fanfleet.core.InvalidValueException;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ArrayElementTest {
    private static final String AWKWARD = "it's $HOME `id` \\ \"*\"\né";

    private static SlurmOptions.Builder sweep(ArrayElement... elements) {
        return SlurmOptions.builder().addElements(elements);
    }

    private static ArrayElement setting(String name, String value) {
        return ArrayElement.builder().putEnvironment(name, value).build();
    }

    private static CommandResult run(StubPrograms stubs, Launch launch, int index) {
        return stubs.run(launch, Map.of("SLURM_ARRAY_JOB_ID", "1001", "SLURM_ARRAY_TASK_ID", "" + index));
    }

    @Test
    void eachElementGetsItsOwnWordsAndValuesByteForByte(@TempDir Path directory) {
        StubPrograms stubs = StubPrograms.ofCluster(directory);
        Launch launch = Launch.builder()
                .command("bash", "-c", "printf '<%s>' \"$V\" \"$@\"", "bash", "shared")
                .putEnvironment("V", "default")
                .slurm(sweep(ArrayElement.of(AWKWARD, "", ":"), setting("V", AWKWARD))
                        .build())
                .build();

        assertThat(run(stubs, launch, 0).stdout()).isEqualTo("<default><shared><" + AWKWARD + "><><:>");
        assertThat(run(stubs, launch, 1).stdout()).isEqualTo("<" + AWKWARD + "><shared>");
        assertThat(run(stubs, launch, 2).stderr()).contains("no element");
    }

    @Test
    void theyPassThroughTorchrunAndIntoACleanContainer(@TempDir Path directory) {
        StubPrograms stubs = StubPrograms.ofCluster(directory);
        stubs.add("apptainer", "#!/bin/bash\nwhile [[ $1 != a.sif ]]; do shift; done; shift; exec \"$@\"\n");
        stubs.add("torchrun", "#!/bin/bash\necho \"$APPTAINERENV_V ${*: -2}\"\n");
        Launch launch = Launch.builder()
                .container(Container.apptainer("a.sif").cleanEnvironment(true).build())
                .torchrun("train.py")
                .slurm(sweep(setting("V", "own").toBuilder().addArguments("$1").build())
                        .build())
                .build();

        assertThat(run(stubs, launch, 0).stdout()).isEqualTo("own train.py $$1\n");
    }

    @Test
    void allElementsRunUnlessTheArrayNamesSome() {
        SlurmOptions two = sweep(ArrayElement.of("a"), ArrayElement.of("b")).build();

        assertThat(two.array()).hasValue("0-1");
        assertThat(two.toBuilder().build()).isEqualTo(two);
        assertThat(two.toBuilder().addElements(ArrayElement.of("c")).build().array())
                .hasValue("0-2");
        assertThat(two.toBuilder().array("1").build().toBuilder().build().array())
                .hasValue("1");
        assertThatThrownBy(two.toBuilder().array("1-2")::build).hasMessageContainingAll("array", "0 to 1");
    }

    @Test
    void anElementKeepsToTheRulesOfALaunch() {
        for (String name : new String[] {"RANK", "PATH"}) {
            assertThatThrownBy(sh("true").slurm(sweep(setting(name, "1")).build())::build)
                    .isInstanceOf(InvalidValueException.class)
                    .hasMessageContaining(name);
        }
        Launch tooLong = sh("true")
                .slurm(sweep(ArrayElement.of("x".repeat(124_000))).build())
                .build();
        assertThatThrownBy(() -> StubPrograms.script(tooLong)).hasMessageContaining("125,000 bytes");
        assertThat(sweep(setting("TOKEN", "secret")).build().toString())
                .contains("TOKEN")
                .doesNotContain("secret");
    }
}
