package dev.fanfleet.oci.storage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.fanfleet.core.Command;
import dev.fanfleet.core.CommandResult;
import dev.fanfleet.core.HostUnreachableException;
import dev.fanfleet.testkit.OciSimulator;
import dev.fanfleet.testkit.SimulatedAttachment;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;

class MountedShareTest {
    private final VirtualCloud cloud = new VirtualCloud(2);
    private final OciSimulator sim = cloud.sim;
    private final List<String> nodes = sim.addInstances(4);
    private final Set<String> mounted = new HashSet<>();
    private final Set<String> busy = new HashSet<>();
    private final Set<String> unreachable = new HashSet<>();
    private final Set<String> droppingOnce = new HashSet<>();
    private final List<Command> verifications = new ArrayList<>();
    private final OciStorage oci = cloud.client()
            .nodeShells(node -> command -> answer(node.id(), command))
            .build();
    private final Multiattach wanted = cloud.share(oci, nodes)
            .mountAt("/mnt/data")
            .readersPerVolume(2)
            .expireAfter(Duration.ofHours(1))
            .build();

    private CommandResult answer(String node, Command command) {
        String script = command.arguments().get(2);
        if (unreachable.contains(node)) {
            throw new HostUnreachableException(node, "timed out");
        } else if (script.equals("fanfleet-mount")) {
            mounted.add(node);
            if (droppingOnce.remove(node)) {
                throw new HostUnreachableException(node, "connection reset");
            }
        } else if (script.equals("fanfleet-verify")) {
            verifications.add(command);
            return node.equals(nodes.get(1)) ? CommandResult.of(1, "", "shard-7 differs") : CommandResult.of(0, "", "");
        } else if (busy.contains(node)) {
            return CommandResult.of(75, "", "python has files open");
        } else if (script.equals("fanfleet-unmount")) {
            mounted.remove(node);
        }
        return CommandResult.of(0, "", "");
    }

    @Test
    void applyingAgainRemountsAfterAReboot() {
        assertThat(oci.apply(oci.plan(wanted)).mount().hosts()).hasSize(4);
        assertThat(sim.attachments()).extracting(SimulatedAttachment::name).containsOnly("fanfleet:1:run:mounted:3600");
        mounted.clear();
        sim.clearRequests();
        oci.apply(oci.plan(wanted));
        assertThat(mounted).hasSize(4);
        assertThat(cloud.changes()).isEmpty();
    }

    @Test
    void busyAndUnreachableNodesStayWhileTheRestFinish() {
        Share share = oci.apply(oci.plan(wanted));
        busy.add(nodes.get(0));
        unreachable.addAll(nodes.subList(1, 3));
        sim.terminateInstance(nodes.get(2));
        assertThatThrownBy(share::close).hasMessageContainingAll("python has files open", "UnreachableNodes.DETACH");
        assertThat(cloud.attachedNodes()).containsExactlyInAnyOrder(nodes.get(0), nodes.get(1));
        busy.clear();
        oci.release(wanted, UnreachableNodes.DETACH);
        assertThat(sim.leftovers()).isEmpty();
    }

    @Test
    void aFailedMountUndoesTheOthers() {
        unreachable.add(nodes.get(3));
        assertThatThrownBy(() -> oci.apply(oci.plan(wanted))).hasMessageContainingAll(nodes.get(3), "timed out");
        assertThat(mounted).isEmpty();
        assertThat(sim.leftovers()).isEmpty();
    }

    @Test
    void aMountWhoseConnectionDroppedIsUnmountedBeforeItIsUndone() {
        droppingOnce.add(nodes.get(0));
        assertThatThrownBy(() -> oci.apply(oci.plan(wanted))).hasMessageContaining("connection reset");
        assertThat(mounted).isEmpty();
        assertThat(sim.leftovers()).isEmpty();
    }

    @Test
    void aShareThatWasOnlyAttachedIsNotMountedLater() {
        MultiattachPlan earlier = oci.plan(wanted);
        oci.apply(oci.plan(cloud.share(oci, nodes).build()));
        assertThatThrownBy(() -> oci.apply(earlier))
                .isInstanceOf(ObstaclesException.class)
                .hasMessageContainingAll("attached without mountAt", "Release the share");
        assertThatThrownBy(() -> oci.plan(wanted.toBuilder().mountByHand(true).build()))
                .isInstanceOf(ObstaclesException.class);
        assertThat(mounted).isEmpty();
    }

    @Test
    void anAttachmentThatALaggingListingHidIsNotMountedLaterEither() {
        sim.listLag(Duration.ofSeconds(20));
        OciStorage patient = cloud.client()
                .settleTime(Duration.ofSeconds(20))
                .nodeShells(node -> command -> answer(node.id(), command))
                .build();
        OciStorage hasty = cloud.client().settleTime(Duration.ZERO).build();
        hasty.apply(hasty.plan(cloud.share(hasty, nodes).build()));
        assertThatThrownBy(() -> patient.apply(patient.plan(wanted)))
                .isInstanceOf(ApplyFailedException.class)
                .hasMessageContaining("attached without mountAt");
        assertThat(mounted).isEmpty();
    }

    @Test
    void mountingCanBePutOffAndThenAProcessWithoutShellsDetachesNothing() {
        oci.apply(oci.plan(wanted.toBuilder().mountByHand(true).build()));
        oci.apply(oci.plan(wanted));
        assertThat(mounted).hasSize(4);
        assertThatThrownBy(() -> cloud.client().build().release(wanted))
                .isInstanceOf(IncompleteReleaseException.class)
                .hasMessageContaining("no nodeShells");
        assertThat(cloud.attachedNodes()).hasSize(4);
    }

    @Test
    void verifyingRunsOnTheNamedNodeAndReportsWhatDiffers() {
        Share share = oci.apply(oci.plan(wanted));
        share.verify(nodes.get(0), Duration.ofMinutes(7));
        assertThat(verifications).extracting(Command::timeLimit).containsExactly(Duration.ofMinutes(7));
        assertThatThrownBy(() -> share.verify(nodes.get(1)))
                .hasMessageContainingAll(nodes.get(1), "/mnt/data", "shard-7 differs");
        assertThatThrownBy(() -> share.verify(sim.addInstances(1).get(0)))
                .hasMessageContaining("must be a node of the share");
        assertThatThrownBy(() -> oci.shares(List.of(sim.compartmentId())).get(0).verify(nodes.get(0)))
                .hasMessageContaining("knows no mount path");
    }

    @Test
    void scriptsServeNodesOutOfReach() {
        Share share = oci.apply(oci.plan(
                wanted.toBuilder().mountByHand(true).iscsiOnVms(true).chap(true).build()));
        SimulatedAttachment held = sim.attachments().get(0);
        assertThat(mounted).isEmpty();
        assertThat(share.mountScript(held.instanceId()))
                .contains("/mnt/data", held.chapSecret().orElseThrow());
        assertThat(share.unmountScript(held.instanceId())).contains(held.iqn().orElseThrow());
    }

    @Test
    void aSweepRemovesOnlyWhatIsExpiredAndUnused() {
        List<String> compartments = List.of(sim.compartmentId());
        oci.apply(oci.plan(wanted));
        assertThat(oci.planSweep(compartments).removable()).isEmpty();
        cloud.sleep(Duration.ofHours(2));
        SweepPlan plan = oci.planSweep(compartments);
        assertThat(plan.toHtml()).contains("REMOVE run of &lt;b&gt;net");
        busy.add(nodes.get(1));
        assertThat(oci.sweep(plan)).isEmpty();
        assertThat(mounted).hasSize(4);
        busy.clear();
        assertThat(oci.sweep(plan)).hasSize(1);
        assertThat(sim.leftovers()).isEmpty();
    }
}
