package dev.fanfleet.accelerators.internal.gaudi;

import dev.fanfleet.accelerators.Inventory;
import dev.fanfleet.accelerators.Vendor;
import dev.fanfleet.accelerators.internal.parse.Cells;
import dev.fanfleet.accelerators.internal.parse.Draft;
import dev.fanfleet.accelerators.internal.parse.Listing;
import dev.fanfleet.accelerators.internal.parse.QueryTable;
import dev.fanfleet.accelerators.internal.platform.Tool;
import dev.fanfleet.core.Shell;
import java.time.Duration;
import java.util.List;
import java.util.regex.Pattern;

/** Runs and reads {@code hl-smi}. */
final class HlSmi {
    private static final String TOOL = "hl-smi";
    private static final List<String> FIELDS = List.of(
            "index",
            "module_id",
            "uuid",
            "name",
            "bus_id",
            "driver_version",
            "memory.total",
            "memory.free",
            "memory.used",
            "utilization.aip");
    private static final Pattern AFFINITY = Pattern.compile("(\\d{1,9})\\s+(\\d[\\d,\\s-]*|N/A)\\s(-?\\d{1,9}|N/A)");

    private HlSmi() {}

    static Inventory discover(Shell shell, Duration timeLimit) {
        Tool tool = new Tool(TOOL, shell, timeLimit);
        return tool.query(FIELDS, fields -> new String[] {"-Q", fields, "-f", "csv"})
                .map(query -> tool.read(Vendor.GAUDI, List.of(query), "topo", "-c", "-N"))
                .orElseGet(() -> Inventory.builder().build());
    }

    static Inventory parse(String output) {
        Listing listing = new Listing(Vendor.GAUDI, TOOL, output);
        QueryTable.read(listing, AFFINITY.asMatchPredicate());
        // In a container the topology may name modules that the query does not, and those are not ours.
        boolean alone = listing.isEmpty();
        listing.lines().stream()
                .dropWhile(line -> !line.startsWith("modID"))
                .flatMap(line -> Cells.match(AFFINITY, line).stream())
                .map(row -> new Draft()
                        .put("module_id", row.group(1))
                        .put("cpu_affinity", row.group(2).replaceAll("\\s", ""))
                        .put("numa_affinity", row.group(3)))
                .filter(card -> alone || listing.knows(card))
                .forEach(listing::merge);
        return listing.toInventory();
    }
}
