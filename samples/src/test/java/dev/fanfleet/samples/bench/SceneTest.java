package dev.fanfleet.samples.bench;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Instant;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SceneTest {
    @ParameterizedTest
    @CsvSource({"8, 3", "64, 5", "88, 5", "89, 15", "256, 15", "968, 15", "1024, 25"})
    void theFloorGrowsWithTheRoundsOfClones(int nodes, int seconds) {
        assertThat(Latencies.STANDARD.floor(nodes)).hasSeconds(seconds);
    }

    @Test
    void aRunThatLeavesANodeOutOrCrowdsAVolumeDoesNotCount() {
        try (Scene scene = new Scene(9, Latencies.NONE)) {
            scene.nodes.subList(0, 8).forEach(node -> scene.simulator.addReader(scene.dataset, node));
            assertThatThrownBy(() -> scene.result(Instant.now())).hasMessageContaining("not every node");

            scene.simulator.addReader(scene.dataset, scene.nodes.get(8));
            assertThatThrownBy(() -> scene.result(Instant.now())).hasMessageContaining("more than eight");
        }
    }
}
