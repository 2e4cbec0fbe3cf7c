package dev.fanfleet.testkit;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(OciSimulatorExtension.class)
class OciSimulatorExtensionTest {
    private static final List<OciSimulator> GIVEN = new ArrayList<>();

    @BeforeEach
    void addAVolume(OciSimulator simulator) {
        simulator.addVolume();
        GIVEN.add(simulator);
    }

    @RepeatedTest(2)
    void eachTestHasAFreshSimulatorThatItsSetUpShares(OciSimulator simulator) {
        assertThat(simulator.volumes()).hasSize(1);
    }

    @AfterAll
    static void allWereClosed() {
        assertThat(GIVEN)
                .isNotEmpty()
                .allSatisfy(simulator -> assertThat(simulator.configFile()).doesNotExist());
    }
}
