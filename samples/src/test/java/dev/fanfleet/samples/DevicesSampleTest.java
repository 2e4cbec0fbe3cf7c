package dev.fanfleet.samples;

import static org.assertj.core.api.Assertions.assertThat;

import dev.fanfleet.core.Shell;
import dev.fanfleet.testkit.ScriptedShell;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import org.junit.jupiter.api.Test;

class DevicesSampleTest {
    private static String output(Shell machine) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        DevicesSample.run(machine, new PrintStream(bytes, true, StandardCharsets.UTF_8));
        return bytes.toString(StandardCharsets.UTF_8);
    }

    @Test
    void aMachineWithoutDevicesGetsALabelledExample() throws IOException {
        assertThat(output(ScriptedShell.named("laptop")))
                .containsSubsequence(
                        "No devices",
                        "An example host instead (made up)",
                        "HABANA_VISIBLE_DEVICES=6,5,4,7 --env HABANA_VISIBLE_MODULES=0,1,2,3",
                        "HABANA_VISIBLE_DEVICES=1,0,3,2 --env HABANA_VISIBLE_MODULES=4,5,6,7",
                        "leased by this process",
                        "rank 3: CUDA_VISIBLE_DEVICES=GPU-example2",
                        "rank 4: CUDA_VISIBLE_DEVICES=GPU-example3",
                        "4 of 8 AMD devices selected",
                        "rank 1: ROCR_VISIBLE_DEVICES=GPU-example6,GPU-example7");
    }

    @Test
    void aMachineWithDevicesShowsItsOwn() throws IOException {
        Shell machine =
                ScriptedShell.named("node").on("sh -c", "").on("nvidia-smi", "GPU 0: Tesla T4 (UUID: GPU-aaaa)");

        assertThat(output(machine)).contains("Tesla T4").doesNotContain("An example host instead");
    }
}
