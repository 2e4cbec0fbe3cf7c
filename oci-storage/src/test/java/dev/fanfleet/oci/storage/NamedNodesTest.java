package dev.fanfleet.oci.storage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.fanfleet.core.InvalidValueException;
import dev.fanfleet.testkit.Fault;
import dev.fanfleet.testkit.InstanceSpec;
import dev.fanfleet.testkit.OciSimulator;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class NamedNodesTest {
    private final VirtualCloud cloud = new VirtualCloud(15);
    private final OciSimulator sim = cloud.sim;
    private final FakeNodes fake = new FakeNodes(cloud);
    private final OciStorage oci = cloud.client().nodeShells(fake::shell).build();
    private final String gpu =
            add(InstanceSpec.builder().name("inst-abc").hostnameLabel("gpu-1").privateIp("127.0.7.1"));
    private final List<String> others = sim.addInstances(3);

    private String add(InstanceSpec.Builder spec) {
        return sim.addInstance(spec.build());
    }

    private Nodes named(String... hosts) {
        return Nodes.named(sim.compartmentId(), List.of(hosts));
    }

    private Multiattach on(Nodes nodes) {
        return cloud.share(oci, others)
                .nodes(nodes)
                .mountAt("/mnt/data")
                .maxFailedNodes(1)
                .build();
    }

    private Share apply(Nodes nodes) {
        return oci.apply(oci.plan(on(nodes)));
    }

    private void requireRefused(Nodes nodes, String... words) {
        assertThatThrownBy(() -> oci.plan(on(nodes)))
                .isInstanceOf(InvalidValueException.class)
                .hasMessageContainingAll(words);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "inst-abc",
                "gpu-1",
                "GPU-1",
                " gpu-1\u200b\r",
                "Gpu-1.private.vcn.oraclevcn.com",
                "gpu-1.private.vcn.oraclevcn.com.",
                "127.0.7.1"
            })
    void aHostIsFoundByAnyOfItsNamesAndListedAsGiven(String host) {
        Share share = apply(named("node-3", host));

        assertThat(share.nodeIds()).containsExactlyInAnyOrder(gpu, others.get(1));
        assertThat(share.mount().hosts())
                .containsExactly("node-3", host.replace("\u200b", "").strip());
    }

    @ParameterizedTest
    @ValueSource(strings = {"gpu-10", "gpu-[1-2]", "gpu-1.public.vcn.oraclevcn.com", "gpu-1.example.com", "127.0.7.10"})
    void aHostWithoutAMatchIsNamed(String host) {
        requireRefused(named("node-2", host), "\"" + host + "\" matches no instance", sim.compartmentId());
    }

    @Test
    void twoMatchesAreAnErrorWhateverKindsOfNameTheyAre() {
        String twin = add(InstanceSpec.builder().name("GPU-1"));
        requireRefused(named("gpu-1"), "\"gpu-1\" matches 2 instances", gpu, twin);

        sim.terminateInstance(twin);
        String inOtherSubnet = add(InstanceSpec.builder().hostnameLabel("gpu-1").publicIp("127.9.9.9"));
        requireRefused(named("gpu-1"), gpu, inOtherSubnet);
        assertThat(apply(named("gpu-1.public.vcn.oraclevcn.com")).nodeIds()).containsExactly(inOtherSubnet);
        assertThatThrownBy(() -> add(InstanceSpec.builder().hostnameLabel("GPU-1")))
                .hasMessageContaining("already used");
    }

    @Test
    void aReplacedInstanceGivesWayAndOneThatIsLeftOutIsNotInTheMount() {
        sim.terminateInstance(others.get(0));
        sim.terminateInstance(others.get(1));
        String replacement = add(InstanceSpec.builder().name("node-2"));

        Share share = apply(named("node-2", "node-3"));

        assertThat(share.nodeIds()).containsExactly(replacement);
        assertThat(share.mount().hosts()).containsExactly("node-2");
    }

    @Test
    void aMappingGivesAnIdOrAnotherName() {
        Map<String, String> mapping = Map.of("a", others.get(0), "b", "127.0.7.1", "c", "nowhere");

        Share share = apply(named("a", "b", "node-4").mappedBy(mapping::get));

        assertThat(share.nodeIds()).containsExactlyInAnyOrder(others.get(0), gpu, others.get(2));
        assertThat(share.mount().hosts()).containsExactly("a", "b", "node-4");
        requireRefused(named("c").mappedBy(mapping::get), "\"c\", mapped to \"nowhere\"");
        assertThatThrownBy(() -> Nodes.instances(others).mappedBy(mapping::get)).hasMessageContaining("mappedBy");
    }

    @Test
    void withoutThePermissionOnlyDisplayNamesMatchAndTheErrorSaysWhy() {
        sim.inject(Fault.forbidden().on("ListPrivateIps").always());

        assertThat(apply(named("inst-abc")).nodeIds()).containsExactly(gpu);
        requireRefused(named("gpu-1"), "gpu-1", "inspect private-ips");
    }

    @Test
    void anOutageIsNotTakenForAMissingHost() {
        sim.inject(Fault.serverError().on("ListPrivateIps").always());

        assertThatThrownBy(() -> oci.plan(on(named("gpu-1")))).isInstanceOf(OciException.class);
    }

    @Test
    void aShareIsReleasedThoughItsHostsNoLongerMatch() {
        apply(named("gpu-1"));
        add(InstanceSpec.builder().name("gpu-1"));

        oci.release(on(named("gpu-1", "gone")));

        assertThat(sim.leftovers()).isEmpty();
    }

    @Test
    void grantedNodesNeedASupplyAndNamedOnesAHostAndACompartment() {
        requireRefused(Nodes.granted(sim.compartmentId()), "Nodes.granted", "supply");
        assertThatThrownBy(this::named).hasMessageContaining("must name a host");
        assertThatThrownBy(() -> named("gpu-1", " ")).isInstanceOf(InvalidValueException.class);
        assertThatThrownBy(() -> Nodes.granted(gpu)).hasMessageContaining("compartmentId");
    }

    @Test
    void aShareThatIsFoundAsksItsNodesForItsMount() {
        Share applied = apply(Nodes.instances(others));
        fake.unreachable.add(others.get(0));
        fake.reboot(others.get(1));
        Share found = oci.shares(List.of(sim.compartmentId())).get(0);

        assertThat(found.mount())
                .usingRecursiveComparison()
                .ignoringCollectionOrder()
                .isEqualTo(applied.mount());
        fake.reboot(others.get(2));
        assertThatThrownBy(found::mount).hasMessageContainingAll("knows no mount path", "cannot be reached");
    }
}
