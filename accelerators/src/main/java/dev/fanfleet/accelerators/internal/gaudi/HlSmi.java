package dev.fanfleet.accelerators.internal.gaudi;

import dev.fanfleet.accelerators.Inventory;
import dev.fanfleet.accelerators.Vendor;
import dev.fanfleet.accelerators.internal.parse.CardFields;
import dev.fanfleet.accelerators.internal.parse.CellParser;
import dev.fanfleet.accelerators.internal.parse.InventoryAssembler;
import dev.fanfleet.accelerators.internal.parse.QueryTable;
import java.util.regex.Pattern;

/** Parses the output of {@code hl-smi}. */
public final class HlSmi {
    private static final String TOOL = "hl-smi";
    private static final Pattern AFFINITY = Pattern.compile("(\\d{1,9})\\s+(\\d[\\d,\\s-]*|N/A)\\s(-?\\d{1,9}|N/A)");

    private HlSmi() {}

    public static Inventory parse(String output) {
        InventoryAssembler listing = new InventoryAssembler(Vendor.GAUDI, TOOL, output);
        QueryTable.read(listing, AFFINITY.asMatchPredicate());
        // In a container the topology may list modules that the query does not. Those are not accessible.
        boolean alone = listing.isEmpty();
        listing.lines().stream()
                .dropWhile(line -> !line.startsWith("modID"))
                .flatMap(line -> CellParser.match(AFFINITY, line).stream())
                .map(row -> new CardFields()
                        .put("module_id", row.group(1))
                        .put("cpu_affinity", row.group(2).replaceAll("\\s", ""))
                        .put("numa_affinity", row.group(3)))
                .filter(card -> alone || listing.knows(card))
                .forEach(listing::merge);
        return listing.toInventory();
    }
}
