package dev.fanfleet.oci.storage;

import static org.assertj.core.api.Assertions.assertThat;

import dev.fanfleet.core.internal.time.Poller;
import dev.fanfleet.core.internal.time.Timekeeper;
import dev.fanfleet.testkit.OciSimulator;
import dev.fanfleet.testkit.OciSimulatorExtension;
import dev.fanfleet.testkit.Transition;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.ExtendWith;

@Timeout(120)
@ExtendWith(OciSimulatorExtension.class)
class ShareFuturesTest {
    private static OciStorage.Builder client(OciSimulator sim) {
        return OciStorage.builder()
                .configFile(sim.configFile())
                .endpoint(sim.endpoint())
                .settleTime(Duration.ZERO);
    }

    private static MultiattachPlan plan(OciStorage oci, OciSimulator sim) {
        return oci.plan(Multiattach.builder()
                .name("run")
                .dataset(oci.dataset(sim.addVolume()))
                .nodes(Nodes.instances(sim.addInstances(2)))
                .readersPerVolume(1)
                .build());
    }

    @Test
    void closingWaitsForARelease(OciSimulator sim) {
        CompletableFuture<Void> release;
        try (OciStorage oci = client(sim).build()) {
            Share share = oci.applyExactlyAsync(plan(oci, sim)).join();
            assertThat(share.cloneIds()).hasSize(1);
            release = share.releaseAsync();
        }

        assertThat(release).isCompleted();
        assertThat(sim.leftovers()).isEmpty();
    }

    @Test
    void aCancelledApplyHasUndoneItsWork(OciSimulator sim) {
        sim.latency(Transition.CLONE, Duration.ofSeconds(1));
        try (OciStorage oci = client(sim).build()) {
            CompletableFuture<Share> apply = oci.applyAsync(plan(oci, sim));
            Poller.every(Timekeeper.SYSTEM, Duration.ofMillis(10))
                    .until(Duration.ofMinutes(1), () -> !sim.leftovers().isEmpty());

            assertThat(apply.cancel(true)).isTrue();
            assertThat(sim.requests("CreateVolume")).hasSize(1);
            assertThat(sim.leftovers()).isEmpty();
        }
    }
}
