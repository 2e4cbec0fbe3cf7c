package dev.fanfleet.oci.storage;

import static org.assertj.core.api.Assertions.assertThat;

import dev.fanfleet.testkit.Fault;
import dev.fanfleet.testkit.OciSimulator;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.junit.jupiter.api.Test;

class SharingOverHttpTest {
    @Test
    void theResilience4jThatTheBuildAskedForIsLoaded() {
        assertThat(io.github.resilience4j.retry.Retry.class
                        .getProtectionDomain()
                        .getCodeSource()
                        .getLocation()
                        .toString())
                .contains(System.getProperty("expected.resilience4j", "1.7."));
    }

    @Test
    void twoSharesAtOnceOnRealThreadsSurviveFaultsAndLeaveNothing() {
        try (OciSimulator sim = OciSimulator.start();
                OciStorage oci = OciStorage.builder()
                        .configFile(sim.configFile())
                        .endpoint(sim.endpoint())
                        .requestsPerSecond(200)
                        .settleTime(Duration.ZERO)
                        .build()) {
            Dataset dataset = oci.dataset(sim.addVolume());
            Nodes nodes = Nodes.instances(sim.addInstances(10));
            sim.inject(Fault.lostReply().on("CreateVolume").times(1))
                    .inject(Fault.throttled().on("AttachVolume").times(3))
                    .inject(Fault.serverError().on("DetachVolume").times(2));
            Function<String, Share> apply = name -> oci.apply(oci.plan(Multiattach.builder()
                    .name(name)
                    .dataset(dataset)
                    .nodes(nodes)
                    .build()));
            CompletableFuture<Share> rival = CompletableFuture.supplyAsync(() -> apply.apply("a"));
            try (Share second = apply.apply("b");
                    Share first = rival.join()) {
                assertThat(sim.attachments()).hasSize(20);
                assertThat(first.nodeIds()).containsExactlyInAnyOrderElementsOf(second.nodeIds());
            }
            assertThat(sim.leftovers()).isEmpty();
            assertThat(Thread.getAllStackTraces().keySet())
                    .noneMatch(thread -> thread.getName().startsWith("jersey-client"));
        }
    }
}
