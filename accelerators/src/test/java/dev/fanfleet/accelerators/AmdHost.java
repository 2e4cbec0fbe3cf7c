package dev.fanfleet.accelerators;

import dev.fanfleet.accelerators.internal.profile.VendorProfile;
import dev.fanfleet.core.Command;
import dev.fanfleet.core.CommandResult;
import dev.fanfleet.core.Shell;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A host without tools whose {@code /sys} is a directory. Discovery's script runs on it in a real shell. */
final class AmdHost implements Shell {
    static final String NODES = "class/kfd/kfd/topology/nodes/";

    final Map<String, String> environment = new HashMap<>();
    private final Path sys;

    AmdHost(Path sys) {
        this.sys = sys;
    }

    /** Adds synthetic nodes for two CPUs. */
    AmdHost withCpus() {
        return with(NODES + "0/properties", "simd_count 0").with(NODES + "1/properties", "simd_count 0");
    }

    /** Adds a synthetic MI300X node, on the first CPU if its bus is below 0x80. */
    AmdHost withNode(int node, int bus, int function, long id) {
        return with(
                        NODES + node + "/properties",
                        "simd_count 1216",
                        "vendor_id 4098",
                        "device_id 29857",
                        "location_id " + (bus * 256 + function),
                        "domain 0",
                        "drm_render_minor " + (126 + node),
                        "unique_id " + Long.toUnsignedString(id))
                .withLink(node, bus / 0x80, 2, 20);
    }

    AmdHost withLink(int from, int to, int type, int weight) {
        return with(
                NODES + from + "/io_links/" + to + "/properties", "type " + type, "node_to " + to, "weight " + weight);
    }

    AmdHost withPciFile(int bus, String name, String... lines) {
        return with("bus/pci/drivers/amdgpu/0000:%02x:00.0/%s".formatted(bus, name), lines);
    }

    AmdHost with(String file, String... lines) {
        try {
            Files.createDirectories(sys.resolve(file).getParent());
            Files.write(sys.resolve(file), List.of(lines));
            return this;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public CommandResult run(Command command) {
        if (!command.program().equals("sh")) {
            return CommandResult.of(127, "", "not found");
        }
        return Shell.local()
                .run(Command.builder("sh")
                        .addArguments("-c", command.arguments().get(1).replace(" /sys/", " " + sys + "/"))
                        .removeEnvironment(VendorProfile.allDeviceVariables().toArray(String[]::new))
                        .putEnvironment(environment)
                        .build());
    }
}
