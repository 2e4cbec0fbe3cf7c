package dev.fanfleet.testkit.contract;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.fanfleet.testkit.Fault;
import dev.fanfleet.testkit.OciSimulator;
import dev.fanfleet.testkit.OciSimulatorExtension;
import dev.fanfleet.testkit.Transition;
import java.util.Properties;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** The acceptance check runs only where it is told to, and removes what it made however a test ends. */
@ExtendWith(OciSimulatorExtension.class)
class AcceptanceSafetyTest {
    @Test
    void itHasNoDefaultAccount() {
        assertThatThrownBy(() -> Target.read(new Properties()))
                .hasMessageContainingAll(
                        "fanfleet.acceptance.config",
                        "fanfleet.acceptance.compartment",
                        "fanfleet.acceptance.instances");
    }

    @Test
    void itCleansUpThroughFaultsAndSparesWhatItDidNotMake(OciSimulator simulator) {
        Target target = SimulatorContractTest.targetOn(simulator);
        String foreign = simulator.addVolume();
        String foreignReader = simulator.addReader(foreign, target.instanceIds().get(0));
        try (Clients sdk = target.connect();
                Scratch scratch = new Scratch(target, sdk)) {
            String source = scratch.availableVolume();
            scratch.attach(scratch.attaching(source, scratch.nodes.get(1), true, null));
            simulator
                    .inject(Fault.stuck(Transition.HYDRATE))
                    .inject(Fault.lostReply().on("CreateVolume"));
            assertThatThrownBy(() -> scratch.create(scratch.cloneOf(source))).hasMessageContaining("(-1,");
            assertThat(simulator.leftovers()).hasSize(3);
            simulator.inject(Fault.throttled().times(2)).inject(Fault.conflict().on("DetachVolume"));
        }

        assertThat(simulator.leftovers()).isEmpty();
        assertThat(simulator.attachment(foreignReader).state()).isEqualTo("ATTACHED");
    }

    @Test
    void itNamesWhatItCouldNotRemove(OciSimulator simulator) {
        Target target = SimulatorContractTest.targetOn(simulator);
        try (Clients sdk = target.connect()) {
            Scratch scratch = new Scratch(target, sdk);
            String volume = scratch.availableVolume();
            simulator.inject(Fault.forbidden().on("DeleteVolume").always());

            assertThatThrownBy(scratch::close).hasMessageContainingAll("by hand", volume);
        }
    }
}
