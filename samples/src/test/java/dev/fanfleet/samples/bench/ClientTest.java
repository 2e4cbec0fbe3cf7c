package dev.fanfleet.samples.bench;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Instant;
import java.util.Set;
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

    @Test
    void aRunWithDefaultsCountsOnlyIfEveryNodeWasReachedAndNothingIsLeft() {
        try (Scene scene = new Scene(9, Latencies.NONE)) {
            Client.Call apply = Client.withDefaults("apply", scene);

            assertThat(scene.applied(apply).requestsPerNode()).isGreaterThan(1);
            assertThatThrownBy(() -> scene.applied(new Client.Call(apply.start(), apply.end(), Set.of())))
                    .hasMessageContaining("not every node was mounted");
            assertThatThrownBy(() -> scene.released(apply)).hasMessageContaining("left something");
            assertThat(scene.released(Client.withDefaults("release", scene)).time())
                    .isPositive();
        }
    }
}
