package dev.fanfleet.oci.storage;

import static org.assertj.core.api.Assertions.assertThat;

import dev.fanfleet.core.Event;
import dev.fanfleet.testkit.Fault;
import dev.fanfleet.testkit.InstanceSpec;
import dev.fanfleet.testkit.SimulatedAttachment;
import dev.fanfleet.testkit.Transition;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The Oracle Cloud Agent logs out a while after the detach, and until then its old device keeps the device path. */
class AgentLogoutTest {
    private final VirtualCloud cloud = new VirtualCloud(1);
    private final OciStorage oci = cloud.client().build();
    private final List<String> nodes =
            cloud.sim.addInstances(2, InstanceSpec.builder().shape("BM.GPU4.8").build());
    private final Share share =
            oci.apply(oci.plan(cloud.share(oci, nodes).agentLogin(true).build()));
    private final List<SimulatedAttachment> attachments = cloud.sim.attachments();
    private final Instant start = cloud.now();

    @Test
    void aReleaseWaitsForIt() {
        cloud.sim.latency(Transition.AGENT_LOGOUT, Duration.ofSeconds(40));
        share.release(UnreachableNodes.DETACH);

        assertThat(attachments)
                .extracting(held -> cloud.sim.attachment(held.id()).loginState().orElseThrow())
                .containsExactly("LOGOUT_SUCCEEDED", "LOGOUT_SUCCEEDED");
        assertThat(Duration.between(start, cloud.now())).isLessThan(Duration.ofSeconds(60));
        assertThat(warnings()).isEmpty();
    }

    @Test
    void anAgentThatNeverLogsOutIsAWarningAfterNinetySeconds() {
        cloud.sim.inject(Fault.stuck(Transition.AGENT_LOGOUT).about(nodes.get(1)));
        share.release(UnreachableNodes.DETACH);

        assertThat(cloud.sim.leftovers()).isEmpty();
        assertThat(Duration.between(start, cloud.now())).isBetween(Duration.ofSeconds(90), Duration.ofSeconds(110));
        assertThat(warnings()).singleElement().asString().contains(nodes.get(1), "has not logged out");
    }

    @Test
    void theAgentOfAStoppedNodeIsNotWaitedFor() {
        cloud.sim.inject(Fault.stuck(Transition.AGENT_LOGOUT).always());
        nodes.forEach(cloud.sim::stopInstance);
        share.release(UnreachableNodes.DETACH);

        assertThat(Duration.between(start, cloud.now())).isLessThan(Duration.ofSeconds(20));
    }

    private List<String> warnings() {
        return cloud.events.stream()
                .filter(event -> event.kind() == Event.Kind.WARNING)
                .map(Event::message)
                .toList();
    }
}
