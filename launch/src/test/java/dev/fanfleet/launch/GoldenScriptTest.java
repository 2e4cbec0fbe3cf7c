package dev.fanfleet.launch;

import static dev.fanfleet.launch.JobFixtures.gpus;
import static org.assertj.core.api.Assertions.assertThat;

import dev.fanfleet.accelerators.Accelerator;
import dev.fanfleet.accelerators.DeviceSelector;
import dev.fanfleet.accelerators.Inventory;
import dev.fanfleet.accelerators.Mps;
import dev.fanfleet.accelerators.Vendor;
import dev.fanfleet.core.Mount;
import dev.fanfleet.launch.internal.local.LocalScript;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;

/**
 * Whole scripts, compared with the files in {@code launch/src/test/golden}. After a deliberate change, rewrite the files
 * and read the diff:
 *
 * <pre>mvn -Dquick test -pl launch -am -Dtest=GoldenScriptTest -Dsurefire.failIfNoSpecifiedTests=false -Dgolden.update</pre>
 */
class GoldenScriptTest {
    private static final Mount IMAGENET = Mount.builder()
            .dataset("imagenet")
            .path("/mnt/imagenet")
            .marker("/mnt/imagenet/.fanfleet-dataset", "fanfleet-dataset 1 ocid1.volume.oc1.iad.example")
            .build();

    private static void assertGolden(String name, Launch.Builder launch) throws IOException {
        assertGolden(name + ".sbatch", StubPrograms.script(launch.build()));
    }

    private static void assertGolden(String name, String script) throws IOException {
        Path file = Path.of("src/test/golden", name);
        if (Boolean.getBoolean("golden.update")) {
            Files.writeString(file, script);
        }
        assertThat(script).as("%s (-Dgolden.update rewrites it)", file).isEqualTo(Files.readString(file));
    }

    private static Launch.Builder train() {
        return Launch.builder().nodes(2).tasksPerNode(4).command("python", "train.py");
    }

    @Test
    void theReadmesLaunch() throws IOException {
        Launch.Builder launch = Launch.builder().nodes(20).tasksPerNode(8).cpusPerTask(8);

        assertGolden("readme", launch.devices(gpus(8)).addMounts(IMAGENET).torchrun("train.py"));
    }

    @Test
    void aPlainJob() throws IOException {
        assertGolden("plain", train());
    }

    @Test
    void aSweep() throws IOException {
        ArrayElement slow = ArrayElement.builder()
                .addArguments("--lr", "0.01")
                .putEnvironment("SEED", "7")
                .build();

        assertGolden(
                "sweep",
                train().slurm(SlurmOptions.builder()
                        .addElements(ArrayElement.of("--lr", "0.1"), slow)
                        .build()));
    }

    @Test
    void anArrayThatRequeuesItself() throws IOException {
        SlurmOptions slurm = SlurmOptions.builder()
                .partition("gpu")
                .array("0-99%10")
                .warningTime(Duration.ofMinutes(10))
                .requeueLimit(6)
                .build();

        assertGolden(
                "array-requeue",
                train().name("sweep")
                        .workingDirectory("/home/me/sweep")
                        .timeLimit(Duration.ofHours(4))
                        .addModules("cuda/12.4")
                        .putEnvironment("NCCL_DEBUG", "INFO")
                        .addSetupLines("ulimit -n 65536")
                        .slurm(slurm));
    }

    @Test
    void mpsInApptainer() throws IOException {
        assertGolden(
                "mps-apptainer",
                train().devices(gpus(2))
                        .mps(Mps.builder().threadPercentage(50).build())
                        .container(Container.apptainer("pytorch.sif").build()));
    }

    @Test
    void theIsambardPreset() throws IOException {
        assertGolden("isambard", Sites.isambardAi("pytorch.sif").nodes(2).command("python", "train.py"));
    }

    @Test
    void pyxisWithADataset() throws IOException {
        Container image = Container.pyxis("nvcr.io#nvidia/pytorch:24.01-py3").build();

        assertGolden("pyxis", train().devices(gpus(4)).addMounts(IMAGENET).container(image));
    }

    @Test
    void aTotalOfGpus() throws IOException {
        Launch.Builder launch = Launch.builder().devicesPerTask(gpus(1)).workingDirectory("~/run");

        assertGolden(
                "total-gpus",
                launch.slurm(SlurmOptions.builder().totalGpus(8).build()).command("python", "train.py"));
    }

    @Test
    void gaudi() throws IOException {
        assertGolden("gaudi", train().devices(DeviceSelector.gaudi().count(4).build()));
    }

    @Test
    void dockerOnThisMachine() throws IOException {
        Inventory inventory = Inventory.builder()
                .addDevices(
                        Accelerator.builder(Vendor.NVIDIA).index(0).build(),
                        Accelerator.builder(Vendor.NVIDIA).index(1).build())
                .build();
        Launch launch = train().nodes(1)
                .tasksPerNode(2)
                .devices(gpus(2))
                .container(Container.docker("pytorch/pytorch").build())
                .build();

        LocalScript script = new LocalScript(launch, List.of(gpus(2).select(inventory)), 29400, Duration.ofSeconds(10));

        assertGolden(
                "local.sh", script.render("/home/me/run", Optional.of("/home/me/run/train.out"), Optional.empty()));
    }
}
