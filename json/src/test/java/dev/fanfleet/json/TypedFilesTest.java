package dev.fanfleet.json;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import com.networknt.schema.InputFormat;
import com.networknt.schema.JsonSchemaFactory;
import com.networknt.schema.SpecVersion;
import dev.fanfleet.accelerators.ComputeCapability;
import dev.fanfleet.accelerators.DeviceSelector;
import dev.fanfleet.core.InvalidValueException;
import dev.fanfleet.core.Size;
import dev.fanfleet.launch.Container;
import dev.fanfleet.launch.Launch;
import dev.fanfleet.launch.SlurmOptions;
import dev.fanfleet.launch.preflight.Checks;
import dev.fanfleet.launch.preflight.Preflight;
import dev.fanfleet.launch.preflight.Profiles;
import dev.fanfleet.launch.run.Run;
import dev.fanfleet.oci.storage.Nodes;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.assertj.core.util.Throwables;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Descriptions as people type them. */
class TypedFilesTest {
    private static final ObjectMapper YAML = new YAMLMapper().registerModule(new FanfleetModule());

    /** Version 1, which later releases must read. */
    private static final String RUN = """
            version: 1
            name: train-42
            upload: src
            download: {results: out}
            retries: 3
            silenceLimit: 30m
            preflight: {checks: [gpuCluster, gpuHealth]}
            launch:
              torchrun: [train.py, --lr, 1e-3, --decay, 0.10]
              nodes: 2
              timeLimit: 4h
              workingDirectory: ~/train
              devices: {vendor: nvidia, count: 8, minMemory: 40GiB, minComputeCapability: 8.0}
              container: {kind: apptainer, image: torch.sif, binds: ["/data:/data:ro"]}
              environment: {NCCL_IB_DISABLE: 1, WANDB: off, SEED: 007, EMPTY: ""}
              slurm: {account: 1.10, exclusive: true}
            """;

    private static Launch launch(String fields) throws IOException {
        return YAML.readValue("command: [a]\n" + fields, Launch.class);
    }

    private static List<String> faults(String yaml, Class<?> type) {
        Throwable thrown = catchThrowable(() -> YAML.readValue(yaml, type));
        assertThat(thrown).hasCauseInstanceOf(InvalidValueException.class);
        return thrown.getCause().getMessage().lines().skip(1).map(String::strip).toList();
    }

    @Test
    void aRunIsReadWithEachScalarAsItWasTyped() throws IOException {
        Run expected = Run.builder()
                .name("train-42")
                .upload(Path.of("src"))
                .download("results", Path.of("out"))
                .retries(3)
                .silenceLimit(Duration.ofMinutes(30))
                .preflight(Preflight.builder()
                        .addChecks(Profiles.gpuCluster())
                        .addChecks(Profiles.gpuHealth())
                        .build())
                .launch(Launch.builder()
                        .torchrun("train.py", "--lr", "1e-3", "--decay", "0.10")
                        .nodes(2)
                        .timeLimit(Duration.ofHours(4))
                        .workingDirectory("~/train")
                        .devices(DeviceSelector.nvidia()
                                .count(8)
                                .minMemory(Size.gibibytes(40))
                                .minComputeCapability(ComputeCapability.of(8, 0))
                                .build())
                        .container(Container.apptainer("torch.sif")
                                .addReadOnlyBind("/data", "/data")
                                .build())
                        .putEnvironment(Map.of("NCCL_IB_DISABLE", "1", "WANDB", "off", "SEED", "007", "EMPTY", ""))
                        .slurm(SlurmOptions.builder()
                                .account("1.10")
                                .exclusive(true)
                                .build())
                        .build())
                .build();

        assertThat(YAML.readValue(RUN, Run.class)).isEqualTo(expected);
        assertThat(YAML.readValue(("\uFEFF" + RUN.replace("\n", "\r\n")).getBytes(UTF_8), Run.class))
                .isEqualTo(expected);
        assertThat(Json.read("\uFEFF" + Json.write(expected), Run.class)).isEqualTo(expected);
    }

    @Test
    void theSchemaTakesThatFileAndRefusesAMisspeltOne() {
        var schema =
                JsonSchemaFactory.getInstance(SpecVersion.VersionFlag.V202012).getSchema(Json.schema(Run.class));

        assertThat(schema.validate(RUN, InputFormat.YAML)).isEmpty();
        assertThat(schema.validate(RUN.replace("nodes", "node"), InputFormat.YAML))
                .hasSize(1);
        assertThat(schema.validate(RUN.replace("name: train-42", ""), InputFormat.YAML))
                .hasSize(1);
    }

    @Test
    void defaultsAreLeftOut() {
        assertThat(Json.write(Launch.builder()
                        .command("a")
                        .memoryPerNode(Size.gibibytes(1536))
                        .timeLimit(Duration.ofMinutes(90))
                        .build()))
                .isEqualToIgnoringWhitespace("""
                        {"version": 1, "command": ["a"], "memoryPerNode": "1536GiB", "timeLimit": "1h30m"}""");
    }

    @Test
    void allFaultsAreReportedTogetherWithTheirPaths() {
        String typed = RUN.replace("retries", "retrys")
                .replace("nodes: 2", "nodes: 0\n  tasks_per_node: 8\n  cpusPerTask: -1")
                .replace("4h", "240")
                .replace("40GiB", "40")
                .replace("apptainer", "podman")
                .replace("exclusive: true", "exclusive: true, exclusive: false");

        assertThat(faults(typed, Run.class))
                .satisfiesExactlyInAnyOrder(
                        fault -> assertThat(fault).isEqualTo("retrys: is not a field. Did you mean retries?"),
                        fault -> assertThat(fault)
                                .isEqualTo("launch.tasks_per_node: is not a field. Did you mean tasksPerNode?"),
                        fault -> assertThat(fault).startsWith("launch.nodes: must be from 1"),
                        fault -> assertThat(fault).startsWith("launch.cpusPerTask: must be from 1"),
                        fault -> assertThat(fault).startsWith("launch.timeLimit: must be a time with units"),
                        fault -> assertThat(fault).startsWith("launch.devices.minMemory: size must be a number"),
                        fault -> assertThat(fault).startsWith("launch.container.kind: must be one of APPTAINER"),
                        fault -> assertThat(fault).isEqualTo("launch.slurm.exclusive: is given twice"));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            comand: [a]                                  | comand: is not a field. Did you mean command?
            nodes: 2                                     | must have command or torchrun
            {command: [a], torchrun: [b]}                | must have only one of command, torchrun
            command: python train.py                     | command: must be a list
            command: [a, ~]                              | command[1]: has no value
            {command: [a], nodes: 2.5}                   | nodes: must be a whole number
            {command: [a], setupLines: [echo a: b]}      | setupLines[0]: must be a single value
            {command: [a], mounts: [{dataset: a}]}       | mounts[0]: must have path
            {name: &n a, command: [*n]}                  | command[0]: YAML aliases are not supported
            command: [a, !ENV HOME]                      | command[1]: YAML tags are not supported
            command: [a, --gpus=0,1]                     | command: has a comma with no space after it
            command: ["a b",--betas,0.9,0.99]            | command: has a comma with no space after it
            '{command: [a], modules: "cuda, gcc"}'       | modules: could be one value or several
            """)
    void oneMistakeIsOneFault(String yaml, String fault) {
        assertThat(faults(yaml, Launch.class)).singleElement().asString().startsWith(fault);
    }

    @ParameterizedTest
    @ValueSource(strings = {"[a,0,1]", "[a, 0, 1]", "[a, '0','1']", "[a,\n  0, !!str 1]", "\n- a\n- 0\n- 1"})
    void commasThatCanOnlySeparateAreTaken(String list) throws IOException {
        assertThat(YAML.readValue("command: " + list, Launch.class).command()).containsExactly("a", "0", "1");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "{TOKEN: \"hunter2}",
                "{TOKEN=hunter2}",
                "{TOKEN:hunter2}",
                "{TOKEN: !hunter2 }",
                "\n  TOKEN: hunter2: x",
                "\n  TOKEN: @hunter2",
                "\n\tTOKEN: hunter2"
            })
    void aMistakeInTheEnvironmentShowsNoValue(String typed) {
        Throwable thrown = catchThrowable(() -> launch("environment: " + typed));

        assertThat(Throwables.getStackTrace(thrown))
                .containsPattern("at line [23]|environment.TOKEN")
                .doesNotContain("hunter2");
    }

    @Test
    void norDoesJsonShowAValueThatLacksItsQuotes() {
        assertThatThrownBy(() -> Json.read("{\"environment\": {\"TOKEN\": hunter2}}", Launch.class))
                .hasMessageContainingAll("line 1", "Unrecognized token")
                .hasMessageNotContaining("hunter2");
    }

    @ParameterizedTest
    @CsvSource({
        "4h, PT4H",
        "1h 30m, PT1H30M",
        "1.5 Hours, PT1H30M",
        "2d, PT48H",
        "90 min, PT90M",
        "04:00:00, PT4H",
        "1-12:00:01, PT36H1S",
        "PT4H, PT4H"
    })
    void timesAreReadAsPeopleWriteThem(String typed, Duration time) throws IOException {
        assertThat(launch("timeLimit: " + typed).timeLimit()).contains(time);
    }

    @ParameterizedTest
    @ValueSource(strings = {"90", "4:00", "1,5h", "1h30", "2M", "-4h", "9999999999999999999d", "four hours"})
    void anAmbiguousTimeIsRefused(String typed) {
        assertThatThrownBy(() -> launch("timeLimit: " + typed))
                .hasMessageContainingAll("timeLimit: must be a time", typed);
    }

    @Test
    void whatIsNotOneDocumentOfThisVersionIsRefused() {
        Map.of(
                        "{\"version\": 2, \"command\": [\"a\"]}",
                        "newer Fanfleet",
                        "{\"command\": [\"a\"]\n,}",
                        "at line 2",
                        "{\"command\": [\"a\"]} {}",
                        "Trailing token",
                        "{\"command\": [\"a\"",
                        "end-of-input",
                        "",
                        "No content",
                        "null",
                        "null",
                        "[".repeat(100_000),
                        "nesting depth")
                .forEach((text, cause) -> assertThatThrownBy(() -> Json.read(text, Launch.class))
                        .isInstanceOf(InvalidValueException.class)
                        .hasMessageContaining(cause));
    }

    @Test
    void aDescriptionCanBePartOfAUsersOwnType() throws IOException {
        record Request(String user, Launch launch, Size quota) {}
        Request request = new Request("a", launch("nodes: 2"), Size.gibibytes(3));

        assertThat(YAML.readValue(YAML.writeValueAsString(request), Request.class))
                .isEqualTo(request);
    }

    @Test
    void codeIsRefusedAndNotDropped() {
        Preflight own = Preflight.builder()
                .addChecks(Profiles.gpuCluster())
                .addChecks(Checks.programs("nvcc"))
                .build();

        assertThatThrownBy(() -> Json.write(own))
                .isInstanceOf(InvalidValueException.class)
                .hasMessageContainingAll("programs", "is code");
        assertThatThrownBy(() ->
                        Json.write(Nodes.granted(RandomDescriptions.COMPARTMENT).mappedBy(host -> host)))
                .hasMessageContaining("mappedBy");
    }
}
