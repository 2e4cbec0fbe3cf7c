package dev.fanfleet.accelerators;

import static dev.fanfleet.accelerators.DeviceSelector.gaudi;
import static dev.fanfleet.accelerators.Synthetic.all;
import static dev.fanfleet.accelerators.Synthetic.gaudis;
import static dev.fanfleet.accelerators.Synthetic.masked;
import static dev.fanfleet.accelerators.Synthetic.modules;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class GaudiSelectionTest {
    private static final String MODULES = "HABANA_VISIBLE_MODULES";
    private static final String DEVICES = "HABANA_VISIBLE_DEVICES";

    private final Inventory node = Synthetic.gaudiNode();

    @Test
    void plansInModulesAndGivesDockerIndices() {
        Selection four = gaudi().count(4).build().select(node);

        assertThat(four.dockerArguments())
                .containsExactly("--runtime=habana", "--env", DEVICES + "=6,5,4,7", "--env", MODULES + "=0,1,2,3");
        assertThat(four.warnings()).isEmpty();
    }

    @Test
    void everyRankGetsTheWholeListAndItsOwnModule() {
        Selection pair = gaudi().addModules(2, 3).build().select(node);

        assertThat(pair.split(2))
                .extracting(Selection::environment)
                .containsExactly(
                        Map.of(DEVICES, "4,7", MODULES, "2,3", "HLS_MODULE_ID", "2"),
                        Map.of(DEVICES, "4,7", MODULES, "2,3", "HLS_MODULE_ID", "3"));
        assertThat(pair.split(2).get(1).split(1)).containsExactly(pair.split(2).get(1));
        assertThatThrownBy(() -> pair.splitSharing(4)).hasMessageContaining("runs one process");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {"0,1,2,3,6,7|2|[6, 7]", "0,1,2,3,5,6,7|1|[5]", "1,2,3,4,5,6,7|4|[4, 5, 6, 7]", "1,2,4,5|2|[4, 5]"})
    void keepsTheLargerGroupsWhole(String free, int count, String chosen) {
        assertThat(modules(gaudi().count(count).build().select(masked(node, MODULES, free))))
                .hasToString(chosen);
    }

    @Test
    void anExplicitChoiceOutsideTheGroupsWarns() {
        assertThat(gaudi().addModules(1, 2).build().select(node).warnings())
                .singleElement()
                .asString()
                .contains("[1, 2]", "recommended");
        assertThat(gaudi().addModules(5).build().select(node).warnings()).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(ints = {3, 5, 6, 7})
    void otherPartsOfANodeAreRefused(int count) {
        int[] named = IntStream.range(0, count).toArray();

        assertThatThrownBy(() -> gaudi().count(count).build().select(node))
                .hasMessageContaining("1, 2 or 4 cards, not " + count + " of 8");
        assertThatThrownBy(() -> gaudi().addModules(named).build().select(node))
                .hasMessageContaining("1, 2 or 4 cards");
    }

    @Test
    void aContainerUsesWhatTheToolShowsThere() {
        Inventory container = masked(gaudis(4, 6, 5, 7), DEVICES, "1,0,7,2");

        assertThat(all(container).environment()).containsEntry(MODULES, "4,5,6,7");
        assertThat(gaudi().count(4).build().select(gaudis(1, 4, 5, 2)).warnings())
                .hasSize(1);
    }

    @Test
    void aSchedulersGrantBinds() {
        assertThat(modules(all(masked(node, DEVICES, "2,3")))).containsExactly(6, 7);
        assertThat(modules(all(masked(masked(node, MODULES, "0,1"), "HLS_MODULE_ID", "1"))))
                .containsExactly(1);
    }

    @Test
    void anIndexNeverStandsInForAMissingModule() {
        Selection one =
                gaudi().count(1).build().select(Inventory.parse(Vendor.GAUDI, "index, module_id\n0, N/A\n1, N/A"));

        assertThat(one.dockerArguments()).containsExactly("--runtime=habana", "--env", DEVICES + "=0");
        assertThatThrownBy(one::environment).hasMessageContaining("module ids");
    }

    @Test
    void aModuleIdThatTwoCardsHaveConfinesNothing() {
        Inventory host = Inventory.parse(Vendor.GAUDI, "index, module_id, uuid\n0, 0, card-a\n1, 0, card-b");
        Selection second = gaudi().addIndices(1).build().select(host);

        assertThat(second.dockerArguments()).containsExactly("--runtime=habana", "--env", DEVICES + "=1");
        assertThatThrownBy(second::environment).hasMessageContaining("unknown or repeated");
    }

    @Test
    void theMemoryThatEveryCardHoldsDoesNotCountAsWork() {
        assertThat(modules(gaudi().idle(true).build().select(Inventory.parse(Vendor.GAUDI, Synthetic.GAUDI_QUERY))))
                .containsExactly(2);
    }
}
