package dev.fanfleet.accelerators.internal.nvidia;

import dev.fanfleet.accelerators.DiscoveryException;
import dev.fanfleet.accelerators.Inventory;
import dev.fanfleet.accelerators.Vendor;
import dev.fanfleet.accelerators.internal.device.PciAddresses;
import dev.fanfleet.accelerators.internal.parse.Draft;
import dev.fanfleet.accelerators.internal.parse.Listing;
import dev.fanfleet.accelerators.internal.parse.QueryTable;
import dev.fanfleet.accelerators.internal.platform.Tool;
import dev.fanfleet.core.CommandResult;
import dev.fanfleet.core.Shell;
import dev.fanfleet.core.internal.text.Words;
import java.time.Duration;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Runs and reads {@code nvidia-smi}. */
final class NvidiaSmi {
    private static final String TOOL = "nvidia-smi";
    private static final List<String> FIELDS = List.of(
            "index",
            "uuid",
            "name",
            "pci.bus_id",
            "driver_version",
            "memory.total",
            "memory.free",
            "memory.used",
            "utilization.gpu",
            "compute_mode",
            "persistence_mode",
            "mig.mode.current",
            "compute_cap",
            "gpu_recovery_action");

    private static final Pattern LISTED = Pattern.compile("(GPU \\d+:|MIG \\d\\S*\\s+Device\\b).*");
    private static final Pattern GPU = Pattern.compile("GPU (\\d{1,9}):(.*)\\(UUID:([^()]*+)\\)");
    private static final Pattern SLICE =
            Pattern.compile("MIG (\\S+)\\s+Device\\s+(\\d{1,9}):\\s*\\(UUID:\\s*([^)\\s]+)\\)");
    private static final Pattern FAULT =
            Pattern.compile("(?i)(Unable to determine the device handle|WARNING: infoROM is corrupted).*");
    private static final Pattern FAILURE = Pattern.compile(
            "(?i)(Failed to initialize NVML|NVIDIA-SMI has failed|NVIDIA-SMI couldn't find|NVML library version).*");

    private NvidiaSmi() {}

    static Inventory discover(Shell shell, Duration timeLimit) {
        Tool tool = new Tool(TOOL, shell, timeLimit);
        return tool.query(FIELDS, fields -> new String[] {"--query-gpu=" + fields, "--format=csv"})
                .map(query -> {
                    // Only -L shows MIG slices, and it still lists the healthy GPUs when the query gives up at a lost
                    // one.
                    CommandResult list = tool.run("-L");
                    return tool.read(Vendor.NVIDIA, List.of(query, list), "topo", "-m");
                })
                .orElseGet(() -> Inventory.builder().build());
    }

    static Inventory parse(String output) {
        Listing listing = new Listing(Vendor.NVIDIA, TOOL, output);
        refuseFailure(listing.lines());
        QueryTable.read(
                listing, LISTED.asMatchPredicate().or(FAULT.asMatchPredicate()).or(TopologyMatrix::owns));
        readList(listing);
        TopologyMatrix.read(listing);
        listing.lines().stream()
                .filter(FAULT.asMatchPredicate())
                .forEach(line -> listing.fault(PciAddresses.find(line), line));
        return listing.toInventory();
    }

    private static void refuseFailure(List<String> lines) {
        String said =
                lines.stream().filter(FAILURE.asMatchPredicate()).distinct().collect(Collectors.joining("; "));
        if (!said.isEmpty()) {
            String remedy = said.contains("mismatch")
                    ? "The driver was upgraded but not reloaded: reboot the host."
                    : "Check that the driver is loaded and, in a container, that it still has its GPUs.";
            throw new DiscoveryException(TOOL + " failed: " + Words.quoted(said) + ". " + remedy, null);
        }
    }

    /** Only the order of the lines tells a slice's parent. */
    private static void readList(Listing listing) {
        Draft parent = null;
        for (String line : listing.lines()) {
            Matcher gpu = GPU.matcher(line);
            Matcher slice = SLICE.matcher(line);
            if (gpu.matches()) {
                parent = listing.merge(new Draft()
                        .put("index", gpu.group(1))
                        .put("name", gpu.group(2).strip())
                        .put("uuid", gpu.group(3).strip()));
            } else if (slice.matches() && parent != null) {
                parent.addSlice(Integer.parseInt(slice.group(2)), slice.group(1), slice.group(3));
            } else if (slice.matches()) {
                throw listing.unreadable(line, "follows no GPU");
            } else if (LISTED.matcher(line).matches() && (line.contains("(U") || listing.isEmpty())) {
                throw listing.unreadable(line, "is cut off or damaged");
            }
        }
    }
}
