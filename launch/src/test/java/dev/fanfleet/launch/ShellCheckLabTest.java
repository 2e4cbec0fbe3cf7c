package dev.fanfleet.launch;

import static dev.fanfleet.launch.JobFixtures.gpus;
import static dev.fanfleet.launch.JobFixtures.sh;
import static org.assertj.core.api.Assertions.assertThat;

import dev.fanfleet.accelerators.DeviceSelector;
import dev.fanfleet.accelerators.Mps;
import dev.fanfleet.core.Command;
import dev.fanfleet.core.CommandResult;
import dev.fanfleet.core.Mount;
import dev.fanfleet.core.Shell;
import dev.fanfleet.core.Size;
import java.time.Duration;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

@Tag("lab")
class ShellCheckLabTest {
    static Stream<Launch> launches() {
        Mount mount = Mount.builder()
                .dataset("it's")
                .path("/mnt/a b")
                .marker("/run/marker", "id")
                .build();
        SlurmOptions.Builder warned = SlurmOptions.builder().warningTime(Duration.ofMinutes(2));
        AwkwardText text = new AwkwardText(3);
        return Stream.of(
                        sh("true"),
                        sh("true")
                                .workingDirectory("~/a b")
                                .devicesPerTask(gpus(1))
                                .slurm(SlurmOptions.builder().totalGpus(8).build()),
                        sh("true")
                                .torchrun("--rdzv-backend=c10d", "a.py")
                                .slurm(SlurmOptions.builder().mpsUnits(50).build()),
                        sh("true")
                                .command(Stream.concat(
                                                Stream.of("program"),
                                                Stream.generate(text::any).limit(200))
                                        .toList()),
                        Sites.isambardAi("a.sif")
                                .addMounts(mount)
                                .putEnvironment("PATH", "/opt/$x")
                                .command("python"),
                        sh("true")
                                .torchrun("a.py")
                                .devices(gpus(4))
                                .tasksPerNode(4)
                                .cpusPerTask(2)
                                .timeLimit(Duration.ofHours(1))
                                .slurm(warned.build()),
                        sh("true")
                                .timeLimit(Duration.ofHours(1))
                                .slurm(warned.requeueLimit(2).array("0-3").build()),
                        sh("true")
                                .devices(gpus(2))
                                .tasksPerNode(8)
                                .mps(Mps.builder()
                                        .memoryLimit(Size.gibibytes(1))
                                        .build()),
                        sh("true")
                                .devices(gpus(2))
                                .tasksPerNode(8)
                                .mps(Mps.builder().daemonPerGpu(true).build())
                                .container(Container.apptainer("a.sif")
                                        .cleanEnvironment(true)
                                        .build()),
                        sh("true")
                                .devices(gpus(2))
                                .tasksPerNode(8)
                                .mps(Mps.bright().build()),
                        sh("true")
                                .torchrun("-m", "a", "$b")
                                .devices(gpus(2))
                                .tasksPerNode(8)
                                .mps(Mps.builder().build())
                                .container(Container.apptainer("a.sif").build()),
                        sh("true")
                                .torchrun("a.py")
                                .devices(gpus(2))
                                .tasksPerNode(8)
                                .mps(Mps.bright().build())
                                .container(Container.pyxis("~/a.sqsh")
                                        .addBind("$TMPDIR/a b", "~/a")
                                        .build()),
                        sh("true")
                                .devices(gpus(1))
                                .mps(Mps.builder().sitePipeDirectory("/run/mps").build()),
                        sh("true").devices(DeviceSelector.amd().count(4).build()),
                        sh("true")
                                .devices(DeviceSelector.gaudi().count(4).build())
                                .tasksPerNode(4),
                        sh("true")
                                .workingDirectory("/a b")
                                .addMounts(mount)
                                .putEnvironment("PATH", "/bin")
                                .container(Container.pyxis("nvcr.io#a").build()))
                .map(Launch.Builder::build);
    }

    @ParameterizedTest(name = "{index}")
    @MethodSource("launches")
    void generatedScriptsAreClean(Launch launch) {
        CommandResult result = Shell.local()
                .run(Command.builder("shellcheck")
                        .addArguments("--format=gcc", "-")
                        .putEnvironment("LC_ALL", "C.UTF-8")
                        .input(StubPrograms.script(launch))
                        .build());

        assertThat(result.succeeded())
                .as("%s%s", result.stdout(), result.stderr())
                .isTrue();
    }
}
