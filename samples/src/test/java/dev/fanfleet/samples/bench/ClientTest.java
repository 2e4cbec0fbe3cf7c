package dev.fanfleet.samples.bench;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Instant;
import org.junit.jupiter.api.Test;

class ClientTest {
    @Test
    void aRunCountsOnlyUpToAMomentWhenEveryNodeWasServed() {
        try (Scene scene = new Scene(9, Latencies.NONE)) {
            Instant before = Instant.now();

            Client.Shared shared = Client.share(scene);

            assertThat(shared.threads()).isPositive();
            assertThat(scene.result(shared.end()).requestsPerNode()).isGreaterThan(1);
            assertThatThrownBy(() -> scene.result(before)).hasMessageContaining("finished before");
        }
    }
}
