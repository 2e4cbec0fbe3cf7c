package dev.fanfleet.samples;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.util.List;
import org.junit.jupiter.api.Test;

class LaunchSampleTest {
    private static String run(int exitCode, String... arguments) {
        ByteArrayOutputStream printed = new ByteArrayOutputStream();
        PrintStream out = new PrintStream(printed, true, UTF_8);
        assertThat(LaunchSample.run(List.of(arguments), out, out)).isEqualTo(exitCode);
        return printed.toString(UTF_8);
    }

    @Test
    void showsTheThreeScripts() {
        assertThat(run(0))
                .containsSubsequence(
                        "pytorch.sif /host/adapt.sh",
                        "module load brics/singularity-multi-node",
                        "--mpi=pmix",
                        "--nproc_per_node=8",
                        "nvidia-cuda-mps-control -d",
                        "Nothing was submitted");
    }

    @Test
    void printsOneScriptAloneByName() {
        assertThat(run(0, "mps"))
                .startsWith("#!/bin/bash\n# Runs:      ./simulate\n")
                .containsOnlyOnce("#SBATCH --job-name=")
                .contains("\n#SBATCH --job-name=mps\n")
                .doesNotContain("torchrun");
        assertThat(run(2, "other")).startsWith("usage:");
    }
}
