package dev.fanfleet.accelerators;

import dev.fanfleet.core.Size;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Synthetic hosts and tool output, written for these tests. None of it was captured from hardware. */
final class Synthetic {
    static final String QUERY = """
            index, uuid, name, pci.bus_id, driver_version, memory.total [MiB], memory.free [MiB], memory.used [MiB], utilization.gpu [%], compute_mode, persistence_mode, mig.mode.current, compute_cap
            0, GPU-aaaa, NVIDIA A100-SXM4-40GB, 00000000:0C:00.0, 580.65.06, 40960 MiB, 40400 MiB, 4 MiB, 0 %, Default, Enabled, Disabled, 8.0
            1, GPU-bbbb, NVIDIA A100-SXM4-40GB, 00000000:1D:00.0, 580.65.06, 40960 MiB, 40300 MiB, 37 MiB, [N/A], Default, Disabled, Enabled, 8.0
            """;

    static final String LIST = """
            GPU 0: NVIDIA A100-SXM4-40GB (UUID: GPU-aaaa)
            GPU 1: NVIDIA A100-SXM4-40GB (UUID: GPU-bbbb)
              MIG 3g.20gb     Device  0: (UUID: MIG-b000)
              MIG 1g.5gb      Device  1: (UUID: MIG-b111)
            """;

    static final String TOPOLOGY = """
            \t\033[4mGPU0\tGPU1\tNIC0\tNIC1\tCPU Affinity\tNUMA Affinity\tGPU NUMA ID\033[0m
            GPU0\t X \tNV12\tPXB\tSYS\t0-15,32-47\t0\t\tN/A
            GPU1\tNV12\t X \tSYS\tPIX\t16-31,48-63\t1\t\tN/A
            NIC0\tPXB\tSYS\t X \tSYS
            NIC1\tSYS\tPIX\tSYS\t X

            NIC Legend:

              NIC0: mlx5_4
              NIC1: mlx5_9
            """;

    static final String GAUDI_QUERY = """
            index, module_id, name, memory.total [MiB], memory.used [MiB]
            1, 2, HL-225, 98304 MiB, 768 MiB
            0, 3, HL-225, 98304 MiB, 50000 MiB
            """;

    static final String GAUDI_TOPOLOGY = """
            modID   CPU Affinity    NUMA Affinity
            -----   ------------    -------------
            2       0-7, 16-23      0
            3       8-15, 24-31     1
            4       8-15, 24-31     1
            """;

    private Synthetic() {}

    static Accelerator.Builder gpu(int index) {
        return Accelerator.builder(Vendor.NVIDIA)
                .index(index)
                .uuid("GPU-" + index + "f")
                .model("NVIDIA A100-SXM4-40GB")
                .totalMemory(Size.gibibytes(40))
                .freeMemory(Size.gibibytes(39))
                .usedMemory(Size.mebibytes(4))
                .utilization(0)
                .computeCapability(ComputeCapability.of(8, 0))
                .driverVersion("580.65.06");
    }

    static Inventory host(Accelerator.Builder... devices) {
        return Inventory.builder()
                .addDevices(Stream.of(devices).map(Accelerator.Builder::build).toList())
                .build();
    }

    static Inventory gpus(int count) {
        return host(IntStream.range(0, count).mapToObj(Synthetic::gpu).toArray(Accelerator.Builder[]::new));
    }

    static Inventory linked(int count, BiFunction<Integer, Integer, Link> link) {
        List<Accelerator> gpus = gpus(count).devices();
        Inventory.Builder host = Inventory.builder().addDevices(gpus);
        for (int one = 0; one < count; one++) {
            for (int other = 0; other < one; other++) {
                host.putLink(gpus.get(one), gpus.get(other), link.apply(other, one));
            }
        }
        return host.build();
    }

    /** Index n holds the nth module. */
    static Inventory gaudis(int... modules) {
        return host(IntStream.range(0, modules.length)
                .mapToObj(
                        index -> Accelerator.builder(Vendor.GAUDI).index(index).moduleId(modules[index]))
                .toArray(Accelerator.Builder[]::new));
    }

    static Inventory gaudiNode() {
        return gaudis(5, 4, 7, 6, 2, 1, 0, 3);
    }

    static Inventory migHost() {
        return Inventory.parse(Vendor.NVIDIA, QUERY, LIST, TOPOLOGY);
    }

    static Inventory masked(Inventory host, String variable, String value) {
        return host.toBuilder().putInheritedEnvironment(Map.of(variable, value)).build();
    }

    static Selection all(Inventory host) {
        return DeviceSelector.builder(host.cards().get(0).vendor()).build().select(host);
    }

    static List<Integer> indices(Selection selection) {
        return selection.devices().stream()
                .map(device -> device.index().orElseThrow())
                .toList();
    }

    static List<Integer> modules(Selection selection) {
        return selection.devices().stream()
                .map(device -> device.moduleId().orElseThrow())
                .toList();
    }

    static List<String> ids(List<Accelerator> devices) {
        return devices.stream().map(Accelerator::id).toList();
    }
}
