package dev.fanfleet.accelerators;

import static dev.fanfleet.accelerators.DeviceSelector.nvidia;
import static dev.fanfleet.accelerators.Synthetic.all;
import static dev.fanfleet.accelerators.Synthetic.gpu;
import static dev.fanfleet.accelerators.Synthetic.gpus;
import static dev.fanfleet.accelerators.Synthetic.host;
import static dev.fanfleet.accelerators.Synthetic.ids;
import static dev.fanfleet.accelerators.Synthetic.indices;
import static dev.fanfleet.accelerators.Synthetic.masked;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.entry;

import dev.fanfleet.core.InvalidValueException;
import dev.fanfleet.core.Size;
import dev.fanfleet.core.internal.text.ShellWords;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class NvidiaSelectionTest {
    private static final String MASK = "CUDA_VISIBLE_DEVICES";

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "2,1|[2, 1]",
                "0,2,-1,1|[0, 2]",
                "0, 1|[0, 1]",
                "1gpu2|[1]",
                "3,9,0|[3]",
                "GPU-2|[2]",
                "GPU-2f,0|[2]",
                "GPU-1f,GPU-,GPU-2f|[1]",
                "1,|[1]"
            })
    void readsTheMaskAsCudaDoes(String mask, String visible) {
        assertThat(indices(all(masked(gpus(4), MASK, mask)))).hasToString(visible);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "-1", "0,1,2,1", "NoDevFiles", "GPU-"})
    void someMasksLeaveNothing(String mask) {
        assertThatThrownBy(() -> all(masked(gpus(4), MASK, mask)))
                .isInstanceOf(SelectionException.class)
                .hasMessageContaining(MASK + "=\"" + mask + "\"");
    }

    @Test
    void aChildStaysInsideItsParentsMask() {
        Inventory host = masked(gpus(4), MASK, "2");

        assertThat(nvidia().count(1).build().select(host).environment()).containsExactly(entry(MASK, "GPU-2f"));
        assertThatThrownBy(() -> nvidia().count(2).build().select(host)).hasMessageContaining("only 1 fits");
        assertThatThrownBy(() -> nvidia().addIndices(0).build().select(host))
                .hasMessageContaining("outside the inherited");
    }

    @Test
    void indicesOnAMixedHostCountOnlyWithThePciOrder() {
        Inventory mixed = masked(host(gpu(0), gpu(1).model("NVIDIA L40S")), MASK, "1");

        assertThatThrownBy(() -> all(mixed)).hasMessageContaining("fastest first");
        assertThat(all(masked(mixed, "CUDA_DEVICE_ORDER", "PCI_BUS_ID"))
                        .byIndex()
                        .environment())
                .containsExactly(entry(MASK, "1"), entry("CUDA_DEVICE_ORDER", "PCI_BUS_ID"));
    }

    @Test
    void aRefusalExplainsEveryDevice() {
        Inventory host = host(
                gpu(0),
                gpu(1).usedMemory(Size.gibibytes(30)).freeMemory(Size.gibibytes(9)),
                gpu(2).utilization(100),
                gpu(3).model("Tesla T4")
                        .totalMemory(Size.gibibytes(15))
                        .freeMemory(Size.gibibytes(15))
                        .computeCapability(ComputeCapability.of(7, 5)),
                gpu(4).computeMode("Prohibited"));
        DeviceSelector selector = nvidia().count(2)
                .minMemory(Size.gibibytes(40))
                .minFreeMemory(Size.gibibytes(10))
                .minComputeCapability(ComputeCapability.of(8, 0))
                .idle(true)
                .build();

        assertThatThrownBy(() -> selector.select(host)).hasMessage("""
                Cannot select 2 NVIDIA devices (at least 40 GiB, at least 10 GiB free, compute capability 8.0 or more, idle): only 1 fits.
                  GPU 0 (NVIDIA A100-SXM4-40GB): fits
                  GPU 1 (NVIDIA A100-SXM4-40GB): free memory is 9 GiB, below 10 GiB; not idle, 30 GiB in use
                  GPU 2 (NVIDIA A100-SXM4-40GB): not idle, 100% busy
                  GPU 3 (Tesla T4): memory is 15 GiB, below 40 GiB; compute capability is 7.5, below 8.0
                  GPU 4 (NVIDIA A100-SXM4-40GB): compute mode is Prohibited""");
    }

    @Test
    void aModelIsMatchedByWholeWords() {
        Inventory host = host(gpu(0), gpu(1).model("NVIDIA A10"));

        assertThat(indices(nvidia().model("a10").build().select(host))).containsExactly(1);
        assertThat(indices(nvidia().model("a100_sxm4").build().select(host))).containsExactly(0);
    }

    @Test
    void namedDevicesKeepTheirOrderAndMustAllExist() {
        assertThat(indices(nvidia().addIndices(3, 1).build().select(gpus(4)))).containsExactly(3, 1);
        assertThat(indices(nvidia().addUuids("GPU-2f", "GPU-0f").build().select(gpus(4))))
                .containsExactly(2, 0);
        assertThatThrownBy(() -> nvidia().addIndices(1, 7).build().select(gpus(4)))
                .hasMessageContaining("index 7: no such device");
    }

    @Test
    void slicesAreTakenOnlyWhenAskedForOrWhenNothingElseWasGranted() {
        Inventory host = Synthetic.migHost();

        assertThat(ids(all(host).devices())).containsExactly("GPU-aaaa");
        assertThat(ids(nvidia().migProfile("1g.5gb").build().select(host).devices()))
                .containsExactly("MIG-b111");
        assertThat(ids(all(masked(host, MASK, "MIG-b000")).devices())).containsExactly("MIG-b000");
        assertThat(all(masked(host, MASK, "MIG-b000,MIG-b111")).warnings())
                .singleElement()
                .asString()
                .contains("only one MIG slice");
        assertThatThrownBy(() -> nvidia().addIndices(1).build().select(host)).hasMessageContaining("in MIG mode");
    }

    @Test
    void theBestGroupGoesByNvLinkThenPcieThenNuma() {
        DeviceSelector pair = nvidia().count(2).bestConnected(true).build();

        assertThat(indices(pair.select(Synthetic.linked(4, (a, b) -> a == 1 && b == 3 ? Link.nvLink(1) : Link.PIX))))
                .containsExactly(1, 3);
        assertThat(indices(pair.select(Synthetic.linked(4, (a, b) -> a == 2 ? Link.PXB : Link.PHB))))
                .containsExactly(2, 3);
        Selection byNuma = pair.select(host(gpu(0).numaNode(0), gpu(1).numaNode(1), gpu(2).numaNode(1)));
        assertThat(indices(byNuma)).containsExactly(1, 2);
        assertThat(byNuma.warnings()).singleElement().asString().contains("links between the GPUs are unknown");
    }

    @Test
    void aLinkThatIsRequiredIsNeverTradedForAWorseOne() {
        Inventory host = Synthetic.linked(4, (a, b) -> a == 1 && b == 3 ? Link.nvLink(2) : Link.PIX);
        DeviceSelector pair = nvidia().count(2).minLink(Link.nvLink(1)).build();

        assertThat(indices(pair.select(host))).containsExactly(1, 3);
        assertThatThrownBy(() -> pair.select(masked(host, MASK, "0,1")))
                .isInstanceOf(SelectionException.class)
                .hasMessageContainingAll("linked by NV1 or better", "between GPU 0 and GPU 1 is PIX");
        assertThatThrownBy(() -> pair.select(gpus(4))).hasMessageContaining("is unknown");
        assertThatThrownBy(() -> DeviceSelector.gaudi().minLink(Link.PIX).build())
                .hasMessageContaining("minLink");
    }

    @Test
    void aTopologyWithGapsIsWarnedOf() {
        List<Accelerator> three = gpus(3).devices();
        Inventory.Builder host = gpus(3).toBuilder().putLink(three.get(0), three.get(1), Link.SYS);

        assertThat(nvidia().count(2)
                        .bestConnected(true)
                        .build()
                        .select(host.build())
                        .warnings())
                .hasSize(1);
        assertThatThrownBy(host.putLink(three.get(0), gpu(7).build(), Link.PIX)::build)
                .hasMessageContainingAll("end of a link", "GPU-7f");
    }

    @Test
    void aTieLeavesTheBestGroupForTheNextCaller() {
        Inventory fourAndTwo = Synthetic.linked(7, (a, b) -> a / 4 == b / 4 && b < 6 ? Link.nvLink(4) : Link.SYS);

        assertThat(indices(nvidia().count(2).bestConnected(true).build().select(fourAndTwo)))
                .containsExactly(4, 5);
        assertThat(indices(nvidia().count(1).bestConnected(true).build().select(fourAndTwo)))
                .containsExactly(6);
    }

    @Test
    void aLargeHostStillGetsAWholeIsland() {
        Inventory host = Synthetic.linked(32, (a, b) -> a % 4 == b % 4 ? Link.nvLink(18) : Link.SYS);

        assertThat(indices(nvidia().count(8).bestConnected(true).build().select(host)))
                .containsExactly(0, 4, 8, 12, 16, 20, 24, 28);
    }

    @Test
    void ranksShareOnlyOnRequest() {
        assertThat(all(gpus(4)).split(4).stream().map(Synthetic::indices).toList())
                .hasToString("[[0], [1], [2], [3]]");
        assertThat(all(gpus(4)).split(2).stream().map(Synthetic::indices).toList())
                .hasToString("[[0, 1], [2, 3]]");
        assertThat(all(gpus(2)).splitSharing(4).stream().map(Synthetic::indices).toList())
                .hasToString("[[0], [0], [1], [1]]");
        assertThatThrownBy(() -> all(gpus(2)).split(4)).hasMessageContaining("unless sharing is asked for");
        assertThatThrownBy(() -> all(gpus(4)).split(3)).hasMessageContaining("evenly");
        assertThatThrownBy(
                        () -> all(host(gpu(0).computeMode("Exclusive_Process"))).splitSharing(2))
                .hasMessageContaining("exclusive mode");
    }

    @Test
    void containersGetTheListWithItsQuotes() {
        assertThat(all(gpus(2)).byIndex().dockerArguments()).containsExactly("--gpus", "\"device=0,1\"");
        assertThat(ShellWords.join(all(gpus(2)).byIndex().dockerArguments())).isEqualTo("--gpus '\"device=0,1\"'");
        assertThat(all(gpus(2)).apptainerArguments()).containsExactly("--nv", "--env", MASK + "=GPU-0f,GPU-1f");
    }

    @Test
    void contradictionsAreRefusedByName() {
        Map.of(
                        "count must be positive",
                        nvidia().count(0),
                        "must not exceed the 1 named",
                        nvidia().count(2).addIndices(0),
                        "each once",
                        nvidia().addIndices(1, 1),
                        "only one of",
                        nvidia().addIndices(1).addUuids("GPU-0f"),
                        "modules",
                        nvidia().addModules(1),
                        "uuids",
                        nvidia().addUuids("GPU-0f,GPU-1f"),
                        "1g.10gb",
                        nvidia().migProfile("small"),
                        "for Gaudi",
                        DeviceSelector.gaudi().migProfile("1g.5gb"))
                .forEach((words, builder) -> assertThatThrownBy(builder::build)
                        .isInstanceOf(InvalidValueException.class)
                        .hasMessageContaining(words));
    }
}
