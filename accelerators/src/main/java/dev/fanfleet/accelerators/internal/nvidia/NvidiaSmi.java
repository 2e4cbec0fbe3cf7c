package dev.fanfleet.accelerators.internal.nvidia;

import dev.fanfleet.accelerators.DiscoveryException;
import dev.fanfleet.accelerators.Inventory;
import dev.fanfleet.accelerators.Vendor;
import dev.fanfleet.accelerators.internal.device.PciAddresses;
import dev.fanfleet.accelerators.internal.parse.CardFields;
import dev.fanfleet.accelerators.internal.parse.InventoryAssembler;
import dev.fanfleet.accelerators.internal.parse.QueryTable;
import dev.fanfleet.core.internal.text.MessageText;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Parses the output of {@code nvidia-smi}. */
public final class NvidiaSmi {
    private static final String TOOL = "nvidia-smi";
    private static final Pattern LISTED = Pattern.compile("(GPU \\d+:|MIG \\d\\S*\\s+Device\\b).*");
    private static final Pattern GPU = Pattern.compile("GPU (\\d{1,9}):(.*)\\(UUID:([^()]*+)\\)");
    private static final Pattern SLICE =
            Pattern.compile("MIG (\\S+)\\s+Device\\s+(\\d{1,9}):\\s*\\(UUID:\\s*([^)\\s]+)\\)");
    private static final Pattern FAULT =
            Pattern.compile("(?i)(Unable to determine the device handle|WARNING: infoROM is corrupted).*");
    private static final Pattern FAILURE = Pattern.compile(
            "(?i)(Failed to initialize NVML|NVIDIA-SMI has failed|NVIDIA-SMI couldn't find|NVML library version).*");

    private NvidiaSmi() {}

    public static Inventory parse(String output) {
        InventoryAssembler listing = new InventoryAssembler(Vendor.NVIDIA, TOOL, output);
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
            throw new DiscoveryException(TOOL + " failed: " + MessageText.quoted(said) + ". " + remedy, null);
        }
    }

    /** Parses {@code nvidia-smi -L}, where a MIG slice belongs to the GPU listed before it. */
    private static void readList(InventoryAssembler listing) {
        CardFields parent = null;
        for (String line : listing.lines()) {
            Matcher gpu = GPU.matcher(line);
            Matcher slice = SLICE.matcher(line);
            if (gpu.matches()) {
                parent = listing.merge(new CardFields()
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
