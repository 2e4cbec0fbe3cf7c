package dev.fanfleet.samples;

import dev.fanfleet.accelerators.Accelerator;
import dev.fanfleet.accelerators.Inventory;
import dev.fanfleet.accelerators.Link;
import dev.fanfleet.accelerators.Vendor;
import dev.fanfleet.core.Command;
import dev.fanfleet.core.CommandResult;
import dev.fanfleet.core.Shell;
import dev.fanfleet.core.Size;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;

/** Made-up hosts, for showing devices on a machine that has none. */
public final class ExampleHosts {
    private ExampleHosts() {}

    /** Two bridged pairs, of which GPU 0 is busy. */
    public static Inventory nvidia() {
        return Inventory.parse(Vendor.NVIDIA, """
                index, uuid, name, memory.total, memory.free, memory.used, compute_cap
                0, GPU-example0, NVIDIA A100 80GB PCIe, 81920, 20100, 61050, 8.0
                1, GPU-example1, NVIDIA A100 80GB PCIe, 81920, 81150, 0, 8.0
                2, GPU-example2, NVIDIA A100 80GB PCIe, 81920, 81150, 0, 8.0
                3, GPU-example3, NVIDIA A100 80GB PCIe, 81920, 81150, 0, 8.0

                      GPU0  GPU1  GPU2  GPU3  CPU Affinity  NUMA Affinity
                GPU0  X     NV12  SYS   SYS   0-31          0
                GPU1  NV12  X     SYS   SYS   0-31          0
                GPU2  SYS   SYS   X     NV12  32-63         1
                GPU3  SYS   SYS   NV12  X     32-63         1
                """);
    }

    /** Indices and module ids are unrelated, as on a real node. */
    static Inventory gaudi() {
        return Inventory.parse(Vendor.GAUDI, """
                index, module_id, name
                0, 5, HL-225
                1, 4, HL-225
                2, 7, HL-225
                3, 6, HL-225
                4, 2, HL-225
                5, 1, HL-225
                6, 0, HL-225
                7, 3, HL-225
                """);
    }

    /** Two boards of four GPUs, with xGMI links within each. GPU 1 is busy. */
    static Inventory amd() {
        List<Accelerator> gpus = IntStream.range(0, 8)
                .mapToObj(index -> Accelerator.builder(Vendor.AMD)
                        .index(index)
                        .uuid("GPU-example" + index)
                        .model("AMD Instinct MI210")
                        .totalMemory(Size.gibibytes(64))
                        .freeMemory(Size.gibibytes(index == 1 ? 4 : 64))
                        .numaNode(index / 4)
                        .build())
                .toList();
        Inventory.Builder host = Inventory.builder().addDevices(gpus);
        for (int one = 0; one < gpus.size(); one++) {
            for (int other = 0; other < one; other++) {
                host.putLink(gpus.get(one), gpus.get(other), one / 4 == other / 4 ? Link.xgmi(1) : Link.SYS);
            }
        }
        return host.build();
    }

    /** This machine, except that MPS's control program only pretends to run a daemon. */
    static Shell withMpsStandIn() {
        AtomicBoolean running = new AtomicBoolean();
        return command -> {
            if (!command.program().equals("nvidia-cuda-mps-control")) {
                return Shell.local().run(command);
            }
            if (command.arguments().contains("-d") || input(command).equals("quit")) {
                running.set(command.arguments().contains("-d"));
            }
            return running.get() ? CommandResult.of(0, "100.0", "") : CommandResult.of(1, "", "no daemon");
        };
    }

    private static String input(Command command) {
        try (InputStream in = command.input().get()) {
            return new String(in.readAllBytes(), StandardCharsets.UTF_8).strip();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
