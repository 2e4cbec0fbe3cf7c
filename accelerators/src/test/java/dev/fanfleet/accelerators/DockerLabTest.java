package dev.fanfleet.accelerators;

import static org.assertj.core.api.Assertions.assertThat;

import dev.fanfleet.testkit.lab.DockerLab;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * Containers on a real Docker engine, without devices. The engine tells NVIDIA's hook which GPUs to add through
 * NVIDIA_VISIBLE_DEVICES, which the container sees too.
 */
@Tag("lab")
class DockerLabTest {
    private static DockerLab lab;

    @BeforeAll
    static void start() {
        lab = DockerLab.start();
    }

    @AfterAll
    static void stop() {
        lab.close();
    }

    private static String run(List<String> arguments, String script) {
        List<String> words = new ArrayList<>(List.of("run"));
        words.addAll(arguments);
        words.addAll(List.of(DockerLab.IMAGE, "bash", "-ec", script));
        return lab.docker(words.toArray(String[]::new));
    }

    private static String inspectLatest(String format) {
        return lab.docker("inspect", "--format", format, lab.docker("ps", "--latest", "--quiet"));
    }

    @Test
    void asksForExactlyTheSelectedGpus() {
        Selection gpus = DeviceSelector.nvidia().addIndices(3, 1).build().select(Synthetic.gpus(4));
        Selection slice = DeviceSelector.nvidia().migProfile("1g.5gb").build().select(Synthetic.migHost());
        String script = "echo $NVIDIA_VISIBLE_DEVICES";

        assertThat(run(gpus.dockerArguments(), script)).isEqualTo("GPU-3f,GPU-1f");
        assertThat(run(gpus.byIndex().dockerArguments(), script)).isEqualTo("3,1");
        assertThat(run(slice.dockerArguments(), script)).isEqualTo("MIG-b111");
    }

    @Test
    void asksForTheHabanaRuntimeAndTheSelectedCards() {
        Selection cards = DeviceSelector.gaudi().count(4).build().select(Synthetic.gaudiNode());

        assertThat(run(cards.dockerArguments(), "echo $HABANA_VISIBLE_DEVICES $HABANA_VISIBLE_MODULES"))
                .isEqualTo("6,5,4,7 0,1,2,3");
        assertThat(inspectLatest("{{.HostConfig.Runtime}} {{.HostConfig.DeviceRequests}}"))
                .isEqualTo("habana []");
    }

    @Test
    void anMpsClientReachesTheDaemonsPipes() {
        Selection gpus = Synthetic.all(Synthetic.gpus(2));
        try (MpsDaemon daemon = Mps.builder().build().start(new FakeMpsHost(), gpus)) {
            Accelerator gpu = gpus.devices().get(1);
            Path pipes = Path.of(daemon.clientEnvironment(gpu).get("CUDA_MPS_PIPE_DIRECTORY"));

            assertThat(run(
                            daemon.dockerArguments(gpu),
                            "touch $CUDA_MPS_PIPE_DIRECTORY/client; echo $NVIDIA_VISIBLE_DEVICES"))
                    .isEqualTo("GPU-1f");
            assertThat(pipes.resolve("client")).exists();
            assertThat(inspectLatest("{{.HostConfig.IpcMode}} {{.Config.User}}"))
                    .isEqualTo("host 0:0");
        }
    }
}
