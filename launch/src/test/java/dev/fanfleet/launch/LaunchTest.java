package dev.fanfleet.launch;

import static dev.fanfleet.launch.JobFixtures.gpus;
import static dev.fanfleet.launch.JobFixtures.sh;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import dev.fanfleet.accelerators.DeviceSelector;
import dev.fanfleet.accelerators.Mps;
import dev.fanfleet.core.InvalidValueException;
import dev.fanfleet.core.Mount;
import dev.fanfleet.core.Size;
import java.time.Duration;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class LaunchTest {
    private static final String SECRET = "hunter2";
    private static final Mps MPS = Mps.builder().build();

    private static Arguments launch(String message, UnaryOperator<Launch.Builder> change) {
        return arguments(message, change);
    }

    private static Arguments slurm(String message, UnaryOperator<SlurmOptions.Builder> change) {
        return launch(
                message, it -> it.slurm(change.apply(SlurmOptions.builder()).build()));
    }

    @Test
    void listsAppendAsSingleValuesDo() {
        Mount text = Mount.builder().dataset("text").path("/text").build();
        Mount images = Mount.builder().dataset("images").path("/images").build();

        Launch launch = Launch.builder()
                .addMounts(text)
                .addMounts(List.of(images))
                .addModules("cuda")
                .addModules(List.of("nccl"))
                .command("true")
                .build();

        assertThat(launch.mounts()).containsExactly(text, images);
        assertThat(launch.modules()).containsExactly("cuda", "nccl");
    }

    static Stream<Arguments> contradictions() {
        Mount comma = Mount.builder().dataset("d").path("/a,b").build();
        return Stream.of(
                launch("command must name", Launch.Builder::command),
                launch("nodes must be", it -> it.nodes(0)),
                launch("name must not hold a line break", it -> it.name("a\nb")),
                launch("timeLimit must be positive", it -> it.timeLimit(Duration.ZERO)),
                launch("timeLimit must be positive", it -> it.timeLimit(Duration.ofSeconds(-1))),
                launch("memoryPerNode must be positive", it -> it.memoryPerNode(Size.bytes(0))),
                launch("workingDirectory must be an absolute", it -> it.workingDirectory("run")),
                launch("unless mps shares them", it -> it.tasksPerNode(8).devices(gpus(2))),
                launch(
                        "must divide a node's 4 devices",
                        it -> it.tasksPerNode(3).devices(gpus(4))),
                launch("cannot be set with devices", it -> it.devices(gpus(1)).devicesPerTask(gpus(1))),
                launch("must be NVIDIA GPUs for mps", it -> it.mps(MPS)),
                launch(
                        "must be NVIDIA GPUs for mps",
                        it -> it.mps(MPS)
                                .devices(DeviceSelector.gaudi().count(1).build())),
                launch("1 to 60 MPS clients", it -> it.mps(MPS).devices(gpus(1)).tasksPerNode(61)),
                launch(
                        "several MIG slices",
                        it -> it.mps(MPS)
                                .tasksPerNode(2)
                                .devices(DeviceSelector.nvidia()
                                        .migProfile("1g.10gb")
                                        .count(2)
                                        .build())),
                launch("must leave the shape", it -> it.nodes(2).torchrun("--standalone", "train.py")),
                launch("must leave the shape", it -> it.torchrun("--nproc_per_node=8", "train.py")),
                launch("must leave the shape", it -> it.torchrun("--nnod=1", "train.py")),
                launch("must be --name=value", it -> it.torchrun("--max-restarts", "3", "train.py")),
                launch("a program of its own", it -> it.torchrun("--run-path", "/train.py")),
                launch("must name a script", it -> it.torchrun("-m")),
                launch("MASTER_PORT in environment", it -> it.putEnvironment("MASTER_PORT", SECRET)),
                launch("MASTER_PORT in environment", it -> it.putEnvironment("MASTER_PORT", "65536")),
                launch("\"LOCAL_RANK\"", it -> it.putEnvironment("LOCAL_RANK", SECRET)),
                launch("\"IFS\"", it -> it.putEnvironment("IFS", SECRET)),
                launch("the value of TOKEN", it -> it.putEnvironment("TOKEN", SECRET + "\0")),
                launch("choice of devices", it -> it.devices(gpus(1)).putEnvironment("CUDA_VISIBLE_DEVICES", SECRET)),
                launch("outputFile must write a percent", it -> it.outputFile("%N.out")),
                launch("outputFile must write a percent", it -> it.outputFile("%j/out")),
                launch(
                        "an array's logs would mix",
                        it -> it.outputFile("out")
                                .slurm(SlurmOptions.builder().array("0-1").build())),
                launch(
                        "a path in mounts must have no comma",
                        it -> it.addMounts(comma)
                                .container(Container.apptainer("a").build())),
                launch(
                        "cleanEnvironment",
                        it -> it.container(
                                Container.pyxis("a").cleanEnvironment(true).build())),
                launch(
                        "must not contradict memoryPerNode",
                        it -> it.memoryPerNode(Size.gibibytes(1))
                                .slurm(SlurmOptions.builder()
                                        .addSbatchOptions("--mem-per-cpu=1G")
                                        .build())),
                launch(
                        "shards cannot be set with devices",
                        it -> it.devices(gpus(1))
                                .slurm(SlurmOptions.builder().shards(1).build())),
                slurm("needs a longer timeLimit", it -> it.warningTime(Duration.ofMinutes(1))),
                slurm("without a warningTime", it -> it.requeueLimit(1)),
                slurm("timeOutIfWarned needs a warningTime", it -> it.timeOutIfWarned(true)),
                slurm(
                        "and no requeueLimit",
                        it -> it.warningTime(Duration.ofMinutes(1))
                                .requeueLimit(1)
                                .timeOutIfWarned(true)),
                slurm("excludedNodes too", it -> it.nodeList("n1").excludedNodes("n[1-2]")),
                slurm("more nodes than", it -> it.nodeList("n[1-2]")),
                slurm("nodeList: a host list", it -> it.nodeList("n[3-1]")),
                slurm("array must", it -> it.array("5-1")),
                slurm("must be like afterok", it -> it.addDependencies("after it")),
                slurm("must leave this to nodes(..)", it -> it.addSbatchOptions("--nodes=4")),
                slurm("must leave this to putEnvironment(..)", it -> it.addSrunOptions("--export=TOKEN=" + SECRET)),
                slurm("must leave this to name(..)", it -> it.addSbatchOptions("--job=other")),
                slurm("must be --name", it -> it.addSbatchOptions("-N4")),
                // What only Slurm cannot honour is refused as the script is made.
                launch(
                        "minMemory",
                        it -> it.devices(DeviceSelector.nvidia()
                                .count(1)
                                .minMemory(Size.gibibytes(40))
                                .build())),
                launch(
                        "must have a count on Slurm",
                        it -> it.devices(DeviceSelector.nvidia().build())),
                launch(
                        "container must be Apptainer or Pyxis",
                        it -> it.container(Container.docker("a").build())),
                launch("backslash", it -> it.workingDirectory("/a\\b")),
                launch("command must leave", it -> it.command("echo", "x".repeat(200_000))));
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("contradictions")
    void refusesByName(String message, UnaryOperator<Launch.Builder> change) {
        assertThatThrownBy(() -> StubPrograms.script(
                        change.apply(Launch.builder().command("true")).build()))
                .isInstanceOf(InvalidValueException.class)
                .hasMessageContaining(message)
                .hasMessageNotContaining(SECRET);
    }

    @Test
    void showsTheNamesOfVariablesButNoValue() {
        Launch launch = Launch.builder()
                .name("train")
                .nodes(2)
                .putEnvironment("TOKEN", SECRET)
                .torchrun("a b.py")
                .build();

        assertThat(launch).hasToString("train: 2 nodes x 1 task with [TOKEN]: torchrun 'a b.py'");
    }

    @Test
    void aCopyKeepsAllAndCanReplaceAVariable() {
        Launch launch = Sites.isambardAi("a.sif")
                .putEnvironment("A", "1")
                .putEnvironment("B", "1")
                .command("x")
                .build();

        assertThat(launch.toBuilder().build()).isEqualTo(launch);
        assertThat(launch.toBuilder().putEnvironment("A", "2").build().environment())
                .hasToString("{A=2, B=1}");
    }

    @Test
    void aTotalOfGpusThatContradictsTheLaunchIsRefused() {
        Launch.Builder launch =
                sh("true").slurm(SlurmOptions.builder().totalGpus(8).build());

        assertThatThrownBy(launch::build).hasMessageContainingAll("totalGpus", "needs GPUs");
        assertThatThrownBy(launch.devicesPerTask(gpus(1)).nodes(2)::build)
                .hasMessageContainingAll("totalGpus", "must equal nodes times");
        assertThat(launch.tasksPerNode(4).build().slurm().totalGpus()).hasValue(8);
        assertThatThrownBy(SlurmOptions.builder().addSbatchOptions("--gpus=8")::build)
                .hasMessageContaining("totalGpus");
    }

    @Test
    void onlyTheUsersOwnHomeCanStartAWorkingDirectory() {
        assertThat(sh("true").workingDirectory("~").build().workingDirectory()).hasValue("~");
        assertThatThrownBy(sh("true").workingDirectory("~other/run")::build).hasMessageContaining("start with ~/");
    }

    @Test
    void aLocalJobStartsUnderThisMachinesHome() {
        try (LocalLauncher local = LocalLauncher.onThisHost()) {
            Job job = local.submit(
                    sh("[[ . -ef ~ ]] && echo home").workingDirectory("~/").build());

            assertThat(JobFixtures.lines(job, "")).containsExactly("home");
        }
    }

    @Test
    void amdsVariablesAreReservedOnlyOnAmdGpusWhichHaveNoMps() {
        DeviceSelector amd = DeviceSelector.amd().count(1).build();
        Launch.Builder launch = Launch.builder().command("true").putEnvironment("HIP_VISIBLE_DEVICES", "0");

        assertThat(launch.devices(DeviceSelector.nvidia().build()).build().environment())
                .hasSize(1);
        assertThatThrownBy(launch.devices(amd)::build).hasMessageContaining("HIP_VISIBLE_DEVICES");
        assertThatThrownBy(Launch.builder()
                        .command("true")
                        .devices(amd)
                        .mps(Mps.builder().build())::build)
                .hasMessageContainingAll("AMD", "mps");
    }
}
