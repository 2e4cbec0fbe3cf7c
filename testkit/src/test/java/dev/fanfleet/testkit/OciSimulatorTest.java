package dev.fanfleet.testkit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import dev.fanfleet.core.InvalidValueException;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class OciSimulatorTest extends Fixture {
    @Test
    void callbacksFollowEachResourceThroughItsLife() {
        List<String> seen = new ArrayList<>();
        simulator
                .onInstanceLaunched(instance -> seen.add("launched " + instance.name()))
                .onVolumeCreated(created -> seen.add("cloned "
                        + simulator.volume(created.sourceId().orElseThrow()).name()))
                .onAttached(attachment -> seen.add(attachment.state()))
                .onAgentLogin(attachment -> seen.add(attachment.loginState().orElseThrow()))
                .onInstanceTerminated(instance -> seen.add("terminated " + instance.name()))
                .onDetached(attachment -> seen.add(attachment.state()))
                .onVolumeDeleted(deleted -> seen.add("deleted " + deleted.name()));

        String instance = anotherNode();
        String clone = cloneOf(volume, "displayName", "copy").id();
        attach(clone, instance, "isAgentAutoIscsiLoginEnabled", true);
        delete("instances/" + instance);
        delete("volumes/" + clone);
        simulator.close();

        assertThat(seen)
                .containsExactly(
                        "launched node-2",
                        "cloned dataset",
                        "ATTACHED",
                        "LOGIN_SUCCEEDED",
                        "terminated node-2",
                        "DETACHED",
                        "deleted copy");
    }

    @Test
    void aCallbackCanGiveAnInstanceItsAddress() {
        simulator.onInstanceLaunched(instance -> simulator.setPrivateIp(instance.id(), "127.9.9.9"));

        String vnic = list("vnicAttachments?instanceId=" + anotherNode())
                .each("vnicId")
                .get(0);

        assertThat(get("vnics/" + vnic).field("privateIp")).isEqualTo("127.9.9.9");
    }

    @Test
    void everyInstanceHasItsOwnLoopbackAddress() {
        simulator.addInstances(600);

        assertThat(simulator.instances())
                .extracting(SimulatedInstance::privateIp)
                .doesNotHaveDuplicates()
                .allMatch(address -> address.startsWith("127."));
    }

    @Test
    void aFailedCallbackFailsTheCloseOnce() {
        RuntimeException failure = new IllegalArgumentException("no loop device");
        simulator.onVolumeCreated(created -> {
            throw failure;
        });

        assertThat(create().outcome()).isEqualTo("200");
        assertThatThrownBy(simulator::close).hasCause(failure);
        assertThatCode(simulator::close).doesNotThrowAnyException();
    }

    @Test
    void leftoversAreWhatRequestsMadeAndTheLogIsWhatTheyAsked() {
        simulator.addReader(volume, node);
        String clone = cloneOf(volume).id();
        String attachment = attach(clone, node).id();
        get("volumes/" + clone);

        assertThat(simulator.leftovers()).containsExactly(clone, attachment);
        assertThat(simulator.requests())
                .extracting(SimulatedRequest::operation, SimulatedRequest::changing)
                .containsExactly(tuple("CreateVolume", true), tuple("AttachVolume", true), tuple("GetVolume", false));
        simulator.detach(attachment);
        simulator.clearRequests();
        assertThat(simulator.leftovers()).containsExactly(clone);
        assertThat(simulator.requests()).isEmpty();
    }

    @Test
    void aSceneThatTheServiceWouldNotAllowIsRefused() {
        simulator.addWriter(volume, node);

        assertThatThrownBy(() -> simulator.addReader(volume, anotherNode()))
                .isInstanceOf(InvalidValueException.class)
                .hasMessageContaining("shareable");
        assertThatThrownBy(() -> simulator.volume(node))
                .isInstanceOf(InvalidValueException.class)
                .hasMessageContaining(node);
        assertThatThrownBy(() -> simulator.requests("Attach")).isInstanceOf(InvalidValueException.class);
    }
}
