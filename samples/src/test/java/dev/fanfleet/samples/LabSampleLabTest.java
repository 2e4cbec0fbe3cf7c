package dev.fanfleet.samples;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("lab")
class LabSampleLabTest {
    @Test
    void aDatasetIsLoadedReadOnTenNodesAndReleasedWithNothingLeft() {
        ByteArrayOutputStream printed = new ByteArrayOutputStream();
        LabSample.run(new PrintStream(printed, true, UTF_8));

        assertThat(printed.toString(UTF_8))
                .containsSubsequence(
                        "Sealed shards",
                        "All 10 nodes read the checksums of the original files",
                        "Every node refuses a write.",
                        "is in use by sleep",
                        "it alone is still attached",
                        "Only the dataset is left",
                        "No mount is left",
                        "No loop device is left",
                        "No process is left");
    }
}
