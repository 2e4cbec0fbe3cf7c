package dev.fanfleet.accelerators;

import static org.assertj.core.api.Assertions.assertThat;

import dev.fanfleet.core.Command;
import dev.fanfleet.core.Shell;
import dev.fanfleet.testkit.lab.Lab;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The real Apptainer, with an image that borrows this machine's programs. There is no GPU for --nv to bind. */
@Tag("lab")
class ApptainerLabTest {
    private final Path home = Lab.newDirectory("apptainer");
    private final Path image = home.resolve("image");

    @BeforeEach
    void makeImage() throws IOException {
        for (String directory : List.of("usr", "etc", "tmp", "proc", "sys", "dev")) {
            Files.createDirectories(image.resolve(directory));
        }
        for (String link : List.of("bin", "lib", "lib64")) {
            Files.createSymbolicLink(image.resolve(link), Path.of("usr", link));
        }
    }

    @AfterEach
    void cleanUp() {
        Lab.delete(home);
    }

    private String exec(List<String> arguments, String script) {
        return Lab.run(
                        Shell.local(),
                        Command.builder(Lab.conda("apptainer") + "/bin/apptainer")
                                .putEnvironment(Map.of(
                                        "CUDA_VISIBLE_DEVICES",
                                        "7",
                                        "HABANA_VISIBLE_MODULES",
                                        "7",
                                        "APPTAINER_CONFIGDIR",
                                        home + "/configuration"))
                                .addArguments("exec", "--no-privs", "--no-home", "--no-mount", "tmp", "--bind", "/usr")
                                .addArguments(arguments)
                                .addArguments(image.toString(), "sh", "-c", script)
                                .build())
                .strip();
    }

    @Test
    void aListArrivesWholeAndWinsOverTheInheritedMask() {
        Selection gaudis = DeviceSelector.gaudi().count(4).build().select(Synthetic.gaudiNode());

        assertThat(exec(Synthetic.all(Synthetic.gpus(2)).apptainerArguments(), "echo $CUDA_VISIBLE_DEVICES"))
                .isEqualTo("GPU-0f,GPU-1f");
        assertThat(exec(gaudis.apptainerArguments(), "echo $HABANA_VISIBLE_MODULES"))
                .isEqualTo("0,1,2,3");
    }

    @Test
    void anMpsClientSeesTheDaemonsPipes() throws IOException {
        Selection gpus = Synthetic.all(Synthetic.gpus(1));
        Path directory = Files.createDirectory(home.resolve("a b's"));
        try (MpsDaemon daemon =
                Mps.builder().directory(directory.toString()).build().start(new FakeMpsHost(), gpus)) {
            Accelerator gpu = gpus.devices().get(0);
            Files.createFile(Path.of(daemon.clientEnvironment(gpu).get("CUDA_MPS_PIPE_DIRECTORY"), "control"));

            assertThat(exec(daemon.apptainerArguments(gpu), "ls \"$CUDA_MPS_PIPE_DIRECTORY\""))
                    .isEqualTo("control");
        }
    }
}
