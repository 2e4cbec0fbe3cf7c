package dev.fanfleet.testkit.contract;

import dev.fanfleet.testkit.Quirk;
import java.time.Duration;
import java.util.EnumSet;

/** The contract holds whichever way the service answers what its documentation leaves open. */
class QuirkySimulatorContractTest extends SimulatorContractTest {
    @Override
    Target target() {
        // The contract expects a deleted resource to stay visible, as the real service documents.
        EnumSet.complementOf(EnumSet.of(Quirk.DEAD_RECORDS_VANISH)).forEach(quirk -> simulator.quirk(quirk, true));
        simulator.listLag(Duration.ofMillis(30)).pageLimit(2);
        return super.target();
    }
}
