package dev.fanfleet.oci.storage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.fanfleet.core.Event;
import dev.fanfleet.core.OperationInterruptedException;
import dev.fanfleet.core.Size;
import dev.fanfleet.testkit.Fault;
import dev.fanfleet.testkit.InstanceSpec;
import dev.fanfleet.testkit.OciSimulator;
import dev.fanfleet.testkit.SimulatedRequest;
import dev.fanfleet.testkit.Transition;
import dev.fanfleet.testkit.VolumeSpec;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

class RecoveryTest {
    private final VirtualCloud cloud = new VirtualCloud(3);
    private final OciSimulator sim = cloud.sim;
    private final OciStorage oci = cloud.client().build();

    private Share apply(Multiattach.Builder share) {
        return oci.apply(oci.plan(share.build()));
    }

    @Test
    void clonesThatALaggingListingHidAreUsedAndNoneStaysIdle() {
        List<String> nodes = sim.listLag(Duration.ofSeconds(2)).addInstances(30);
        List<String> orphans = List.of(orphan(), orphan());
        assertThat(apply(cloud.share(oci, nodes)).cloneIds()).hasSize(3).containsAll(orphans);
        assertThat(sim.volumes()).hasSize(4);
        assertThat(cloud.attachedNodes()).containsExactlyInAnyOrderElementsOf(nodes);
    }

    private String orphan() {
        return sim.addVolume(VolumeSpec.builder()
                .sourceId(cloud.datasetId)
                .size(Size.gibibytes(1000))
                .putTag("fanfleet-share-parent", cloud.datasetId)
                .putTag("fanfleet-share", "fanfleet:1:run:attached:never:" + cloud.datasetId)
                .build());
    }

    @Test
    void aReleaseThatCannotLookListsAllThatIsLeft() {
        Share share = apply(cloud.share(oci, sim.addInstances(9)));
        sim.inject(Fault.serverError().always());
        assertThat(catchThrowableOfType(IncompleteReleaseException.class, share::close)
                        .leftovers())
                .containsOnlyKeys(sim.leftovers());
        sim.clearFaults();
        share.close();
        assertThat(sim.leftovers()).isEmpty();
    }

    @Test
    void aRemovalThatFallsBackIsSentAgainAndThenReportedLongBeforeTheWaitLimit() {
        Multiattach.Builder wanted = cloud.share(oci, sim.addInstances(9));
        sim.latency(Transition.DELETE_VOLUME, Duration.ofSeconds(5))
                .inject(Fault.failed(Transition.DETACH))
                .inject(Fault.failed(Transition.DELETE_VOLUME));
        apply(wanted).close();
        assertThat(sim.leftovers()).isEmpty();

        sim.inject(Fault.failed(Transition.DETACH).always());
        assertThatThrownBy(apply(wanted)::close).hasMessageContaining("3 times, and it is still there");
        assertThat(Duration.ofNanos(cloud.nanoTime())).isLessThan(Duration.ofMinutes(5));
    }

    @Test
    void anInterruptedReleaseNamesWhatIsLeft() {
        Share share = apply(cloud.share(oci, sim.addInstances(9)));
        cloud.beforeSleep = Thread.currentThread()::interrupt;
        Throwable thrown = catchThrowableOfType(OperationInterruptedException.class, share::close);
        assertThat(Thread.interrupted()).isTrue();
        assertThat(thrown).hasMessageContaining(share.cloneIds().get(0));
    }

    @Test
    void readersThatALaggingListingHidDoNotOverloadAClone() {
        List<String> nodes = sim.addInstances(4);
        Multiattach.Builder wanted =
                cloud.share(oci, nodes.subList(0, 1)).attachSource(false).readersPerVolume(2);
        String clone = apply(wanted).cloneIds().get(0);
        cloud.sleep(Duration.ofMinutes(1));
        sim.listLag(Duration.ofSeconds(2)).addReader(clone, nodes.get(3));
        apply(wanted.nodes(Nodes.instances(nodes.subList(0, 2))));
        assertThat(sim.attachments())
                .hasSize(3)
                .filteredOn(held -> held.volumeId().equals(clone))
                .hasSize(2);
    }

    @Test
    void releasingAMistypedNameDoesNotClaimToHaveReleasedIt() {
        List<String> nodes = sim.addInstances(1);
        apply(cloud.share(oci, nodes));
        cloud.events.clear();
        oci.release(cloud.share(oci, List.of("node7")).name("rum").build());
        assertThat(cloud.events)
                .extracting(Event::message)
                .satisfiesExactly(
                        warning -> assertThat(warning).contains("must be an OCID", "node7"),
                        end -> assertThat(end).startsWith("Found nothing of a share rum"));
        assertThat(cloud.attachedNodes()).isEqualTo(nodes);
    }

    @Test
    void aCloneThatIsHeldOutOfSightIsReportedWithTheRemedy() {
        InstanceSpec elsewhere =
                InstanceSpec.builder().compartment(sim.addCompartment()).build();
        apply(cloud.share(oci, sim.addInstances(9, elsewhere)));
        Share partly = oci.shares(List.of(sim.compartmentId())).get(0);
        assertThatThrownBy(partly::close).hasMessageContaining("addCompartments");
        cloud.client()
                .addCompartments(elsewhere.compartment())
                .build()
                .shares(List.of(sim.compartmentId()))
                .forEach(Share::close);
        assertThat(sim.leftovers()).isEmpty();
    }

    @Test
    void aNodeWithOnlyDeadRecordsIsAttachedAfreshAndTheyTakeNoSlot() {
        List<String> nodes = sim.pageLimit(5).addInstances(9);
        apply(cloud.share(oci, nodes.subList(0, 8))).close();
        sim.addReader(cloud.datasetId, nodes.get(8));
        assertThat(oci.plan(cloud.share(oci, nodes.subList(0, 8)).build())
                        .estimate()
                        .readers())
                .hasSize(2);
        assertThat(apply(cloud.share(oci, nodes.subList(0, 7))).cloneIds()).isEmpty();
        assertThat(cloud.attachedNodes()).hasSize(8);
    }

    @Test
    void anotherNodesAttachmentIsNotAdoptedAfterAConflict() {
        List<String> nodes = sim.addInstances(2);
        apply(cloud.share(oci, nodes.subList(0, 1)));
        sim.inject(Fault.conflict().on("AttachVolume").always());
        assertThat(catchThrowableOfType(ApplyFailedException.class, () -> apply(cloud.share(oci, nodes)))
                        .failedNodes())
                .containsOnlyKeys(nodes.get(1));
        assertThat(cloud.attachedNodes()).containsExactly(nodes.get(0));
        assertThat(cloud.changes()).extracting(SimulatedRequest::operation).containsOnly("AttachVolume");
    }
}
