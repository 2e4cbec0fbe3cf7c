package dev.fanfleet.oci.storage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.fanfleet.core.Size;
import dev.fanfleet.oci.storage.internal.cloud.NewVolume;
import dev.fanfleet.oci.storage.internal.share.execute.Journal;
import dev.fanfleet.oci.storage.internal.share.execute.StepExecutor;
import dev.fanfleet.oci.storage.internal.share.label.ShareId;
import dev.fanfleet.oci.storage.internal.share.observe.ShareObserver;
import dev.fanfleet.oci.storage.internal.share.step.Step;
import dev.fanfleet.testkit.OciSimulator;
import dev.fanfleet.testkit.SimulatedVolume;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class StepExecutorTest {
    @Test
    void makesClonesOfSeveralSourcesInAnotherSizeAndWithoutReaders() {
        VirtualCloud cloud = new VirtualCloud(8);
        OciSimulator sim = cloud.sim;
        String second = sim.addVolume();
        NewVolume larger = new NewVolume(
                sim.compartmentId(), sim.availabilityDomain(), "fast", 4000, 20, null, null, null, Map.of(), Map.of());
        ShareObserver observer =
                new ShareObserver(cloud.client().build().services(), new ShareId(cloud.datasetId, "run"));
        observer.cache().watch(sim.compartmentId());
        observer.cache().refresh();

        try (StepExecutor executor = new StepExecutor(observer, new Journal(id -> false))) {
            executor.run(
                    List.of(
                            new Step.AwaitVolume(cloud.datasetId, true),
                            new Step.CreateClone("first", cloud.datasetId, true, larger, true),
                            new Step.AwaitVolume(second, true),
                            new Step.CreateClone("second", second, true, larger, true)),
                    () -> {});
        }

        assertThat(sim.leftovers())
                .map(sim::volume)
                .extracting(clone -> clone.sourceId().orElseThrow(), SimulatedVolume::size, SimulatedVolume::hydrated)
                .containsExactly(
                        tuple(cloud.datasetId, Size.gibibytes(4000), true), tuple(second, Size.gibibytes(4000), true));
    }
}
