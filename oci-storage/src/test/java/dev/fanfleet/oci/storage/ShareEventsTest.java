package dev.fanfleet.oci.storage;

import static org.assertj.core.api.Assertions.assertThat;

import dev.fanfleet.core.CommandResult;
import dev.fanfleet.core.Event;
import dev.fanfleet.testkit.Fault;
import java.util.List;
import org.junit.jupiter.api.Test;

class ShareEventsTest {
    private final VirtualCloud cloud = new VirtualCloud(6);

    private List<String> steps(Event.Kind kind) {
        return cloud.events.stream()
                .filter(event -> event.kind() == kind)
                .map(Event::step)
                .toList();
    }

    @Test
    void everyStepThatStartsFinishesThoughNodesAreLeftOut() {
        List<String> nodes = cloud.sim.addInstances(10);
        cloud.sim.inject(
                Fault.forbidden().on("AttachVolume").about(nodes.get(0)).always());
        OciStorage oci = cloud.client()
                .nodeShells(node -> command -> CommandResult.of(node.id().equals(nodes.get(1)) ? 1 : 0, "", ""))
                .build();

        oci.apply(oci.plan(
                cloud.share(oci, nodes).mountAt("/mnt/data").maxFailedNodes(2).build()));

        assertThat(steps(Event.Kind.STARTED)).containsExactly("clone", "attach", "mount", "detach");
        assertThat(steps(Event.Kind.FINISHED)).containsExactly("clone", "attach", "mount", "detach", "apply");
        assertThat(cloud.events)
                .filteredOn(event -> event.kind() == Event.Kind.FINISHED)
                .extracting(Event::message)
                .contains("9 of 10 nodes attached", "8 of 9 nodes mounted");
    }

    @Test
    void everyEventNamesItsOperationAndItsShareOrDataset() {
        cloud.load(cloud.volume("images", 50, 1));
        OciStorage oci = cloud.client().build();
        oci.apply(oci.plan(cloud.share(oci, cloud.sim.addInstances(10)).build()))
                .close();

        assertThat(cloud.events.stream()
                        .map(event -> event.operation().orElse("?") + " "
                                + event.share().or(event::dataset).orElse("?"))
                        .distinct())
                .containsExactly("load images", "apply run", "release run");
    }
}
