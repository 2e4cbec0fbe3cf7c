package dev.fanfleet.samples;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.fanfleet.testkit.OciSimulator;
import dev.fanfleet.testkit.VolumeSpec;
import dev.fanfleet.testkit.lab.Lab;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FileSampleTest {
    private final ByteArrayOutputStream out = new ByteArrayOutputStream();
    private final ByteArrayOutputStream err = new ByteArrayOutputStream();

    @TempDir
    Path temp;

    /** The example, with its paths moved into the test's directory. */
    private String example() throws IOException {
        return Files.readString(Lab.root().resolve("samples/count.yaml"))
                .replace("samples/src", Lab.root() + "/samples/src")
                .replace("samples/target", temp.toString())
                .replace("~", temp.toString());
    }

    private int run(String yaml, String... options) throws IOException {
        out.reset();
        Path file = Files.writeString(temp.resolve("run.yaml"), yaml);
        List<String> arguments = Stream.concat(Stream.of(file.toString(), "--local"), Stream.of(options))
                .toList();
        return FileSample.run(arguments, new PrintStream(out, true, UTF_8), new PrintStream(err, true, UTF_8));
    }

    @Test
    void plansAndThenRunsTheExample() throws IOException {
        assertThat(run(example())).isZero();
        assertThat(out.toString(UTF_8)).contains("Run count starts");
        assertThat(temp.resolve("fanfleet-count")).doesNotExist();

        assertThat(run(example(), "--run")).isZero();
        assertThat(temp.resolve("count/rank-2")).content().contains("sum is 55");

        assertThat(run(example(), "--status", "--json")).isZero();
        assertThat(out.toString(UTF_8)).startsWith("{").contains("PROGRAM_FAILED", "SUCCEEDED");
    }

    @Test
    void theExitCodeTellsAFailedRunFromAMistake() throws IOException {
        assertThat(run(example().replace("retries: 1", ""), "--run")).isEqualTo(3);
        assertThat(run(example().replace("retries", "retry_count"), "--run")).isEqualTo(2);
        assertThat(run(example() + "---\nname: second")).isEqualTo(2);
        assertThat(err.toString(UTF_8)).contains("retry_count: is not a field", "Trailing token");
    }

    @Test
    void aSyntaxErrorIsPlacedButNotQuoted() throws IOException {
        assertThat(run("name: a\nlaunch:\n  environment: {TOKEN: \"hunter2}\n")).isEqualTo(2);
        assertThat(err.toString(UTF_8)).contains("line 3, column 24").doesNotContain("hunter2");
    }

    @Test
    void aDatasetIsLookedUpByItsId() throws IOException {
        try (OciSimulator cloud = OciSimulator.start()) {
            String dataset =
                    cloud.addVolume(VolumeSpec.builder().name("imagenet").build());
            String yaml = example() + """
                    datasets:
                      - {name: count, dataset: %s, mountAt: /mnt/data, nodes: {granted: true, compartment: %s}}
                    """.formatted(dataset, cloud.compartmentId());

            int code = run(
                    yaml,
                    "--config",
                    cloud.configFile().toString(),
                    "--endpoint",
                    cloud.endpoint().toString());

            assertThat(code).as(err.toString(UTF_8)).isZero();
            assertThat(out.toString(UTF_8)).contains("imagenet at /mnt/data");
        }
    }
}
