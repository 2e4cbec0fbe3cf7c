package dev.fanfleet.testkit.contract;

import static org.assertj.core.api.Assertions.assertThat;

import dev.fanfleet.testkit.InstanceSpec;
import dev.fanfleet.testkit.OciSimulator;
import dev.fanfleet.testkit.Transition;
import java.time.Duration;
import java.util.Map;
import java.util.Properties;
import org.junit.jupiter.api.AfterAll;

/** The contract against the simulator, set up through the same properties as a tenancy is. */
class SimulatorContractTest extends ServiceContract {
    final OciSimulator simulator = OciSimulator.start();

    static Target targetOn(OciSimulator simulator) {
        String vm = simulator.addInstance(
                InstanceSpec.builder().encryptionInTransit(true).build());
        String bareMetal = simulator.addInstance(InstanceSpec.builder()
                .shape("BM.GPU.H100.8")
                .compartment(simulator.addCompartment())
                .build());
        Properties properties = new Properties();
        Map.of(
                        "config",
                        simulator.configFile().toString(),
                        "endpoint",
                        simulator.endpoint().toString(),
                        "compartment",
                        simulator.compartmentId(),
                        "instances",
                        vm + "," + bareMetal,
                        "pollInterval",
                        "PT0.01S",
                        "waitLimit",
                        "PT20S")
                .forEach((name, value) -> properties.setProperty(Target.PREFIX + name, value));
        return Target.read(properties);
    }

    @Override
    Target target() {
        for (Transition transition : Transition.values()) {
            simulator.latency(transition, Duration.ofMillis(transition == Transition.HYDRATE ? 200 : 20));
        }
        return targetOn(simulator);
    }

    @AfterAll
    void nothingIsLeft() {
        try (simulator) {
            assertThat(simulator.leftovers()).isEmpty();
        }
    }
}
