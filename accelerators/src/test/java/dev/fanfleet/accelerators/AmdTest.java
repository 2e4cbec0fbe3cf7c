package dev.fanfleet.accelerators;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.entry;

import dev.fanfleet.core.Size;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Synthetic KFD trees. {@link CapturesTest} has real ones. */
class AmdTest {
    private static final String ROCR = "ROCR_VISIBLE_DEVICES";

    @TempDir
    Path directory;

    /** Four whole GPUs, not in the order of their addresses. Nodes 2 and 4, and 3 and 5, are linked directly. */
    private AmdHost whole() {
        AmdHost host = new AmdHost(directory.resolve("whole")).withCpus();
        int[] buses = {0x26, 0x05, 0xa6, 0x85};
        for (int node = 2; node < 6; node++) {
            host.withNode(node, buses[node - 2], 0, 0xf000_0000_0000_00a0L + node - 2);
            for (int other = 2; other < 6; other++) {
                if (other != node) {
                    host.withLink(node, other, 11, (node + other) % 2 == 0 ? 15 : 30);
                }
            }
        }
        return host;
    }

    private static String id(int index) {
        return "GPU-f0000000000000a" + index;
    }

    /** A card in two partitions, with the card's id or their own, and then a whole card. */
    private AmdHost split(boolean ownIds) {
        return new AmdHost(directory.resolve("split" + ownIds))
                .withCpus()
                .withNode(2, 5, 0, 0xa0)
                .withNode(3, 5, 1, ownIds ? 0xa1 : 0xa0)
                .withNode(10, 6, 0, 0xb0)
                .withLink(2, 10, 11, 41);
    }

    private static Selection select(DeviceSelector.Builder selector, AmdHost host) {
        return selector.build().select(Inventory.discover(host));
    }

    @Test
    void theKernelsFilesGiveTheModelTheUseAndTheLinks() {
        Inventory host = Inventory.discover(whole().with("module/amdgpu/version", "6.10.5")
                .withPciFile(0x26, "mem_info_vram_total", "" + (192L << 30))
                .withPciFile(0x26, "mem_info_vram_used", "" + (2L << 30))
                .withPciFile(0x26, "gpu_busy_percent", "37")
                .withPciFile(0x26, "numa_node", "-1")
                .withPciFile(0x26, "local_cpulist", "0-47"));
        Accelerator gpu = host.devices().get(0);

        assertThat(Synthetic.ids(host.devices())).containsExactly(id(0), id(1), id(2), id(3));
        assertThat(gpu).hasToString("GPU 0 (AMD Instinct MI300X)");
        assertThat(gpu.pciAddress()).contains("0000:26:00.0");
        assertThat(gpu.freeMemory()).contains(Size.gibibytes(190));
        assertThat(gpu.utilization()).hasValue(37);
        assertThat(gpu.driverVersion()).contains("6.10.5");
        assertThat(gpu.cpuAffinity()).contains("0-47");
        assertThat(host.devices())
                .map(device -> device.numaNode().orElseThrow())
                .containsExactly(0, 0, 1, 1);
        assertThat(host.devices().get(1).totalMemory()).isEmpty();
        assertThat(host.link(gpu, host.devices().get(1))).contains(Link.xgmi(2));
        assertThat(host.link(gpu, host.devices().get(2))).contains(Link.xgmi(1));
        assertThat(host.toHtml()).contains(">XGMI<", ">MI300X<");
    }

    @ParameterizedTest
    @CsvSource({"0x74a9, MI300X", "0x74b6, MI308X", "0x75b0, MI350X", "0x75b3, MI355X"})
    void aVariantOrAVirtualMachinesCardIsChosenByItsModel(int deviceId, String model) {
        Inventory host =
                Inventory.parse(Vendor.AMD, "nodes/1/properties:simd_count 1024 vendor_id 4098 device_id " + deviceId);

        assertThat(DeviceSelector.amd().model(model).build().select(host).devices())
                .hasSize(1);
    }

    @Test
    void aHostWithoutTheDriverOrWithoutAllowedGpusHasNoDevices() {
        assertThat(Inventory.discover(new AmdHost(directory))).hasToString("No devices");
        assertThat(Inventory.discover(new AmdHost(directory).withCpus())).hasToString("No devices");
        assertThatThrownBy(() -> Inventory.parse(Vendor.AMD, "gpu,gpu_bdf,gpu_uuid"))
                .isInstanceOf(DiscoveryException.class)
                .hasMessageContaining("/sys/class/kfd");
    }

    @Test
    void aGrantInOpenClsVariableAloneIsKept() {
        AmdHost host = whole();
        host.environment.put("GPU_DEVICE_ORDINAL", "2,3");

        assertThat(select(DeviceSelector.amd(), host).environment())
                .containsOnly(entry(ROCR, id(2) + "," + id(3)), entry("GPU_DEVICE_ORDINAL", "0,1"));
    }

    @Test
    void aGpuThatCannotBeReadIsNotCounted() {
        Inventory host = Inventory.discover(whole().with(AmdHost.NODES + "2/properties"));

        assertThat(host.faults()).isEmpty();
        assertThat(Synthetic.all(host).byIndex().environment()).containsOnly(entry(ROCR, "0,1,2"));
        assertThat(host.devices().get(0).id()).isEqualTo(id(1));
    }

    @Test
    void criteriaChooseByLinkUseAndHealth() {
        AmdHost host = whole().withPciFile(0x05, "mem_info_vram_used", "" + (283 << 20))
                .withPciFile(0x26, "mem_info_vram_used", "" + (1 << 30));

        assertThat(select(DeviceSelector.amd().count(2).bestConnected(true), host)
                        .environment())
                .containsOnly(entry(ROCR, id(0) + "," + id(2)));
        assertThat(Synthetic.indices(select(DeviceSelector.amd().model("mi300x").idle(true), host)))
                .containsExactly(1);
        assertThatThrownBy(() -> select(DeviceSelector.amd().count(3).minLink(Link.xgmi(1)), host))
                .hasMessageContaining("is XGMI (2 hops)");

        host.withPciFile(0x26, "ras/gpu_vram_bad_pages", "0x00000001 : 0x00001000 : P")
                .withPciFile(0x05, "ras/gpu_vram_bad_pages", "0x00000001 : 0x00001000 : R");
        assertThat(Synthetic.indices(select(DeviceSelector.amd().count(2).minLink(Link.xgmi(1)), host)))
                .containsExactly(1, 3);
    }

    @Test
    void whatAVendorLacksIsRefusedByName() {
        Selection gpus = select(DeviceSelector.amd(), whole());

        assertThatThrownBy(DeviceSelector.amd().minLink(Link.nvLink(1))::build).hasMessageContaining("minLink");
        assertThatThrownBy(DeviceSelector.nvidia().minLink(Link.xgmi(1))::build).hasMessageContaining("minLink");
        assertThatThrownBy(DeviceSelector.amd().addModules(1)::build).hasMessageContaining("modules");
        assertThatThrownBy(DeviceSelector.amd().migProfile("1g.10gb")::build).hasMessageContaining("CPX");
        assertThatThrownBy(DeviceSelector.amd().minComputeCapability(ComputeCapability.of(9, 0))::build)
                .hasMessageContaining("minComputeCapability");
        assertThatThrownBy(() -> Mps.builder().build().start(whole(), gpus)).hasMessageContainingAll("MPS", "AMD");
    }

    /** The second column is what the inherited variables grant. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            ROCR=3,1                            | 3 1
            HIP=2                               | 2
            CUDA=1,3                            | 1 3
            HIP=2 CUDA=0                        | 2
            ROCR=2,3 HIP=1                      | 3
            ROCR=2,3 CUDA=2,3                   | 2 3
            ROCR=GPU-F0000000000000A2,0 CUDA=0  | 2
            ROCR=1,9,2                          | 1
            ROCR=GPU-f0                         |
            ROCR=2,3 HIP=2                      |
            ROCR=                               |
            CUDA=                               |
            """)
    void aSelectionStaysInsideItsMasksAndIsNotFilteredAgain(String masks, @Nullable String granted) {
        AmdHost host = whole();
        Stream.of(masks.split(" "))
                .map(mask -> mask.split("=", 2))
                .forEach(mask -> host.environment.put(mask[0] + "_VISIBLE_DEVICES", mask[1]));
        if (granted == null) {
            assertThatThrownBy(() -> select(DeviceSelector.amd(), host)).hasMessageContaining("outside the inherited");
            return;
        }

        Selection selection = select(DeviceSelector.amd(), host);

        assertThat(Synthetic.indices(selection)).map(String::valueOf).containsExactly(granted.split(" "));
        host.environment.putAll(selection.environment());
        assertThat(select(DeviceSelector.amd(), host).devices()).isEqualTo(selection.devices());
        assertThat(selection.split(selection.devices().size()).get(0).environment())
                .containsOnlyKeys(host.environment.keySet())
                .allSatisfy((name, value) -> assertThat(value).matches(name.equals(ROCR) ? "GPU-\\w+" : "0"));
    }

    @Test
    void partitionsAreSlicesAndGoByNumberIfTheyShareAnId() {
        DeviceSelector.Builder halves = DeviceSelector.amd().migProfile("dpx").minLink(Link.xgmi(1));
        Inventory host = Inventory.discover(split(false));

        assertThat(host.devices())
                .map(Accelerator::toString)
                .containsExactly("partition 0:0 (DPX)", "partition 0:1 (DPX)", "GPU 1 (AMD Instinct MI300X)");
        assertThat(host.link(host.devices().get(1), host.devices().get(2))).contains(Link.xgmi(1));
        assertThat(Synthetic.all(host).environment()).containsOnly(entry(ROCR, "GPU-00000000000000b0"));
        assertThat(Synthetic.all(host).byIndex().environment()).containsOnly(entry(ROCR, "2"));
        assertThat(select(halves, split(false)).environment()).containsOnly(entry(ROCR, "0,1"));
        assertThat(select(halves, split(true)).environment())
                .containsOnly(entry(ROCR, "GPU-00000000000000a0,GPU-00000000000000a1"));
    }

    @Test
    void cardsThatShareAnIdGoByNumber() {
        AmdHost host = new AmdHost(directory).withCpus().withNode(2, 5, 0, 7).withNode(3, 0x85, 0, 7);
        Inventory inventory = Inventory.discover(host);

        assertThat(Synthetic.all(inventory).environment()).containsOnly(entry(ROCR, "0,1"));
        assertThat(inventory.link(inventory.cards().get(0), inventory.cards().get(1)))
                .contains(Link.SYS);
    }

    @Test
    void aLeasedPartitionIsKnownInAnyCgroupAndBlocksItsCard() {
        AmdHost host = split(false);
        Leases leases = Leases.builder()
                .directory(directory.resolve("leases"))
                .inventory(() -> Inventory.discover(host))
                .build();
        DeviceSelector half = DeviceSelector.amd().count(1).migProfile("DPX").build();

        try (Lease first = leases.acquire(half);
                Lease second = leases.acquire(half)) {
            assertThat(first.selection().environment()).containsOnly(entry(ROCR, "0"));
            assertThat(second.selection().environment()).containsOnly(entry(ROCR, "1"));

            host.with(AmdHost.NODES + "2/properties");
            assertThatThrownBy(() -> leases.acquire(half)).hasMessageContaining("partition 0:1 (DPX): leased by");

            host.withNode(2, 5, 0, 0xa0).with(AmdHost.NODES + "3/properties");
            assertThatThrownBy(() ->
                            leases.acquire(DeviceSelector.amd().addIndices(0).build()))
                    .hasMessageContaining("MI300X): leased by");
        }
    }

    @Test
    void containersGetTheDevicesFilesOrTheVariable() {
        Inventory host = Inventory.parse(Vendor.AMD, """
                nodes/2/properties:simd_count 4 vendor_id 4098 drm_render_minor 128 unique_id 1
                nodes/3/properties:simd_count 4 vendor_id 4098 drm_render_minor 136 unique_id 2
                groups:0
                groups:109""");
        Selection gpu = DeviceSelector.amd().addIndices(1).build().select(host);

        assertThat(gpu.dockerArguments())
                .containsExactly("--device", "/dev/kfd", "--device", "/dev/dri/renderD136", "--group-add", "109");
        assertThat(gpu.apptainerArguments()).containsExactly("--rocm", "--env", ROCR + "=GPU-0000000000000002");
    }

    @Test
    void xgmiRanksBetweenPcieAndNvLink() {
        assertThat(List.of(Link.PIX, Link.xgmi(63), Link.xgmi(2), Link.xgmi(1), Link.nvLink(1)))
                .isSorted()
                .doesNotHaveDuplicates();
    }
}
