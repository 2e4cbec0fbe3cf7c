package dev.fanfleet.oci.storage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.fanfleet.core.Size;
import dev.fanfleet.testkit.InstanceSpec;
import dev.fanfleet.testkit.OciSimulator;
import dev.fanfleet.testkit.SimulatedAttachment;
import dev.fanfleet.testkit.lab.DiskLab;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Loads and shares together, on real disks. The lab fails a test that detaches a disk before the node lets go. */
@Tag("lab")
class MountLabTest {
    private static final InstanceSpec METAL =
            InstanceSpec.builder().shape("BM.GPU.H100.8").build();

    private final OciSimulator cloud = OciSimulator.start();
    private final DiskLab lab = DiskLab.behind(cloud);
    private final OciStorage oci = connect();
    private final String metal = cloud.addInstance(METAL);

    @AfterEach
    void stop() {
        oci.close();
        List<String> left = lab.leftovers();
        lab.close();
        cloud.close();
        assertThat(left).isEmpty();
    }

    @Test
    void everyKindOfNodeMountsTwoDatasetsAndACloneBesideItsSource() {
        InstanceSpec vm = InstanceSpec.builder().shape("VM.GPU.A10.2").build();
        List<String> nodes = List.of(
                metal,
                cloud.addInstance(vm.toBuilder().encryptionInTransit(true).build()),
                cloud.addInstance(vm.toBuilder().consistentDevicePaths(false).build()));
        Dataset train = load("train", 10);
        Dataset fast = load("fast", 30);

        try (Share first = apply(share("a", train, nodes).chap(true));
                Share second =
                        apply(share("b", train, nodes).attachSource(false).agentLogin(true));
                Share third = apply(share("c", fast, List.of(metal)))) {
            nodes.forEach(
                    node -> assertThat(lab.run(node, "cat /run/{a,b}/name")).isEqualTo("train\ntrain\n"));
            assertThat(lab.run(metal, "cat /run/c/name; findmnt -no SOURCE /run/c"))
                    .startsWith("fast\n/dev/mapper/");
            List.of(first, second, third).forEach(share -> share.verify(metal));
            assertThatThrownBy(() -> oci.delete(train)).hasMessageContaining("while it is shared");
            first.release(UnreachableNodes.KEEP);
            assertThatThrownBy(() -> oci.delete(train)).hasMessageContaining("serves a share");
        }
        oci.delete(train);
        assertThat(cloud.leftovers()).containsExactly(fast.id());
    }

    @Test
    void aBusyNodeStaysAttachedWhileTheRestFinishAndAnotherProcessEndsTheJob() {
        List<String> nodes = List.of(metal, cloud.addInstance(METAL), cloud.addInstance(METAL));
        Multiattach.Builder wanted = share("a", load("train", 10), nodes);
        Share share = apply(wanted);
        String job = lab.run(metal, "cd /run/a; sleep 300 </dev/null &>/dev/null & echo $!");
        cloud.terminateInstance(nodes.get(2));

        assertThatThrownBy(share::close)
                .isInstanceOf(IncompleteReleaseException.class)
                .hasMessageContainingAll(metal, "in use by sleep");
        assertThat(attachedNodes()).containsExactly(metal);
        assertThat(lab.run(metal, "cat /run/a/name; kill " + job)).isEqualTo("train\n");

        try (OciStorage later = connect()) {
            later.release(wanted.build());
        }
        assertThat(attachedNodes()).isEmpty();
    }

    @Test
    void anUnsealedDatasetIsNeitherClonedNorAttached() {
        assertThatThrownBy(() -> oci.load(volume("half", 10), Loader.instance(metal), Content.command("false")))
                .hasMessageContaining("stays unsealed");
        Dataset half = oci.dataset(cloud.volumes().get(0).id());
        assertThatThrownBy(() -> apply(share("a", half, List.of(metal)).attachSource(false)))
                .hasMessageContaining("is not sealed");
        assertThat(cloud.leftovers()).containsExactly(half.id());
    }

    private OciStorage connect() {
        return OciStorage.builder()
                .configFile(cloud.configFile())
                .endpoint(cloud.endpoint())
                .requestsPerSecond(1000)
                .settleTime(Duration.ZERO)
                .waitLimit(Duration.ofSeconds(40))
                .nodeShells(node -> lab.shell(node.id()))
                .build();
    }

    private DatasetVolume volume(String name, int vpus) {
        return DatasetVolume.builder()
                .name(name)
                .compartment(cloud.compartmentId())
                .availabilityDomain(cloud.availabilityDomain())
                .size(Size.gibibytes(50))
                .vpusPerGb(vpus)
                .build();
    }

    private Dataset load(String name, int vpus) {
        return oci.load(
                volume(name, vpus), Loader.instance(metal), Content.command("sh", "-c", "echo $0 > name", name));
    }

    private static Multiattach.Builder share(String name, Dataset dataset, List<String> nodes) {
        return Multiattach.builder()
                .name(name)
                .dataset(dataset)
                .nodes(Nodes.instances(nodes))
                .mountAt("/run/" + name);
    }

    private Share apply(Multiattach.Builder wanted) {
        return oci.apply(oci.plan(wanted.build()));
    }

    private List<String> attachedNodes() {
        return cloud.attachments().stream().map(SimulatedAttachment::instanceId).toList();
    }
}
