package dev.fanfleet.oci.storage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.fanfleet.core.Event;
import dev.fanfleet.core.OperationInterruptedException;
import dev.fanfleet.core.Size;
import dev.fanfleet.oci.storage.internal.cloud.NewAttachment;
import dev.fanfleet.testkit.Fault;
import dev.fanfleet.testkit.InstanceSpec;
import dev.fanfleet.testkit.OciSimulator;
import dev.fanfleet.testkit.SimulatedRequest;
import dev.fanfleet.testkit.SimulatedVolume;
import dev.fanfleet.testkit.Transition;
import dev.fanfleet.testkit.VolumeSpec;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class MultiattachTest {
    private final VirtualCloud cloud = new VirtualCloud(1);
    private final OciSimulator sim = cloud.sim;
    private final OciStorage oci = cloud.client().build();

    private Share apply(Multiattach.Builder share) {
        return oci.apply(oci.plan(share.build()));
    }

    private Multiattach.Builder share(List<String> nodes) {
        return cloud.share(oci, nodes);
    }

    @Test
    void twentyNodesGetThreeVolumesAndASecondRunChangesNothing() {
        List<String> nodes = sim.addInstances(20);
        MultiattachPlan plan = oci.plan(share(nodes).build());
        assertThat(plan.toString()).contains("3 volumes (7, 7, 6)", "68.6 MB/s, 3,571 IOPS", "$0.171 an hour");
        assertThat(plan.toHtml()).contains("&lt;b&gt;net", "<svg").doesNotContain("<b>");
        assertThat(cloud.changes()).isEmpty();
        try (Share share = oci.apply(plan)) {
            assertThat(cloud.attachedNodes()).containsExactlyInAnyOrderElementsOf(nodes);
            assertThat(sim.volume(share.cloneIds().get(0)).tags()).containsEntry("team", "vision");
            assertThat(share.toHtml()).contains("6 nodes").doesNotContain("<b>");
            sim.clearRequests();
            apply(share(nodes));
            assertThat(cloud.changes()).isEmpty();
        }
        assertThat(sim.leftovers()).isEmpty();
    }

    @Test
    void aLargeShareStaysNearTheFloorInVirtualTimeAndWithinItsRequests() {
        apply(share(sim.addInstances(256)));
        assertThat(cloud.nanoTime()).isLessThan(Duration.ofMillis(16_500).toNanos());
        assertThat(sim.requests()).hasSizeLessThan(640).allMatch(request -> request.status() < 300);
    }

    @Test
    void growingReplacingAndShrinkingTouchOnlyTheNodesConcerned() {
        List<String> nodes = sim.addInstances(10);
        apply(share(nodes.subList(0, 8)));
        sim.terminateInstance(nodes.get(0));
        cloud.sleep(Duration.ofMinutes(1));
        sim.clearRequests();
        apply(share(nodes.subList(1, 10)));
        assertThat(cloud.changes()).hasSize(3);

        List<String> fewer = nodes.subList(1, 8);
        assertThatThrownBy(() -> apply(share(fewer))).hasMessageContaining("allowShrink");
        sim.clearRequests();
        assertThat(apply(share(fewer).allowShrink(true)).cloneIds()).isEmpty();
        assertThat(cloud.changes())
                .extracting(SimulatedRequest::operation)
                .containsExactly("DetachVolume", "DetachVolume", "DeleteVolume");
    }

    @Test
    void aStalePlanRemovesNothingThatItDidNotShow() {
        List<String> nodes = sim.addInstances(2);
        MultiattachPlan stale =
                oci.plan(share(nodes.subList(0, 1)).allowShrink(true).build());
        apply(share(nodes));
        oci.apply(stale);
        assertThat(cloud.attachedNodes()).hasSize(2);
    }

    @Test
    void oneErrorListsEveryObstacle() {
        List<String> nodes = new ArrayList<>(sim.addInstances(3));
        String writer = sim.addWriter(cloud.datasetId, nodes.get(0));
        sim.stopInstance(nodes.get(1));
        sim.addReader(sim.addVolume(), nodes.get(2), "/dev/oracleoci/oraclevdd");
        nodes.add(sim.addInstance(InstanceSpec.builder()
                .availabilityDomain(sim.availabilityDomains().get(1))
                .build()));
        nodes.addAll(List.of("node7", cloud.datasetId));
        assertThatThrownBy(() -> apply(share(nodes).readersPerVolume(33).device("/dev/oracleoci/oraclevdd")))
                .isInstanceOf(ObstaclesException.class)
                .hasMessageContainingAll(
                        writer,
                        "STOPPED",
                        "oraclevdd taken",
                        "availability domain",
                        "\"node7\"",
                        "ocid1.instance.<realm>",
                        "at most 32");
        assertThatThrownBy(() -> apply(share(List.of()))).hasMessageContaining("no nodes");
        assertThat(cloud.changes()).isEmpty();
    }

    @Test
    void wrongPathsAndKindsOfIdAreRefusedBeforeAnyCall() {
        assertThatThrownBy(() -> oci.dataset("ocid1.bootvolume.oc1.phx.abc")).hasMessageContaining("ocid1.volume.");
        assertThatThrownBy(() -> oci.services().cloud().attachments().detachOnce(cloud.datasetId, () -> {}))
                .hasMessageContaining("ocid1.volumeattachment.");
        assertThat(sim.requests()).isEmpty();
        assertThatThrownBy(
                        () -> share(List.of()).device("dev/oracleoci/oraclevdp").build())
                .hasMessageContaining("/dev/oracleoci/oraclevdb");
    }

    @Test
    void groupsArePagedInAnyCompartmentAndDeadRecordsTakeNoSlot() {
        String other = sim.addCompartment();
        List<String> nodes = sim.pageLimit(3)
                .addInstances(8, InstanceSpec.builder().compartment(other).build());
        for (Nodes group : List.of(
                Nodes.instancePool(other, sim.addInstancePool(nodes)),
                Nodes.clusterNetwork(other, sim.addClusterNetwork(nodes)),
                Nodes.computeCluster(other, sim.addComputeCluster(nodes)))) {
            try (Share share = apply(share(nodes).nodes(group))) {
                assertThat(share.cloneIds()).isEmpty();
                assertThat(cloud.attachedNodes()).containsExactlyInAnyOrderElementsOf(nodes);
            }
        }
    }

    @Test
    void eachNodeGetsItsOwnTypeOfAttachment() {
        apply(share(List.of(
                sim.addInstance(InstanceSpec.builder().shape("BM.GPU4.8").build()),
                sim.addInstance(InstanceSpec.builder()
                        .shape("VM.GPU.A10.1")
                        .encryptionInTransit(true)
                        .build()))));
        assertThat(sim.attachments())
                .extracting(held -> held.type() + " " + held.encryptedInTransit())
                .containsExactly("iscsi false", "paravirtualized true");
    }

    @Test
    void passingConflictsEndInOneAttachmentAndALastingOneFailsItsNodeAlone() {
        List<String> nodes = sim.addInstances(3);
        sim.inject(Fault.conflict().on("AttachVolume").about(nodes.get(0)).times(2))
                .inject(Fault.conflict()
                        .afterTakingEffect()
                        .on("AttachVolume")
                        .about(nodes.get(1))
                        .times(1))
                .inject(Fault.conflict().on("AttachVolume").about(nodes.get(2)).always());
        assertThat(catchThrowableOfType(ApplyFailedException.class, () -> apply(share(nodes)))
                        .failedNodes())
                .containsOnlyKeys(nodes.get(2));
        assertThat(sim.leftovers()).isEmpty();
        assertThat(apply(share(nodes).maxFailedNodes(1)).leftOut()).containsOnlyKeys(nodes.get(2));
        assertThat(cloud.attachedNodes()).containsExactlyInAnyOrder(nodes.get(0), nodes.get(1));
    }

    @Test
    void aQuotaFailsAtOnceAndUndoesOnlyThatCall() {
        List<String> nodes = sim.addInstances(30);
        apply(share(nodes.subList(0, 2)));
        List<String> before =
                sim.quota(sim.compartmentId(), Size.gibibytes(2500)).leftovers();
        sim.inject(Fault.forbidden().on("GetResourceAvailability").always());
        assertThatThrownBy(() -> apply(share(nodes)))
                .isInstanceOf(ApplyFailedException.class)
                .hasMessageContainingAll("QuotaExceeded", "opc-request-id");
        assertThat(sim.leftovers()).isEqualTo(before);
    }

    @Test
    void aServiceLimitIsNotRetried() {
        sim.capacityLimit(Size.gibibytes(1500))
                .inject(Fault.forbidden().on("GetResourceAvailability").always());
        assertThatThrownBy(() -> apply(share(sim.addInstances(9))))
                .hasMessageContainingAll("LimitExceeded", "higher service limit");
        assertThat(sim.requests("CreateVolume")).hasSize(1);
    }

    @Test
    void throttlingSlowsTheWholeClientDown() {
        List<String> nodes = sim.addInstances(100);
        sim.rateLimit(5);
        apply(share(nodes));
        assertThat(cloud.attachedNodes()).hasSize(100);
        assertThat(sim.requests())
                .filteredOn(request -> request.status() == 429)
                .isNotEmpty()
                .hasSizeLessThan(sim.requests().size() / 4);
    }

    @Test
    void aSinglePathToAnUltraHighPerformanceVolumeIsReported() {
        Dataset fast =
                oci.dataset(sim.addVolume(VolumeSpec.builder().vpusPerGb(30).build()));
        apply(share(sim.addInstances(1, InstanceSpec.builder().multipath(false).build()))
                .dataset(fast));
        assertThat(cloud.events)
                .anyMatch(event ->
                        event.kind() == Event.Kind.WARNING && event.message().contains("single path"));
    }

    @Test
    void aFullNodeIsAnObstacle() {
        String node = sim.addInstance(InstanceSpec.builder().shape("BM.GPU4.8").build());
        IntStream.range(0, 32).forEach(volume -> sim.addReader(sim.addVolume(), node));
        assertThatThrownBy(() -> oci.plan(share(List.of(node, node)).build())).hasMessageContaining("is full");
    }

    @Test
    void anEstimateNeedsNoCredentialsAndStaysShortForAThousandNodes() {
        Estimate estimate = Estimate.of(
                DatasetVolume.builder()
                        .name("net")
                        .compartment(sim.compartmentId())
                        .availabilityDomain(sim.availabilityDomain())
                        .size(Size.gibibytes(1000))
                        .build(),
                1024);
        assertThat(estimate.readers()).hasSize(128).containsOnly(8);
        assertThat(estimate.rounds()).isEqualTo(3);
        assertThat(estimate.savingPerHour()).isEqualByComparingTo("51.1828");
        assertThat(estimate.toString()).hasLineCount(15);
        assertThat(estimate.toHtml()).contains("clone 127");
    }

    @Test
    void hydrationIsAwaitedOnRequestAndAFaultyCloneEndsTheWait() {
        Multiattach.Builder share =
                share(sim.addInstances(1)).attachSource(false).waitForHydration(true);
        sim.inject(Fault.failed(Transition.CLONE).times(1));
        assertThatThrownBy(() -> apply(share)).hasMessageContaining("FAULTY");
        assertThat(cloud.nanoTime()).isLessThan(Duration.ofSeconds(10).toNanos());
        Instant start = cloud.now();
        apply(share);
        assertThat(sim.requests("AttachVolume"))
                .singleElement()
                .matches(request -> request.time().isAfter(start.plusSeconds(9)));
    }

    @Test
    void releaseWaitsForDetachmentAndKeepsWhatOthersHoldOrMade() {
        Share share = apply(share(sim.addInstances(24)));
        String held = share.cloneIds().get(0);
        sim.latency(Transition.DETACH, Duration.ofSeconds(30))
                .addReader(held, sim.addInstances(1).get(0));
        VolumeSpec.Builder heir = VolumeSpec.builder().sourceId(held).size(Size.gibibytes(1000));
        sim.volume(held).tags().forEach(heir::putTag);
        String theirs = sim.addVolume(heir.build());
        assertThat(catchThrowableOfType(IncompleteReleaseException.class, share::close)
                        .leftovers())
                .containsOnlyKeys(held);
        assertThat(sim.requests("DeleteVolume")).hasSize(1);
        assertThat(sim.volumes())
                .extracting(SimulatedVolume::id)
                .containsExactlyInAnyOrder(cloud.datasetId, held, theirs);
    }

    @Test
    void aForbiddenDeletionIsNotTakenForDone() {
        Share share = apply(share(sim.addInstances(9)));
        sim.inject(Fault.forbidden().on("DeleteVolume").always());
        assertThatThrownBy(share::close)
                .isInstanceOf(IncompleteReleaseException.class)
                .hasMessageContaining("manage volumes");
    }

    @Test
    void aShareThatLosesTheRaceForTheDatasetMovesToAClone() {
        List<String> nodes = sim.addInstances(12);
        cloud.tap = call -> {
            if (call.method().equals("POST")) {
                cloud.tap = later -> {};
                apply(share(nodes.subList(0, 7)).name("rival"));
            }
        };
        Share share = apply(share(nodes.subList(6, 12)));
        assertThat(cloud.attachedNodes()).hasSize(13);
        assertThat(sim.attachments())
                .filteredOn(held -> held.volumeId().equals(cloud.datasetId))
                .hasSize(8);
        share.close();
        assertThat(cloud.attachedNodes()).containsExactlyInAnyOrderElementsOf(nodes.subList(0, 7));
    }

    @Test
    void anInterruptUndoesTheCall() {
        Multiattach.Builder share = share(sim.addInstances(20));
        AtomicInteger writes = new AtomicInteger();
        cloud.tap = call -> {
            if (call.method().equals("POST") && writes.incrementAndGet() == 5) {
                Thread.currentThread().interrupt();
            }
        };
        Throwable thrown = catchThrowable(() -> apply(share));
        assertThat(Thread.interrupted()).isTrue();
        assertThat(thrown).isInstanceOf(OperationInterruptedException.class);
        assertThat(sim.leftovers()).isEmpty();
    }

    @Test
    void labelsOfVersionOneAreReadAndNewerOnesAreLeftAloneWithAWarning() {
        labelledClone("fanfleet:1:old:mounted:3600");
        String newer = labelledClone("fanfleet:2:new:mounted:3600");
        String node = sim.addInstances(1).get(0);
        NewAttachment reader =
                new NewAttachment(node, cloud.datasetId, "fanfleet:2:x", true, null, false, false, false, false);
        String attachment =
                oci.services().cloud().attachments().attach(reader, "token").id();

        assertThat(oci.shares(List.of(sim.compartmentId())))
                .singleElement()
                .asString()
                .contains("old of", "1 clone", "$0.057 an hour", "expiry 2030-01-01T01:00:00Z");
        assertThat(cloud.events)
                .filteredOn(event -> event.kind() == Event.Kind.WARNING)
                .singleElement()
                .asString()
                .contains(newer, attachment, "newer Fanfleet");
        assertThat(oci.planSweep(List.of(sim.compartmentId())).removable()).isEmpty();

        apply(share(sim.addInstances(9))).close();
        assertThat(sim.leftovers()).containsExactly(attachment);
        assertThatThrownBy(() -> oci.release(share(List.of(node)).name("new").build()))
                .hasMessageContainingAll(newer, "newer Fanfleet");
        assertThatThrownBy(() -> apply(share(List.of(node)).dataset(oci.dataset(newer))))
                .hasMessageContainingAll(newer, "newer Fanfleet");
    }

    private String labelledClone(String label) {
        return sim.addVolume(VolumeSpec.builder()
                .sourceId(cloud.datasetId)
                .size(Size.gibibytes(1000))
                .putTag("fanfleet-share-parent", cloud.datasetId)
                .putTag("fanfleet-share", label + ":" + cloud.datasetId)
                .build());
    }
}
