package dev.fanfleet.samples;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.fanfleet.testkit.SimulatedVolume;
import dev.fanfleet.testkit.lab.Lab;
import java.io.IOException;
import java.nio.file.Files;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("lab")
class PipelineSampleLabTest {
    @Test
    void trainsOnTheDatasetAndItsCloneAndLeavesOnlyTheDataset() {
        try (LabCluster cluster = LabCluster.start()) {
            PipelineSample.run(cluster);

            assertThat(cluster.cloud().requests("CreateVolume"))
                    .as("the dataset and one clone")
                    .hasSize(2);
            assertThat(cluster.cloud().volumes())
                    .extracting(SimulatedVolume::name)
                    .containsExactly("shards");
            assertThat(cluster.cloud().attachments()).isEmpty();
            assertThat(cluster.disks().leftovers()).isEmpty();
            cluster.nodeShells()
                    .forEach(node -> assertThat(Lab.run(node, "findmnt")).doesNotContain("/mnt/shards"));
            assertThatThrownBy(() -> cluster.checkAgainstShards("rank 0 on node1 read 2 shards; total 1"))
                    .hasMessageContaining("did not print");
        }
    }

    @Test
    void theSampleStaysShort() throws IOException {
        assertThat(Files.readAllLines(
                        Lab.root().resolve("samples/src/main/java/dev/fanfleet/samples/PipelineSample.java")))
                .hasSizeLessThanOrEqualTo(60);
    }
}
