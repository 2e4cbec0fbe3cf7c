package dev.fanfleet.accelerators;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.entry;

import dev.fanfleet.core.Size;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ParsingTest {
    private static final String BANNER =
            "Last login: Mon Mar  2 10:00:01, from 10.0.0.4\n*** Welcome, friend ***\n0 updates, 0 of them urgent\nGPU 0: reserved for class\n";

    @Test
    void joinsTheQueryTheListAndTheTopology() {
        Inventory host = Synthetic.migHost();
        Accelerator whole = host.devices().get(0);
        Accelerator slice = host.devices().get(2);

        assertThat(Synthetic.ids(host.cards())).containsExactly("GPU-aaaa", "GPU-bbbb");
        assertThat(Synthetic.ids(host.devices())).containsExactly("GPU-aaaa", "MIG-b000", "MIG-b111");
        assertThat(whole.pciAddress()).contains("0000:0c:00.0");
        assertThat(whole.freeMemory()).contains(Size.mebibytes(40400));
        assertThat(whole.persistenceMode()).contains(true);
        assertThat(whole.cpuAffinity()).contains("0-15,32-47");
        assertThat(whole.nearestNics()).containsExactly("mlx5_4");
        assertThat(slice.parent()).contains(host.cards().get(1));
        assertThat(slice.numaNode()).hasValue(1);
        assertThat(slice.totalMemory()).isEmpty();
        assertThat(host.link(whole, slice)).contains(Link.nvLink(12));
    }

    @Test
    void readsGaudiTopologyOnlyForTheCardsThatAreShown() {
        Inventory host = Inventory.parse(Vendor.GAUDI, Synthetic.GAUDI_QUERY, Synthetic.GAUDI_TOPOLOGY);

        assertThat(host.devices())
                .extracting(card ->
                        card.moduleId().orElseThrow() + " " + card.cpuAffinity().orElseThrow())
                .containsExactly("3 8-15,24-31", "2 0-7,16-23");
    }

    @Test
    void lineEndsBlankLinesBannersAndOrderChangeNothing() {
        List<UnaryOperator<String>> changes = List.of(
                text -> text.replace("\n", "\r\n"),
                text -> text.replace("\n", "\n \n"),
                text -> BANNER + text + BANNER,
                text -> "\uFEFF" + text,
                text -> text.replace("\t", "    ").replace("\033", ""));
        for (UnaryOperator<String> change : changes) {
            assertThat(Inventory.parse(
                            Vendor.NVIDIA,
                            change.apply(Synthetic.TOPOLOGY),
                            change.apply(Synthetic.LIST),
                            change.apply(Synthetic.QUERY)))
                    .isEqualTo(Synthetic.migHost());
            assertThat(Inventory.parse(Vendor.GAUDI, change.apply(Synthetic.GAUDI_QUERY)))
                    .isEqualTo(Inventory.parse(Vendor.GAUDI, Synthetic.GAUDI_QUERY));
        }
        assertThat(Inventory.parse(Vendor.NVIDIA, reverseColumns(Synthetic.QUERY), Synthetic.LIST, Synthetic.TOPOLOGY))
                .isEqualTo(Synthetic.migHost());
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            0,2-17 | 1,18-33 | 0 1
            0,2-9  | 1,10-17 | 0 1
            0      | 1       | 0 1
            0-1    | 0-1     | -1 -1
            N/A    | N/A     | -1 -1
            """)
    void aGpusNumaNodeIsTheCpusOneThatLeadsItsList(String first, String second, String nodes) {
        Inventory host = Inventory.parse(Vendor.NVIDIA, """
                \tGPU0\tGPU1\tCPU Affinity\tNUMA Affinity\tGPU NUMA ID
                GPU0\t X \tNV18\t0-71\t%s\t\tN/A
                GPU1\tNV18\t X \t72-143\t%s\t\tN/A
                """.formatted(first, second));

        assertThat(host.cards())
                .extracting(card -> "" + card.numaNode().orElse(-1))
                .containsExactly(nodes.split(" ", -1));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                " 0: ",
                "[0] ",
                "[1,0]<stdout>:",
                "Fri Jan  2 03:04:05 2026[1,0]<stdout>:",
                "[default0]:",
                "gpu-1.example.org: ",
                "10.0.0.4: ",
                "opc@node1: ",
                "host 0: ",
                "0> ",
                "[pod/train-0/main] ",
                "svc-1  | ",
                "(Worker pid=1) ",
                "\033[36m(Worker pid=1, ip=10.0.0.4)\033[0m ",
                "[pod/train-0/main] [default0]:",
                "\u200b"
            })
    void aLaunchersLabelChangesNothing(String label) {
        UnaryOperator<String> labelled = text -> text.replaceAll("(?m)^", label);

        assertThat(Inventory.parse(
                        Vendor.NVIDIA,
                        "srun: job 41 has been allocated resources\n" + labelled.apply(Synthetic.QUERY),
                        Synthetic.LIST,
                        labelled.apply(Synthetic.TOPOLOGY)))
                .isEqualTo(Synthetic.migHost());
        assertThat(Inventory.parse(Vendor.NVIDIA, labelled.apply(Synthetic.LIST)))
                .isEqualTo(Inventory.parse(Vendor.NVIDIA, Synthetic.LIST));
        assertThat(Inventory.parse(Vendor.GAUDI, labelled.apply(Synthetic.GAUDI_QUERY + Synthetic.GAUDI_TOPOLOGY)))
                .isEqualTo(Inventory.parse(Vendor.GAUDI, Synthetic.GAUDI_QUERY, Synthetic.GAUDI_TOPOLOGY));
    }

    @ParameterizedTest
    @ValueSource(strings = {"node1 => ", "2026-01-02T03:04:05.123456789Z ", "{a}:"})
    void aPrefixThatIsNotKnownIsNamed(String prefix) {
        for (String output : List.of(Synthetic.QUERY, Synthetic.LIST)) {
            assertThatThrownBy(() -> Inventory.parse(Vendor.NVIDIA, output.replaceAll("(?m)^", prefix)))
                    .isInstanceOf(DiscoveryException.class)
                    .hasMessageContaining("Remove the prefix \"" + prefix + "\"");
        }
    }

    @Test
    void theOutputOfSeveralHostsIsNotTakenForOne() {
        assertThatThrownBy(() -> Inventory.parse(
                        Vendor.NVIDIA, "a: GPU 0: A100 (UUID: GPU-aaaa)\nb: GPU 0: A100 (UUID: GPU-bbbb)"))
                .isInstanceOf(DiscoveryException.class)
                .hasMessageContainingAll("several hosts or tasks", "\"a:\"", "\"b:\"");
    }

    static String reverseColumns(String csv) {
        return csv.lines()
                .map(line -> {
                    List<String> cells = Arrays.asList(line.split(",", -1));
                    Collections.reverse(cells);
                    return String.join(",", cells);
                })
                .collect(Collectors.joining("\n"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"[N/A]", "N/A", "", "[Not Supported]", "[Insufficient Permissions]", "[Something New]"})
    void aPlaceholderKeepsTheDeviceAndLeavesItsMemoryUnknown(String cell) {
        Inventory host = Inventory.parse(Vendor.NVIDIA, "index, memory.total [MiB]\n0, " + cell);

        assertThat(host.devices().get(0).totalMemory()).isEmpty();
        assertThat(host.devices().get(0).properties()).containsEntry("memory.total", cell);
        assertThatThrownBy(() -> DeviceSelector.nvidia()
                        .minMemory(Size.gibibytes(1))
                        .build()
                        .select(host))
                .hasMessageContaining("GPU 0: memory is unknown");
    }

    @Test
    void theOldFormOfMigIdIsKept() {
        Inventory host = Inventory.parse(
                Vendor.NVIDIA, "GPU 0: A100 (UUID: GPU-aaaa)\n  MIG 1g.5gb Device 0: (UUID: MIG-GPU-aaaa/7/0)");

        assertThat(Synthetic.all(host).environment())
                .containsExactly(entry("CUDA_VISIBLE_DEVICES", "MIG-GPU-aaaa/7/0"));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                "Segmentation fault",
                "index, memory.total\n0, 40960\nTotal, 40960",
                "uuid, pci.bus_id\nGPU-0000, 0000:01:00.0\nGPU-0000, 0000:02:00.0",
                "index, uuid, name\n0, GPU-aaaa, A100\n1, GPU-bb",
                "GPU 0: A100 (UUID: GPU-aaaa)\nGPU 1: A100 (UUID: GPU-b",
                "  MIG 1g.5gb Device 0: (UUID: MIG-b000)",
                "index;uuid\n0;GPU-aaaa",
                "0, GPU-aaaa, A100",
                "GPU0 GPU1 CPU Affinity\nGPU0 X"
            })
    void damagedOutputIsAFailureAndNotAShorterList(String output) {
        assertThatThrownBy(() -> Inventory.parse(Vendor.NVIDIA, output))
                .isInstanceOf(DiscoveryException.class)
                .hasMessageContaining("nvidia-smi");
    }

    @Test
    void aGpuThatNeedsRecoveryIsAFaultAndIsNotSelected() {
        Inventory host = Inventory.parse(
                Vendor.NVIDIA,
                "index, pci.bus_id, gpu_recovery_action\n0, 00000000:01:00.0, Reset\n1, 00000000:02:00.0, None");

        assertThat(host.faults())
                .containsExactly(DeviceFault.at(Vendor.NVIDIA, "0000:01:00.0", "the driver asks for recovery: Reset"));
        assertThat(Synthetic.indices(Synthetic.all(host))).containsExactly(1);
    }

    @Test
    void aLostGpuThatCannotTellItsAddressIsNotSelected() {
        Inventory host = Inventory.parse(
                Vendor.NVIDIA,
                "index, uuid, pci.bus_id\n0, GPU-aaaa, 00000000:01:00.0\n1, GPU-bbbb, [GPU is lost]\n2, GPU-cccc, [GPU is lost]");

        assertThat(Synthetic.indices(Synthetic.all(host))).containsExactly(0);
        assertThat(host.faults())
                .extracting(DeviceFault::message)
                .containsExactly("device GPU-bbbb: [GPU is lost]", "device GPU-cccc: [GPU is lost]");
    }

    @Test
    void onlyTextThatLooksLikeRowsIsToldToBringItsHeader() {
        assertThatThrownBy(() -> Inventory.parse(Vendor.GAUDI, "0, 5\n1, 4")).hasMessageContaining("its header");
        assertThatThrownBy(() -> Inventory.parse(Vendor.GAUDI, "driver is not loaded, aborting"))
                .hasMessageEndingWith("\"driver is not loaded, aborting\".");
    }

    @Property(tries = 3000, seed = "20261225")
    void mutatedOutputGivesAResultOrOurOwnError(@ForAll long seed) {
        Random random = new Random(seed);
        Vendor vendor = Vendor.values().get(random.nextInt(2));
        StringBuilder text = new StringBuilder(
                vendor.equals(Vendor.NVIDIA)
                        ? Synthetic.QUERY + Synthetic.LIST + Synthetic.TOPOLOGY
                        : Synthetic.GAUDI_QUERY + Synthetic.GAUDI_TOPOLOGY);
        List<String> noise = List.of(
                "",
                ",",
                "\n",
                "\t",
                " ",
                "[",
                "]",
                "-",
                "0",
                "99999999999999999999",
                "999999999",
                "NV0",
                "GPU0",
                "N/A",
                "\0",
                "\ud800",
                "\u0663",
                "\u2028",
                ":",
                "\"");
        for (int edits = 1 + random.nextInt(8); edits > 0; edits--) {
            int at = random.nextInt(text.length());
            text.replace(
                    at, at + random.nextInt(random.nextBoolean() ? 2 : 12), noise.get(random.nextInt(noise.size())));
        }
        try {
            Inventory host = Inventory.parse(vendor, text.toString());
            assertThat(host.cards()).allMatch(card -> card.vendor().equals(vendor));
            assertThat(host.toHtml())
                    .contains(host.toString().lines().findFirst().orElseThrow());
            assertThat(DeviceSelector.builder(vendor)
                            .count(1)
                            .bestConnected(true)
                            .build()
                            .select(host)
                            .environment())
                    .isNotNull();
        } catch (DiscoveryException | SelectionException e) {
            assertThat(e.getMessage()).isNotBlank();
        }
    }
}
