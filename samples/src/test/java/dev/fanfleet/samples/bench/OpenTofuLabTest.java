package dev.fanfleet.samples.bench;

import static org.assertj.core.api.Assertions.assertThat;

import dev.fanfleet.testkit.SimulatedAttachment;
import dev.fanfleet.testkit.SimulatedRequest;
import java.io.IOException;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A client that shares nothing with ours checks the simulator's wire format and its signature check. */
@Tag("lab")
class OpenTofuLabTest {
    @Test
    void itAppliesFindsNothingToChangeAndDestroys() throws IOException {
        try (Scene scene = new Scene(9, Latencies.NONE);
                OpenTofu tofu = new OpenTofu(scene)) {
            tofu.init();

            tofu.apply(OpenTofu.DEFAULT_PARALLELISM);
            assertThat(scene.simulator.volumes()).hasSize(2);
            assertThat(scene.simulator.attachments())
                    .extracting(SimulatedAttachment::instanceId)
                    .containsExactlyInAnyOrderElementsOf(scene.nodes);

            tofu.requireEmptyPlan();

            tofu.destroy();
            assertThat(scene.simulator.leftovers()).isEmpty();
            assertThat(scene.simulator.requests())
                    .extracting(SimulatedRequest::status)
                    .containsOnly(200, 204);
        }
    }
}
