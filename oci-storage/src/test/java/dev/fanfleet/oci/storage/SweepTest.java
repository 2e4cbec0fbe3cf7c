package dev.fanfleet.oci.storage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.fanfleet.testkit.Fault;
import dev.fanfleet.testkit.OciSimulator;
import dev.fanfleet.testkit.SimulatedAttachment;
import dev.fanfleet.testkit.Transition;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

class SweepTest {
    private final VirtualCloud cloud = new VirtualCloud(5);
    private final OciSimulator sim = cloud.sim;
    private final FakeNodes fake = new FakeNodes(cloud);
    private final OciStorage oci = cloud.client().nodeShells(fake::shell).build();
    private final OciStorage sweeper = cloud.client().nodeShells(fake::shell).build();
    private final List<String> compartments = List.of(sim.compartmentId(), sim.addCompartment());

    private Multiattach.Builder share(String name, int nodes) {
        return cloud.share(oci, sim.addInstances(nodes))
                .name(name)
                .mountAt("/mnt/data")
                .expireAfter(Duration.ofMinutes(1));
    }

    private Share apply(Multiattach.Builder share) {
        return oci.apply(oci.plan(share.build()));
    }

    private void requireKeptDuringApply(Multiattach.Builder share, String reason) {
        cloud.together(() -> apply(share), () -> {
            cloud.pause(Duration.ofMinutes(5));
            SweepPlan plan = sweeper.planSweep(compartments);
            assertThat(plan.kept().values()).singleElement().asString().contains(reason);
            assertThat(sweeper.sweep(plan)).isEmpty();
        });
        assertThat(fake.mounted).hasSize(2);
    }

    @Test
    void aShareWhoseClonesAreBeingMadeIsInUse() {
        sim.latency(Transition.CLONE, Duration.ofMinutes(10));
        requireKeptDuringApply(share("a", 2).attachSource(false), "still being copied");
    }

    @Test
    void aShareWhoseClonesAreBeingCopiedIsInUse() {
        sim.latency(Transition.HYDRATE, Duration.ofMinutes(30));
        requireKeptDuringApply(share("a", 2).attachSource(false).waitForHydration(true), "still being copied");
    }

    @Test
    void aShareThatIsBeingAttachedIsInUse() {
        sim.latency(Transition.ATTACH, Duration.ofMinutes(10));
        requireKeptDuringApply(share("a", 2), "still being attached");
    }

    @Test
    void anErrorAtTheEndOfOneShareDoesNotSpareTheNext() {
        apply(share("a", 1));
        apply(share("b", 1));
        cloud.sleep(Duration.ofHours(1));
        SweepPlan plan = sweeper.planSweep(compartments);
        String first = sim.attachments().get(0).id();
        sim.onDetached(attachment -> {
            if (attachment.id().equals(first)) {
                sim.inject(Fault.forbidden().on("ListVolumeAttachments").about(compartments.get(1)));
            }
        });

        assertThatThrownBy(() -> sweeper.sweep(plan))
                .isInstanceOf(IncompleteReleaseException.class)
                .hasMessageContainingAll(first, "Cannot list the attachments");
        assertThat(sim.leftovers()).isEmpty();
    }

    @Test
    void aJobThatStartsWhileAnEarlierShareIsSweptKeepsAllOfItsShare() {
        apply(share("a", 1));
        Share used = apply(share("b", 2));
        cloud.sleep(Duration.ofHours(1));
        sim.onDetached(attachment -> fake.busy.add(used.nodeIds().get(0)));

        assertThat(sweeper.sweep(sweeper.planSweep(compartments)))
                .extracting(Share::name)
                .containsExactly("a");
        assertThat(sim.attachments())
                .extracting(SimulatedAttachment::instanceId)
                .containsExactlyElementsOf(used.nodeIds());
    }
}
