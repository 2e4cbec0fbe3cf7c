package dev.fanfleet.oci.storage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.fanfleet.core.CommandResult;
import dev.fanfleet.core.Event;
import dev.fanfleet.testkit.Fault;
import dev.fanfleet.testkit.InstanceSpec;
import dev.fanfleet.testkit.OciSimulator;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What keeps a large, mounted share within the request rate. */
class LargeShareTest {
    private final VirtualCloud cloud = new VirtualCloud(14);
    private final OciSimulator sim = cloud.sim;
    private final List<Node> reached = new ArrayList<>();
    private final List<Long> attachesBeforeEachCommand = new ArrayList<>();
    private final OciStorage oci = cloud.client()
            .nodeShells(node -> command -> {
                reached.add(node);
                attachesBeforeEachCommand.add(
                        (long) sim.requests("AttachVolume").size());
                return CommandResult.of(0, "", "");
            })
            .build();

    private void applyAndRelease(List<String> nodes) {
        oci.apply(oci.plan(cloud.share(oci, nodes).mountAt("/mnt/data").build()))
                .close();
        assertThat(reached)
                .hasSize(2 * nodes.size())
                .allSatisfy(node -> assertThat(node.privateIp())
                        .isEqualTo(sim.instance(node.id()).privateIp()));
    }

    private long addressRequests() {
        return sim.requests().stream()
                .filter(request -> request.operation().matches(".*(Vnic|Subnet|PrivateIp).*"))
                .count();
    }

    @Test
    void addressesAreListedInBulk() {
        applyAndRelease(sim.addInstances(60));

        assertThat(addressRequests()).isEqualTo(2 * (3 * 2 + 3));
    }

    @ParameterizedTest
    @ValueSource(strings = {"GetSubnet", "ListPrivateIps"})
    void withoutThePermissionEachAddressIsReadOnceEachWay(String forbidden) {
        sim.inject(Fault.forbidden().on(forbidden).always());

        applyAndRelease(sim.addInstances(20));

        assertThat(sim.requests("GetVnic")).hasSize(40);
        assertThat(sim.requests(forbidden)).hasSize(2);
        assertThat(cloud.events).noneMatch(event -> event.kind() == Event.Kind.WARNING);
    }

    @Test
    void aPublicAddressIsNotLost() {
        List<String> nodes = new ArrayList<>(sim.addInstances(10));
        nodes.add(sim.addInstance(
                InstanceSpec.builder().name("gateway").publicIp("127.9.9.9").build()));

        applyAndRelease(nodes);

        assertThat(reached)
                .filteredOn(node -> node.publicIp().isPresent())
                .hasSize(2)
                .allSatisfy(node -> {
                    assertThat(node.name()).isEqualTo("gateway");
                    assertThat(node.publicIp()).contains("127.9.9.9");
                });
    }

    @Test
    void anAddressThatChangedSinceApplyIsUsedByTheRelease() {
        List<String> nodes = sim.addInstances(10);
        Share share =
                oci.apply(oci.plan(cloud.share(oci, nodes).mountAt("/mnt/data").build()));
        nodes.forEach(node -> sim.setPrivateIp(node, "127.8.8." + nodes.indexOf(node)));
        reached.clear();

        share.close();

        assertThat(reached)
                .hasSize(10)
                .allMatch(node -> node.privateIp().equals("127.8.8." + nodes.indexOf(node.id())));
    }

    @Test
    void nodesAreMountedWhileOthersStillWaitForTheirClones() {
        applyAndRelease(sim.addInstances(200));

        assertThat(attachesBeforeEachCommand.get(0)).isLessThan(200);
    }

    @Test
    void aReleaseThatUnmountedTheEarlyNodesAndCouldNotDetachThemIsNoticed() {
        FakeNodes fake = new FakeNodes(cloud);
        OciStorage first = cloud.client().nodeShells(fake::shell).build();
        OciStorage second = cloud.client().nodeShells(fake::shell).build();
        Multiattach wanted =
                cloud.share(first, sim.addInstances(100)).mountAt("/mnt/data").build();
        sim.inject(Fault.conflict().on("DetachVolume").times(200));

        cloud.together(
                () -> assertThatThrownBy(() -> first.apply(first.plan(wanted))).hasMessageContaining("second writer"),
                () -> {
                    while (fake.mounted.isEmpty()) {
                        cloud.pause(Duration.ofMillis(10));
                    }
                    second.release(wanted);
                });

        assertThat(fake.detachedWhileMounted).isEmpty();
    }
}
