package dev.fanfleet.oci.storage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.fanfleet.core.Size;
import dev.fanfleet.testkit.Fault;
import dev.fanfleet.testkit.InstanceSpec;
import dev.fanfleet.testkit.OciSimulator;
import dev.fanfleet.testkit.SimulatedAttachment;
import dev.fanfleet.testkit.Transition;
import dev.fanfleet.testkit.VolumeSpec;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ShareOptionsTest {
    private final VirtualCloud cloud = new VirtualCloud(3);
    private final OciSimulator sim = cloud.sim;
    private final OciStorage oci = cloud.client().build();

    private Share apply(Multiattach.Builder share) {
        return oci.apply(oci.plan(share.build()));
    }

    @Test
    void clonesGoToTheirCompartmentWithTheirTagsAndAreFoundThereAgain() {
        String scratch = sim.addCompartment();
        List<String> nodes = sim.addInstances(9);
        Share share = apply(cloud.share(oci, nodes).cloneCompartment(scratch).putCloneTag("cost", "42"));
        assertThat(share.cloneIds()).map(sim::volume).singleElement().satisfies(clone -> {
            assertThat(clone.compartmentId()).isEqualTo(scratch);
            assertThat(clone.tags()).containsEntry("cost", "42").containsEntry("team", "vision");
        });
        assertThat(oci.shares(List.of(scratch))).singleElement().asString().startsWith("run of <b>net</b>");
        oci.release(cloud.share(oci, nodes).build());
        assertThat(sim.leftovers()).isEmpty();
    }

    @Test
    void clonesHaveTheSizePerformanceAndKeyOfTheDataset() {
        String key = "ocid1.key.oc1.phx.vault.abc";
        String id = sim.addVolume(VolumeSpec.builder()
                .size(Size.gibibytes(70))
                .vpusPerGb(20)
                .kmsKeyId(key)
                .build());
        Share share = apply(cloud.share(oci, sim.addInstances(9)).dataset(oci.dataset(id)));
        assertThat(share.cloneIds()).map(sim::volume).singleElement().satisfies(clone -> {
            assertThat(clone.size()).isEqualTo(Size.gibibytes(70));
            assertThat(clone.vpusPerGb()).isEqualTo(20);
            assertThat(clone.kmsKeyId()).contains(key);
        });
    }

    @Test
    void plansAndSharesAreCostedAtTheCallersPrices() {
        // 1,000 GB at 10 VPU: $1 an hour for the space, and $0.10 for the performance.
        OciStorage priced = cloud.client()
                .prices(Prices.of(new BigDecimal("0.744"), new BigDecimal("0.00744")))
                .build();
        MultiattachPlan plan =
                priced.plan(cloud.share(priced, sim.addInstances(20)).build());
        assertThat(plan.estimate().costPerHour()).isEqualByComparingTo("3.30");
        assertThat(plan.estimate().savingPerHour()).isEqualByComparingTo("18.70");
        assertThat(plan).asString().contains("$3.30", "at your prices");
        assertThat(priced.apply(plan).costPerHour()).isEqualByComparingTo("2.20");
    }

    @Test
    void theAgentsLoginIsAwaitedAndItsFailureFailsTheNode() {
        List<String> nodes =
                sim.addInstances(2, InstanceSpec.builder().shape("BM.GPU4.8").build());
        Multiattach.Builder share = cloud.share(oci, nodes).agentLogin(true);
        sim.latency(Transition.AGENT_LOGIN, Duration.ofSeconds(90)).inject(Fault.failed(Transition.AGENT_LOGIN));
        assertThatThrownBy(() -> apply(share)).hasMessageContainingAll(nodes.get(0), "failed to log in");
        assertThat(sim.leftovers()).isEmpty();
        apply(share);
        assertThat(sim.attachments())
                .extracting(held -> held.loginState().orElseThrow())
                .containsExactly("LOGIN_SUCCEEDED", "LOGIN_SUCCEEDED");
        assertThatThrownBy(() ->
                        apply(cloud.share(oci, sim.addInstances(1)).name("vms").agentLogin(true)))
                .hasMessageContaining("agentLogin applies to iSCSI");
    }

    @Test
    void requiredEncryptionRefusesNodesThatCannotEvenIfTheyAreAttachedAlready() {
        List<String> nodes = List.of(
                sim.addInstance(InstanceSpec.builder().encryptionInTransit(true).build()),
                sim.addInstance(InstanceSpec.builder().build()),
                sim.addInstance(InstanceSpec.builder().shape("BM.GPU4.8").build()));
        Multiattach.Builder strict = cloud.share(oci, nodes).requireEncryptionInTransit(true);
        for (String refusal : List.of("cannot honour", "is attached without the encryption")) {
            assertThatThrownBy(() -> apply(strict))
                    .isInstanceOf(ObstaclesException.class)
                    .hasMessageContainingAll(nodes.get(1), nodes.get(2), refusal)
                    .hasMessageNotContaining(nodes.get(0));
            apply(cloud.share(oci, nodes));
        }
        apply(strict.nodes(Nodes.instances(nodes.subList(0, 1))).allowShrink(true));
        assertThat(sim.attachments()).singleElement().matches(SimulatedAttachment::encryptedInTransit);
    }

    @Test
    void aFlexibleVmTakesSixteenParavirtualizedVolumesAndMoreByIscsi() {
        String node = sim.addInstance(
                InstanceSpec.builder().shape("VM.Standard.E5.Flex").build());
        IntStream.range(0, 15).forEach(volume -> sim.addReader(sim.addVolume(), node));
        apply(cloud.share(oci, List.of(node)).name("sixteenth"));
        Multiattach.Builder share = cloud.share(oci, List.of(node));
        assertThatThrownBy(() -> oci.plan(share.build())).hasMessageContainingAll("16 paravirtualized", "iscsiOnVms");
        assertThat(apply(share.iscsiOnVms(true)).nodeIds()).containsExactly(node);
    }

    @Test
    void aShrinkingPlanNamesTheNodesThatGo() {
        List<String> nodes = sim.addInstances(3);
        apply(cloud.share(oci, nodes));
        assertThat(oci.plan(cloud.share(oci, nodes.subList(0, 2))
                                .allowShrink(true)
                                .build())
                        .toString())
                .endsWith("Keep 2 attached nodes\nDETACH node-3 (" + nodes.get(2) + ")");
    }

    @Test
    void aNullIsNotTakenForTheDefault() {
        assertThatThrownBy(() -> OciStorage.builder().configFile(null)).hasMessage("configFile");
        assertThatThrownBy(() -> OciStorage.builder().credentials(null)).hasMessage("credentials");
    }
}
