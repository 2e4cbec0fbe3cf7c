package dev.fanfleet.accelerators;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.fanfleet.accelerators.internal.device.DeviceNames;
import dev.fanfleet.core.Command;
import dev.fanfleet.core.CommandResult;
import dev.fanfleet.core.Shell;
import dev.fanfleet.core.Size;
import dev.fanfleet.testkit.ScriptedShell;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Output of the real tools, which is third-party data and lies beside the checkout. */
@Tag("captures")
class CapturesTest {
    private static final Path FOLDER = Path.of(System.getProperty("fanfleet.root"), "../shared/tool-outputs");
    private static final Pattern FIELDS = Pattern.compile("(?:--query-gpu=|-Q )(\\S+).*noheader");

    private static String text(String name) throws IOException {
        return Files.readString(FOLDER.resolve(name + ".txt"));
    }

    private static Inventory read(String name) throws IOException {
        return read(name, text(name));
    }

    /** For output without a header, the index has the command that printed it. */
    private static Inventory read(String name, String text) throws IOException {
        Vendor vendor = name.startsWith("hl-") ? Vendor.GAUDI : Vendor.NVIDIA;
        String command = Files.readAllLines(FOLDER.resolve("INDEX.tsv")).stream()
                .filter(line -> line.startsWith(name + ".txt\t"))
                .findFirst()
                .orElseThrow()
                .split("\t", -1)[2];
        Matcher fields = FIELDS.matcher(command);
        return fields.find() ? Inventory.parse(vendor, fields.group(1), text) : Inventory.parse(vendor, text);
    }

    /** Each fact lists a property's value for every usable device, or once if all agree. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            hl-smi-csv-gaudi3-eight-cards|8|module=1 3 2 6 0 7 5 4;model=HL-325L;total=131072;used=672;driver=1.24.1-b336d5e;bus=3b 4c 5d 9b 19 bb cb db
            hl-smi-csv-gaudi3-noheader|2|model=HL-325L;total=131072;free=130400;busy=0;driver=1.22.1-97ec1a4;module=?
            hl-smi-csv-index-module-interleaved|8|module=0 4 1 5 2 6 3 7
            hl-smi-csv-index-module-unsorted|8|index=0 1 2 3 4 5 6 7;module=5 4 7 6 2 1 0 3
            hl-smi-csv-module-only-in-container|4|module=4 5 6 7;index=?
            hl-smi-topo-cpu-numa|8|module=0 1 2 3 4 5 6 7;numa=0 0 0 0 1 1 1 1;cpus=0-39,80-119 0-39,80-119 0-39,80-119 0-39,80-119 40-79,120-159 40-79,120-159 40-79,120-159 40-79,120-159
            nvidia-smi-L-a100-mig-inside-slurm|1|uuid=MIG-3fff3a97;index=0;parent=0
            nvidia-smi-L-a100-mig-two-gpus|8|parent=0 0 0 0 1 1 1 1;index=0 1 2 3 0 1 2 3;profile=3g.40gb 2g.20gb 1g.10gb 1g.10gb 3g.40gb 2g.20gb 1g.10gb 1g.10gb
            nvidia-smi-L-h100-mig-590|4|parent=0;index=0 1 2 3;profile=3g.40gb 2g.20gb 1g.10gb 1g.10gb
            nvidia-smi-L-h100-mig-mixed|4|parent=0;uuid=MIG-7089d0f3 MIG-56c30729 MIG-9d14fb21 MIG-0f709664
            nvidia-smi-L-h200-mig-compute-instances|5|parent=0;profile=1c.3g.71gb 2c.3g.71gb 2g.35gb 1g.18gb 1g.18gb
            nvidia-smi-L-mixed-models|2|model=NVIDIA TITAN V NVIDIA RTX 5880 Ada Generation
            nvidia-smi-L-one-gpu-off-the-bus|3|index=1 2 3
            nvidia-smi-L-slurm-two-tasks-both-gpu0|2|index=0;uuid=GPU-b668a901 GPU-6fb6d3db
            nvidia-smi-csv-gb10-memory-na|1|total=?;free=?;used=?
            nvidia-smi-csv-h100-590-all-fields|1|total=81559;used=0;free=81081;memory.reserved=479 MiB;capability=9.0;mig=false
            nvidia-smi-csv-h100-mig-590-all-fields|1|index=0;model=NVIDIA H100 80GB HBM3;address=0000:00:09.0;total=81559;free=81022;capability=9.0;mode=Default;persistence=true;mig=true;busy=?;fabric.state=Completed;fabric.status=Success
            nvidia-smi-csv-l40s-595-all-fields|1|model=NVIDIA L40S;driver=595.80;total=46068;capability=8.9;persistence=false;mig=false;fabric.state=N/A;busy=100;used=0
            nvidia-smi-csv-mig-insufficient-permissions|1|model=NVIDIA A100-SXM4-80GB;total=?;free=?;busy=?
            nvidia-smi-csv-mixed-models|2|capability=7.0 8.9;index=0 1
            nvidia-smi-csv-not-supported-gtx770|1|model=GeForce GTX 770;busy=?;temperature.gpu=52;fan.speed=52 %
            nvidia-smi-csv-nounits-bare-na|1|total=7979;driver=440.64;temperature.memory=N/A;uuid=GPU-22b2c6ac
            nvidia-smi-csv-vgpu-noheader|1|total=24576;clocks.max.sm=[N/A];model=NVIDIA H100L-2-24C
            nvidia-smi-csv-windows-610-all-fields|1|model=NVIDIA GeForce RTX 2080 SUPER;address=0000:0c:00.0;total=8192;capability=7.5;driver=610.62;persistence=?
            nvidia-smi-topo-ansi-single-590|1|cpus=0-19;numa=0;nics=[]
            nvidia-smi-topo-ansi-windows-empty-affinity|1|cpus=?;numa=?
            nvidia-smi-topo-mlx5-columns-tabs|2|nics=[mlx5_6, mlx5_7];cpus=48-95,144-191;numa=1;link=? NV12
            nvidia-smi-topo-nic-columns-empty-affinity|2|nics=[NIC6, NIC7];cpus=?;numa=?;link=? NV12
            """)
    void givesTheKnownFactsHoweverItIsSaved(String name, int count, String facts) throws IOException {
        Inventory host = read(name);
        List<Accelerator> devices = host.devices().isEmpty() ? host.cards() : host.devices();

        assertThat(devices).hasSize(count);
        assertThat(host.faults()).hasSize(name.endsWith("off-the-bus") ? 1 : 0);
        for (String fact : facts.split(";", -1)) {
            String[] pair = fact.split("=", 2);
            List<String> values = devices.stream()
                    .map(device ->
                            value(host, device, pair[0]).map(Object::toString).orElse("?"))
                    .toList();
            assertThat(Set.copyOf(values).size() == 1 ? values.get(0) : String.join(" ", values))
                    .as(pair[0])
                    .isEqualTo(pair[1]);
        }
        assertThat(read(name, afterALogin(text(name)))).isEqualTo(host);
        if (name.contains("-csv-") && text(name).lines().count() > count) {
            assertThat(read(name, ParsingTest.reverseColumns(text(name)))).isEqualTo(host);
        }
    }

    private static String afterALogin(String output) {
        return "Welcome to gpu-7, ada\r\n\r\n" + output.replaceAll("\r?\n", "\r\n\r\n");
    }

    private static Optional<?> value(Inventory host, Accelerator device, String name) {
        return switch (name) {
            case "index" -> DeviceNames.text(device.index());
            case "module" -> DeviceNames.text(device.moduleId());
            case "numa" -> DeviceNames.text(device.numaNode());
            case "busy" -> DeviceNames.text(device.utilization());
            case "parent" -> device.parent().flatMap(parent -> DeviceNames.text(parent.index()));
            case "uuid" -> device.uuid().map(uuid -> uuid.substring(0, 12));
            case "address" -> device.pciAddress();
            case "bus" -> device.pciAddress().map(address -> address.substring(5, 7));
            case "model" -> device.model();
            case "profile" -> device.migProfile();
            case "total" -> device.totalMemory().map(Size::toMebibytes);
            case "free" -> device.freeMemory().map(Size::toMebibytes);
            case "used" -> device.usedMemory().map(Size::toMebibytes);
            case "driver" -> device.driverVersion();
            case "capability" -> device.computeCapability();
            case "mode" -> device.computeMode();
            case "persistence" -> device.persistenceMode();
            case "mig" -> Optional.of(device.migEnabled());
            case "cpus" -> device.cpuAffinity();
            case "nics" -> Optional.of(device.nearestNics());
            case "link" -> host.link(host.cards().get(0), device);
            default -> Optional.of(device.properties().get(name));
        };
    }

    @ParameterizedTest
    @CsvSource({
        "error-gpu-lost, 0000:02:00.0, 0",
        "error-handle-no-space, 0000:07:00.0, 0",
        "L-one-gpu-off-the-bus, 0000:18:00.0, 3"
    })
    void aLostGpuIsAFaultAtItsAddress(String name, String address, int healthy) throws IOException {
        Inventory host = read("nvidia-smi-" + name);

        assertThat(host.faults()).extracting(DeviceFault::pciAddress).containsExactly(Optional.of(address));
        assertThat(host.devices()).hasSize(healthy);
        assertThat(read("nvidia-smi-" + name, afterALogin(text("nvidia-smi-" + name))))
                .isEqualTo(host);
    }

    @Test
    void aSliceKeepsItsUuidWhenSlurmRenumbersIt() throws IOException {
        Inventory job = read("nvidia-smi-L-a100-mig-inside-slurm");
        Accelerator granted = Synthetic.all(job).devices().get(0);
        DeviceSelector same =
                DeviceSelector.nvidia().addUuids(Synthetic.ids(job.devices())).build();

        assertThat(job.cards()).singleElement().matches(Accelerator::migEnabled);
        assertThat(granted.index()).hasValue(0);
        assertThat(same.select(read("nvidia-smi-L-a100-mig-two-gpus"))
                        .devices()
                        .get(0)
                        .index())
                .hasValue(2);
    }

    @Test
    void theOutputsOfOneHostMakeOneInventory() throws IOException {
        Inventory mixed =
                Inventory.parse(Vendor.NVIDIA, text("nvidia-smi-csv-mixed-models"), text("nvidia-smi-L-mixed-models"));
        DeviceSelector ada = DeviceSelector.nvidia()
                .minComputeCapability(ComputeCapability.of(8, 9))
                .build();

        assertThat(mixed.cards()).hasSize(2);
        assertThat(Synthetic.ids(ada.select(mixed).devices()))
                .containsExactly("GPU-7518f6b0-991f-ce2b-3d37-c779130d3137");
    }

    @Test
    void placeholdersKeepTheirCells() throws IOException {
        Map<String, String> old =
                read("nvidia-smi-csv-not-supported-gtx770").cards().get(0).properties();

        assertThat(old.values())
                .hasSize(12)
                .filteredOn("[Not Supported]"::equals)
                .hasSize(8);
        assertThat(read("nvidia-smi-csv-nounits-bare-na").cards().get(0).properties())
                .hasSize(19);
        assertThat(read("nvidia-smi-csv-windows-610-all-fields").cards().get(0).properties())
                .hasSize(239)
                .containsValue("[Function Not Found]");
    }

    @Test
    void aDriverMismatchFailsDiscovery() throws IOException {
        Shell shell = ScriptedShell.named("node")
                .on("nvidia-smi", CommandResult.of(18, text("nvidia-smi-error-driver-mismatch"), ""));

        assertThatThrownBy(() -> Inventory.discover(shell))
                .isInstanceOf(DiscoveryException.class)
                .hasMessageContainingAll("version mismatch", "570.124");
    }

    @Test
    void aRejectedFieldIsDropped() throws IOException {
        Shell shell = ScriptedShell.named("node")
                .on("sh -c", "")
                .on("nvidia-smi -L", text("nvidia-smi-L-mixed-models"))
                .on("--query-gpu", "index, memory.total\n0, 12288")
                .on("compute_cap", CommandResult.of(2, text("nvidia-smi-error-invalid-field-470"), ""));
        Inventory host = Inventory.discover(shell);

        assertThat(host.devices())
                .hasSize(2)
                .allMatch(gpu -> gpu.computeCapability().isEmpty());
        assertThat(host.devices().get(0).totalMemory()).contains(Size.gibibytes(12));
        assertThat(host.faults()).isEmpty();
    }

    @Test
    void aGpuOfAMixedHostIsNeverNamedByABareIndex() throws IOException {
        Selection ada = DeviceSelector.nvidia().model("RTX 5880").build().select(read("nvidia-smi-L-mixed-models"));

        assertThat(ada.environment())
                .isEqualTo(Map.of("CUDA_VISIBLE_DEVICES", "GPU-7518f6b0-991f-ce2b-3d37-c779130d3137"));
        assertThat(ada.byIndex().environment())
                .isEqualTo(Map.of("CUDA_VISIBLE_DEVICES", "1", "CUDA_DEVICE_ORDER", "PCI_BUS_ID"));
    }

    @Test
    void twoTasksThatEachSeeAGpuZeroDoNotShare() throws IOException {
        List<Selection> tasks = text("nvidia-smi-L-slurm-two-tasks-both-gpu0")
                .lines()
                .map(line -> Synthetic.all(
                        Synthetic.masked(Inventory.parse(Vendor.NVIDIA, line), "CUDA_VISIBLE_DEVICES", "0")))
                .toList();

        assertThat(tasks.get(1).byIndex().environment()).containsEntry("CUDA_VISIBLE_DEVICES", "0");
        assertThat(tasks.get(1).warnings()).isEmpty();
        assertThat(Synthetic.ids(tasks.get(0).devices()))
                .doesNotContainAnyElementsOf(Synthetic.ids(tasks.get(1).devices()));
    }

    @Test
    void aMigUuidInTheMaskGivesThatSlice() throws IOException {
        Inventory host = Synthetic.masked(
                read("nvidia-smi-L-h100-mig-mixed"),
                "CUDA_VISIBLE_DEVICES",
                "MIG-56c30729-347f-5dd6-8da0-c3cc59e969e0");

        assertThat(Synthetic.all(host).devices()).singleElement().hasToString("MIG 0:1 (2g.20gb)");
    }

    @ParameterizedTest
    @ValueSource(strings = {"nvidia-smi-csv-gb10-memory-na", "nvidia-smi-csv-mig-insufficient-permissions"})
    void unknownMemoryIsNotZero(String name) {
        assertThatThrownBy(() -> DeviceSelector.nvidia()
                        .minMemory(Size.gibibytes(1))
                        .build()
                        .select(read(name)))
                .hasMessageContaining("memory is unknown");
    }

    @Test
    void gaudiRanksGetModulesThatTheyHold() throws IOException {
        Inventory interleaved = read("hl-smi-csv-index-module-interleaved");
        List<Selection> ranks = DeviceSelector.gaudi()
                .addModules(2, 3)
                .build()
                .select(interleaved)
                .split(2);

        assertThat(ranks.get(1).environment())
                .isEqualTo(
                        Map.of("HABANA_VISIBLE_DEVICES", "4,6", "HABANA_VISIBLE_MODULES", "2,3", "HLS_MODULE_ID", "3"));
        assertThat(ranks.get(0).environment()).containsEntry("HLS_MODULE_ID", "2");
        assertThat(DeviceSelector.gaudi()
                        .addIndices(0, 1)
                        .build()
                        .select(interleaved)
                        .warnings())
                .hasSize(1);
        assertThat(DeviceSelector.gaudi()
                        .addIndices(3)
                        .build()
                        .select(read("hl-smi-csv-index-module-unsorted"))
                        .environment())
                .containsEntry("HLS_MODULE_ID", "6")
                .containsEntry("HABANA_VISIBLE_MODULES", "6");
        assertThat(Synthetic.all(read("hl-smi-csv-module-only-in-container")).environment())
                .isEqualTo(Map.of("HABANA_VISIBLE_MODULES", "4,5,6,7"));
    }

    private static Inventory discover(String tree, Path sys) throws IOException {
        Path topology = Files.createDirectories(sys.resolve(AmdHost.NODES).getParent());
        String archive = FOLDER.resolve("kfd-topology-" + tree + ".tar.gz").toString();
        assertThat(Shell.local()
                        .run(Command.of("tar", "-xzf", archive, "-C", topology.toString()))
                        .succeeded())
                .isTrue();
        return Inventory.discover(new AmdHost(sys));
    }

    @Test
    void eightMi300xInCpxModeHave63Partitions(@TempDir Path sys) throws IOException {
        Inventory host = discover("mi300x-cpx", sys);
        List<Accelerator> cards = host.cards();

        assertThat(cards)
                .map(card -> card.pciAddress().orElseThrow().substring(5, 7) + "/"
                        + card.numaNode().orElseThrow())
                .containsExactly("05/0", "27/0", "47/0", "65/0", "85/1", "a7/1", "c7/1", "e5/1");
        assertThat(cards.get(0).id())
                .isEqualTo("GPU-" + Long.toHexString(Long.parseUnsignedLong("16404946649897475633")));
        assertThat(cards).allMatch(card -> card.model().equals(Optional.of("AMD Instinct MI300X")));
        assertThat(cards)
                .allSatisfy(one -> assertThat(cards)
                        .filteredOn(other -> host.link(one, other).equals(Optional.of(Link.xgmi(1))))
                        .hasSize(7));
        assertThat(host.devices()).hasSize(63).last().hasToString("partition 7:6 (CPX)");
        assertThat(DeviceSelector.amd()
                        .count(7)
                        .bestConnected(true)
                        .build()
                        .select(host)
                        .environment())
                .isEqualTo(Map.of("ROCR_VISIBLE_DEVICES", "56,57,58,59,60,61,62"));
    }

    @Test
    void twoAmdGpusAtOneAddressAreToldApartByTheirIds(@TempDir Path sys) throws IOException {
        Inventory host = discover("two-gpus", sys);

        assertThat(host.cards()).isEqualTo(host.devices());
        assertThat(host.devices())
                .map(gpu ->
                        Long.toUnsignedString(Long.parseUnsignedLong(gpu.id().substring(4), 16)))
                .containsExactly("14073402507705256556", "14073402507705256557");
        assertThat(host.devices()).allSatisfy(gpu -> {
            assertThat(gpu.pciAddress()).contains("0000:19:00.0");
            assertThat(gpu.totalMemory()).contains(Size.bytes(17163091968L));
            assertThat(gpu.usedMemory()).contains(Size.bytes(14102528));
        });
        assertThat(Synthetic.all(host).dockerArguments()).contains("/dev/dri/renderD128", "/dev/dri/renderD129");
    }
}
