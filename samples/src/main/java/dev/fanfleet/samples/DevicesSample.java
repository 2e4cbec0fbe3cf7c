package dev.fanfleet.samples;

import dev.fanfleet.accelerators.Accelerator;
import dev.fanfleet.accelerators.DeviceSelector;
import dev.fanfleet.accelerators.DiscoveryException;
import dev.fanfleet.accelerators.Inventory;
import dev.fanfleet.accelerators.Lease;
import dev.fanfleet.accelerators.Leases;
import dev.fanfleet.accelerators.Link;
import dev.fanfleet.accelerators.Mps;
import dev.fanfleet.accelerators.MpsDaemon;
import dev.fanfleet.accelerators.Selection;
import dev.fanfleet.accelerators.SelectionException;
import dev.fanfleet.core.Shell;
import dev.fanfleet.core.Size;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Lists this machine's accelerators, then shares example hosts among tenants and ranks. It uses no real device. */
public final class DevicesSample {
    private DevicesSample() {}

    public static void main(String[] arguments) throws IOException {
        run(Shell.local(), System.out);
    }

    static void run(Shell machine, PrintStream out) throws IOException {
        showInventory(machine, out);
        shareGaudis(out);
        shareGpus(out);
        chooseAmdGpus(out);
    }

    private static void showInventory(Shell machine, PrintStream out) {
        out.println("== This machine");
        try {
            Inventory inventory = Inventory.discover(machine);
            out.println(inventory);
            if (!inventory.cards().isEmpty()) {
                return;
            }
        } catch (DiscoveryException e) {
            out.println(e.getMessage());
        }
        out.println("\n== An example host instead (made up)");
        out.println(ExampleHosts.nvidia());
    }

    private static void shareGaudis(PrintStream out) throws IOException {
        out.println("\n== Two tenants on an example Gaudi node (made-up cards, real leases)");
        Path directory = Files.createTempDirectory("leases");
        Leases leases = Leases.builder()
                .directory(directory)
                .inventory(ExampleHosts::gaudi)
                .build();
        DeviceSelector four = DeviceSelector.gaudi().count(4).build();
        try (Lease first = leases.acquire(four);
                Lease second = leases.acquire(four)) {
            for (Lease tenant : List.of(first, second)) {
                out.println("docker run " + String.join(" ", tenant.selection().dockerArguments()) + " IMAGE");
            }
            try (Lease third = leases.acquire(four)) {
                throw new IllegalStateException("A third tenant was given " + third);
            } catch (SelectionException e) {
                out.println("\nA third tenant is refused:\n" + e.getMessage());
            }
        } finally {
            try (Stream<Path> files = Files.list(directory)) {
                for (Path file : files.toList()) {
                    Files.delete(file);
                }
            }
            Files.delete(directory);
        }
    }

    private static void shareGpus(PrintStream out) {
        out.println("\n== Eight ranks on two GPUs of the example host through MPS (the daemon is a stand-in)");
        Selection gpus = DeviceSelector.nvidia()
                .count(2)
                .minMemory(Size.gibibytes(40))
                .idle(true)
                .minLink(Link.nvLink(1))
                .build()
                .select(ExampleHosts.nvidia());
        out.println(gpus);
        Mps mps = Mps.builder()
                .threadPercentage(25)
                .memoryLimit(Size.gibibytes(16))
                .build();
        try (MpsDaemon daemon = mps.start(ExampleHosts.withMpsStandIn(), gpus)) {
            List<Accelerator> ranks = daemon.spread(8);
            for (int rank = 0; rank < ranks.size(); rank++) {
                out.println("rank " + rank + ": " + assignments(daemon.clientEnvironment(ranks.get(rank))));
            }
        }
    }

    private static void chooseAmdGpus(PrintStream out) {
        out.println("\n== Four free AMD GPUs that xGMI links, for two ranks (made-up cards)");
        Selection gpus = DeviceSelector.amd()
                .count(4)
                .minFreeMemory(Size.gibibytes(60))
                .minLink(Link.xgmi(1))
                .build()
                .select(ExampleHosts.amd());
        out.println(gpus);
        List<Selection> ranks = gpus.split(2);
        for (int rank = 0; rank < ranks.size(); rank++) {
            out.println("rank " + rank + ": " + assignments(ranks.get(rank).environment()));
        }
    }

    private static String assignments(Map<String, String> variables) {
        return variables.entrySet().stream().map(Object::toString).collect(Collectors.joining(" "));
    }
}
