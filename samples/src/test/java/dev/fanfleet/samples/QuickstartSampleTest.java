package dev.fanfleet.samples;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import org.junit.jupiter.api.Test;

class QuickstartSampleTest {
    @Test
    void sharesLaunchesAndLeavesOnlyTheDataset() {
        ByteArrayOutputStream printed = new ByteArrayOutputStream();

        QuickstartSample.run(new PrintStream(printed, true, UTF_8));

        String output = printed.toString(UTF_8);
        assertThat(output)
                .containsSubsequence(
                        "Simulated:",
                        "7, 7, 6",
                        "68.6 MB/s",
                        "20 nodes on 20 clones",
                        "1,640.4 MB/s",
                        "parts(4)",
                        "[attach]",
                        "#SBATCH --nodes=20",
                        "helper functions are left out",
                        "--mpi=pmix",
                        "Run count succeeded after 2 attempts",
                        "program failed",
                        "rank 2 resumed at step 5, and its sum is 55",
                        "== Release",
                        "Attachments: 0");
        assertThat(output.lines()
                        .filter(line -> line.matches("rank [0-3] of 4 has GPU-[\\w-]+"))
                        .map(line -> line.substring(line.indexOf("GPU-"))))
                .hasSize(4)
                .doesNotHaveDuplicates();
        assertThat(output.lines().filter(line -> line.startsWith("Volumes: ")))
                .singleElement()
                .asString()
                .contains("imagenet")
                .doesNotContain("run-42");
    }
}
