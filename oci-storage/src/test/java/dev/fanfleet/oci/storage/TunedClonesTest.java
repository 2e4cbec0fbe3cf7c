package dev.fanfleet.oci.storage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.fanfleet.core.Event;
import dev.fanfleet.core.InvalidValueException;
import dev.fanfleet.core.Size;
import dev.fanfleet.testkit.Fault;
import dev.fanfleet.testkit.InstanceSpec;
import dev.fanfleet.testkit.OciSimulator;
import dev.fanfleet.testkit.VolumeSpec;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TunedClonesTest {
    private static final InstanceSpec H100 =
            InstanceSpec.builder().shape("BM.GPU.H100.8").build();

    private final VirtualCloud cloud = new VirtualCloud(14);
    private final OciSimulator sim = cloud.sim;
    private final OciStorage oci = cloud.client().build();
    private final List<String> nodes = sim.addInstances(20, H100);

    private Multiattach.Builder tuned(int throughput) {
        return cloud.share(oci, nodes).minThroughputPerNode(throughput).tuneClones(true);
    }

    private Multiattach.Builder tuned(int throughput, int parts) {
        return tuned(throughput).dataset(cloud.load(cloud.volume("in-" + parts, 1024, parts)));
    }

    private MultiattachPlan plan(Multiattach.Builder wanted) {
        return oci.plan(wanted.build());
    }

    private List<String> clones(Share share) {
        return share.cloneIds().stream()
                .map(sim::volume)
                .map(clone -> clone.size().toGibibytes() + " GB at " + clone.vpusPerGb())
                .distinct()
                .toList();
    }

    @ParameterizedTest
    @CsvSource({
        "1640, 1, 3960, 1367 GB at 70",
        "1640, 4, 2915, 855 GB at 10",
        "2680, 1, 6840, 1489 GB at 120",
        "2680, 6, 4760, 931 GB at 10",
        "6000, 13, 10650, 962 GB at 10"
    })
    void twentyNodesGetTheirFigureAtTheLeastCost(int throughput, int parts, int dollarsAMonth, String clone) {
        Multiattach.Builder wanted = tuned(throughput, parts);
        MultiattachPlan plan = plan(wanted);
        Share share = oci.applyExactly(plan);

        assertThat(plan.estimate().throughputPerNode()).isGreaterThanOrEqualTo(throughput);
        assertThat(clones(share)).containsExactly(clone);
        assertThat(share.cloneIds()).hasSize(20 * parts);
        assertThat(share.costPerHour()).isEqualTo(plan.estimate().cloneCostPerHour());
        assertThat(share.costPerHour().doubleValue() * 744).isLessThanOrEqualTo(dollarsAMonth);

        sim.clearRequests();
        assertThat(plan(wanted).hasChanges()).isFalse();
        oci.apply(plan(wanted));
        assertThat(cloud.changes()).isEmpty();
    }

    @Test
    void aPlanShowsTheClonesAndTheTimeOfOneRead() {
        MultiattachPlan plan = plan(tuned(1640, 4));

        assertThat(plan.estimate().readTime()).hasSeconds(670); // 1,024 GiB at 1,641.6 MB/s
        assertThat(plan.toString())
                .contains(
                        "20 nodes on 20 clones for each of 4 parts",
                        "4 parts of 256 GiB at 10 VPU/GB",
                        "855 GiB at 10 VPU/GB")
                .contains(
                        "1,641.6 MB/s",
                        "11 min 10 s",
                        "80 new clones in 2 rounds",
                        "Attach 20 nodes (20 in all by iSCSI)");
    }

    @Test
    void aDatasetParkedAtZeroVpuIsNotReadItself() {
        Dataset parked = cloud.load(cloud.volume("parked", 1024, 1).vpusPerGb(0));

        Share share = oci.apply(plan(tuned(450).dataset(parked)));

        assertThat(clones(share)).containsExactly("1024 GB at 10");
        assertThat(sim.attachments())
                .hasSize(20)
                .noneMatch(held -> held.volumeId().equals(parked.id()));
    }

    @Test
    void aDatasetThatIsFastEnoughServesAsItIs() {
        assertThat(plan(tuned(60).nodes(Nodes.instances(nodes.subList(0, 8))))
                        .estimate()
                        .readers())
                .containsExactly(8);
    }

    @Test
    void theCapOfEightReadersStaysUnlessItIsChanged() {
        assertThat(plan(tuned(10)).estimate().readers()).containsExactly(7, 7, 6);
        assertThat(plan(tuned(10).readersPerVolume(20)).estimate().readers()).containsExactly(20);
        assertThat(plan(tuned(10).readersPerVolume(5)).estimate().readers()).containsExactly(5, 5, 5, 5);
    }

    @Test
    void aLevelOrASizeThatIsGivenIsKept() {
        assertThat(clones(oci.apply(plan(tuned(1000).name("a").cloneVpusPerGb(60)))))
                .containsExactly("1000 GB at 60");
        assertThat(clones(oci.apply(plan(tuned(1000).name("b").cloneSize(Size.gibibytes(2000))))))
                .containsExactly("2000 GB at 90");
        assertThat(clones(oci.apply(plan(
                        cloud.share(oci, nodes).name("c").cloneVpusPerGb(20).cloneSize(Size.gibibytes(1200))))))
                .containsExactly("1200 GB at 20");
    }

    @Test
    void growthFillsTheClonesThatExistAndMakesNoneFromALargerOne() {
        Multiattach.Builder wanted = tuned(600).cloneVpusPerGb(120).attachSource(false);
        assertThat(clones(oci.apply(plan(wanted.nodes(Nodes.instances(nodes.subList(0, 4)))))))
                .containsExactly("1334 GB at 120");
        sim.addReader(cloud.datasetId, sim.addInstances(1).get(0)); // so that other parents are sought

        MultiattachPlan plan = plan(wanted.nodes(Nodes.instances(nodes.subList(0, 10))));
        Share grown = oci.applyExactly(plan);

        assertThat(plan.estimate().readers()).containsExactly(0, 4, 3, 3);
        assertThat(clones(grown)).containsExactly("1334 GB at 120", "1000 GB at 120");
    }

    @Test
    void nodesThatAreServedTooSlowlyStayAndThePlanSaysSo() {
        oci.apply(plan(cloud.share(oci, nodes)));

        MultiattachPlan plan = plan(tuned(1640));

        assertThat(plan.hasChanges()).isFalse();
        assertThat(plan.toString()).contains("68.6 MB/s", "Some nodes get less than minThroughputPerNode");
    }

    @Test
    void moreThanOneVolumeGivesIsRefusedWithAdviceOnParts() {
        assertThatThrownBy(() -> plan(tuned(6000, 1)))
                .isInstanceOf(ObstaclesException.class)
                .hasMessageContainingAll("the most that each node can get is 2,680 MB/s", "parts(13)");
    }

    @Test
    void aShapesCeilingCapsThePlanAndRefusesMore() {
        List<String> small = sim.addInstances(
                1, InstanceSpec.builder().shape("VM.Standard.E4.Flex").ocpus(2).build());
        Multiattach.Builder untuned = cloud.share(oci, small).minThroughputPerNode(400);

        assertThat(plan(untuned).estimate().throughputPerNode()).isEqualTo(240);
        assertThat(plan(untuned).toString()).contains("the most that VM.Standard.E4.Flex reads", "Some nodes get less");
        assertThatThrownBy(() -> plan(untuned.tuneClones(true)))
                .hasMessageContainingAll("can get is 240 MB/s", "A VM.Standard.E4.Flex node reads at most 240 MB/s");
        assertThatThrownBy(() -> plan(tuned(6465, 16))).hasMessageContaining("can get is 6,000 MB/s");
    }

    @Test
    void ultraHighPerformanceIsChosenOnlyIfEveryNodeCanUseIt() {
        Map<String, InstanceSpec> unfit = Map.of(
                "plugin switched off", H100.toBuilder().blockVolumePlugin(false).build(),
                "fewer than 16 OCPUs",
                        InstanceSpec.builder().shape("VM.GPU.A10.1").build(),
                "without consistent device paths",
                        H100.toBuilder().consistentDevicePaths(false).build());

        unfit.forEach((reason, spec) -> {
            Nodes mixed = Nodes.instances(List.of(nodes.get(0), sim.addInstance(spec)));
            assertThat(plan(tuned(680).nodes(mixed)).toString()).contains("at 20 VPU/GB");
            assertThatThrownBy(() -> plan(tuned(1640).nodes(mixed)))
                    .hasMessageContainingAll("can get is 680 MB/s", "multipath", reason, "parts(4)");
        });
    }

    @Test
    void aLevelThatTheUserChoseGivesOnlyAWarningWithoutMultipath() {
        List<String> unfit =
                sim.addInstances(2, H100.toBuilder().blockVolumePlugin(false).build());
        Dataset fast =
                oci.dataset(sim.addVolume(VolumeSpec.builder().vpusPerGb(30).build()));

        assertThat(List.of(
                        cloud.share(oci, unfit).dataset(fast),
                        tuned(800).nodes(Nodes.instances(unfit)).cloneVpusPerGb(30)))
                .allSatisfy(wanted -> assertThat(plan(wanted).toString())
                        .contains("Warning: 2 nodes may get less than the plan shows", "plugin switched off"));
        assertThat(cloud.events)
                .filteredOn(event -> event.kind() == Event.Kind.WARNING)
                .hasSize(2);
    }

    @Test
    void paravirtualizedVolumesStopAtTheirIops() {
        Dataset fast = oci.dataset(sim.addVolume(
                VolumeSpec.builder().size(Size.gibibytes(2000)).vpusPerGb(120).build()));

        assertThat(plan(cloud.share(oci, sim.addInstances(1)).dataset(fast))
                        .estimate()
                        .iopsPerNode())
                .isEqualTo(150_000);
        assertThat(plan(cloud.share(oci, nodes.subList(0, 1)).dataset(fast))
                        .estimate()
                        .iopsPerNode())
                .isEqualTo(300_000);
    }

    @Test
    void whereCapacityIsShortTheCheapestLayoutThatFitsIsBuilt() {
        Multiattach.Builder wanted = tuned(2680, 6);
        sim.capacityLimit(Size.tebibytes(100));

        assertThat(clones(oci.applyExactly(plan(wanted)))).containsExactly("745 GB at 20");
    }

    @Test
    void aLimitOnTheNumberOfVolumesIsCountedToo() {
        assertThat(plan(tuned(400)).estimate().readers()).hasSize(20);
        sim.volumeCountLimit(1 + 7);

        assertThat(oci.apply(plan(tuned(400))).cloneIds()).hasSize(5);
    }

    @Test
    void aFigureThatDoesNotFitIsRefusedWithTheBestThatDoes() {
        sim.quota(sim.compartmentId(), Size.gibibytes(1000 + 10_000));

        assertThatThrownBy(() -> plan(tuned(1640)))
                .hasMessageContainingAll("can get is 900 MB/s", "leave 10,000 GB", "Limits, Quotas and Usage");
        assertThat(oci.apply(plan(tuned(900))).nodeIds()).hasSize(20);
        assertThatThrownBy(() -> plan(cloud.share(oci, nodes).name("plain")))
                .isInstanceOf(ObstaclesException.class)
                .hasMessageContaining("It takes 2 new clones, with 2,000 GB");
    }

    @Test
    void roomOnAVolumeThatTheNodesReadThroughAnotherShareIsNotCountedOn() {
        Dataset fast = cloud.load(cloud.volume("fast", 1000, 1).vpusPerGb(120));
        List<String> four = nodes.subList(0, 4);
        oci.apply(plan(cloud.share(oci, four).dataset(fast).name("first")));
        Multiattach.Builder second = tuned(200).dataset(fast).nodes(Nodes.instances(four));

        assertThat(plan(second).estimate().readers()).containsExactly(0, 2, 2);

        sim.quota(sim.compartmentId(), Size.gibibytes(2000 + 1000));
        assertThat(clones(oci.applyExactly(plan(second)))).containsExactly("1000 GB at 40");
    }

    @Test
    void aRefusalNamesOnlyTheLimitsThatAreInTheWay() {
        Nodes singlePath = Nodes.instances(
                sim.addInstances(4, H100.toBuilder().blockVolumePlugin(false).build()));

        assertThatThrownBy(() -> plan(tuned(650).nodes(singlePath).cloneSize(Size.gibibytes(1000))))
                .hasMessageContainingAll("can get is 600 MB/s", "cloneSize", "multipath")
                .hasMessageNotContaining("quotas");

        sim.quota(sim.compartmentId(), Size.gibibytes(1000 + 3000));
        assertThatThrownBy(() -> plan(tuned(1640).nodes(singlePath).cloneVpusPerGb(70)))
                .hasMessageContaining("leave 3,000 GB")
                .hasMessageNotContaining("multipath");
    }

    @Test
    void theAdviceOfARefusalCanBeFollowed() {
        assertThatThrownBy(() -> plan(tuned(6000).dataset(cloud.load(cloud.volume("small", 100, 1)))))
                .hasMessageContaining("parts(13) and a size of 650 GiB");

        Multiattach.Builder singlePath = tuned(1640)
                .nodes(Nodes.instances(sim.addInstances(
                        2, H100.toBuilder().blockVolumePlugin(false).build())));
        singlePath.dataset(cloud.load(cloud.volume("whole", 4000, 1).vpusPerGb(120)));
        assertThatThrownBy(() -> plan(singlePath)).hasMessageContaining("parts(7),");
        singlePath.dataset(cloud.load(cloud.volume("split", 4000, 7).vpusPerGb(120)));
        assertThat(plan(singlePath).estimate().throughputPerNode()).isGreaterThanOrEqualTo(1640);
    }

    @Test
    void aShapeThatIsNotListedReadsNoFasterThanItsNetwork() {
        Nodes twoGbps = Nodes.instances(sim.addInstances(
                1, InstanceSpec.builder().shape("VM.Standard2.2").ocpus(2).build()));

        assertThatThrownBy(() -> plan(tuned(1640, 4).nodes(twoGbps)))
                .hasMessageContaining("A VM.Standard2.2 node reads at most 240 MB/s");
    }

    @Test
    void noAnswerAboutCapacityIsAWarningAndNoLongWait() {
        sim.inject(Fault.forbidden().on("GetResourceAvailability"));
        assertThat(plan(tuned(1640)).toString()).contains("Warning: It is not known", "read resource-availability");

        sim.inject(Fault.lostRequest().on("GetResourceAvailability").always());
        Instant start = cloud.now();
        MultiattachPlan plan = plan(cloud.share(oci, nodes));

        assertThat(Duration.between(start, cloud.now())).isLessThan(Duration.ofSeconds(10));
        assertThat(oci.apply(plan).nodeIds()).hasSize(20);
    }

    @Test
    void valuesThatCannotHoldAreRefusedByName() {
        Multiattach plain = cloud.share(oci, nodes).build();

        assertThatThrownBy(plain.toBuilder().tuneClones(true)::build)
                .hasMessageContaining("needs minThroughputPerNode");
        assertThatThrownBy(plain.toBuilder().cloneVpusPerGb(15)::build)
                .hasMessageContainingAll("cloneVpusPerGb", "steps of 10");
        assertThatThrownBy(plain.toBuilder().cloneSize(Size.tebibytes(33))::build)
                .hasMessageContainingAll("cloneSize", "32,768");
        assertThatThrownBy(() -> plan(plain.toBuilder().cloneSize(Size.gibibytes(999))))
                .hasMessageContaining("at least the dataset's 1000 GiB");
        assertThatThrownBy(() -> plan(plain.toBuilder().minThroughputPerNode(1640)))
                .hasMessageContainingAll("480 MB/s", "tuneClones(true)");
        assertThatThrownBy(() -> plan(tuned(1640).cloneVpusPerGb(20)))
                .hasMessageContainingAll("680 MB/s", "cloneVpusPerGb");
    }

    @ParameterizedTest
    @CsvSource({
        "1024, 20, 60, 1, 1024",
        "1024, 20, 1640, 4, 1024",
        "1024, 20, 2680, 6, 1026",
        "1024, 20, 6000, 13, 1027",
        "100, 20, 1640, 4, 200",
        "100000, 20, 100, 4, 100000"
    })
    void anEstimateAdvisesTheNumberOfParts(
            int gigabytes, int nodeCount, int throughput, int parts, int loadedGigabytes) {
        Estimate advice = Estimate.advise(Size.gibibytes(gigabytes), nodeCount, throughput);

        assertThat(advice.parts()).isEqualTo(parts);
        assertThat(advice.datasetSize()).isEqualTo(Size.gibibytes(loadedGigabytes));
        assertThat(advice.throughputPerNode()).isGreaterThanOrEqualTo(throughput);
    }

    @Test
    void adviceRefusesWhatNoPartsGive() {
        assertThat(Estimate.advise(Size.bytes(1), 1, 85_760).parts()).isEqualTo(32);
        assertThatThrownBy(() -> Estimate.advise(Size.gibibytes(1), 1, 85_761))
                .isInstanceOf(InvalidValueException.class);
        assertThatThrownBy(() -> Estimate.advise(Size.tebibytes(1025), 1, 1)).isInstanceOf(InvalidValueException.class);
    }
}
