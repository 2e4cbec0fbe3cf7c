package dev.fanfleet.accelerators.internal.parse;

import dev.fanfleet.accelerators.internal.device.DeviceNames;
import dev.fanfleet.accelerators.internal.device.PciAddresses;
import dev.fanfleet.core.internal.text.MessageText;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;

/**
 * Parses the CSV that nvidia-smi and hl-smi print. Columns are found by name, and lines outside a table are ignored.
 */
public final class QueryTable {
    private static final Pattern HEADING = Pattern.compile("([\\w.]+)(?: ?\\[[^\\]]*])?");
    private static final Pattern QUOTED = Pattern.compile("^\"(.*)\"$");
    private static final Set<String> NUMBERS = Set.of(
            "index", "module_id", "memory.total", "memory.free", "memory.used", "compute_cap", "utilization.gpu");
    private static final Set<String> WORDS = Set.of(
            "uuid", "name", "pci.bus_id", "driver_version", "compute_mode", "persistence_mode", "mig.mode.current");

    private QueryTable() {}

    /** Adds a card for each row. It skips the {@code foreign} lines, which another parser reads. */
    public static void read(InventoryAssembler listing, Predicate<String> foreign) {
        List<String> fields = List.of();
        for (String line : listing.lines()) {
            List<String> cells = cells(line);
            Optional<List<String>> header = header(cells);
            if (header.isPresent()) {
                fields = header.get();
            } else if (!fields.isEmpty() && !foreign.test(line) && isRow(fields, cells)) {
                if (cells.size() != fields.size()) {
                    String headings = MessageText.count(fields.size(), "heading");
                    throw listing.unreadable(
                            line, "has " + MessageText.count(cells.size(), "cell") + " under " + headings);
                }
                requireNames(listing, line, fields, cells);
                add(listing, fields, cells);
            }
        }
    }

    static boolean isHeader(String line) {
        return header(cells(line)).isPresent();
    }

    private static List<String> cells(String line) {
        return Arrays.stream(line.split(",", -1))
                .map(cell -> QUOTED.matcher(cell.strip()).replaceFirst("$1").strip())
                .toList();
    }

    private static Optional<List<String>> header(List<String> cells) {
        List<String> fields = cells.stream()
                .flatMap(cell -> CellParser.match(HEADING, cell).stream())
                .map(heading -> heading.group(1))
                .map(field -> isKnown(field.toLowerCase(Locale.ROOT)) ? field.toLowerCase(Locale.ROOT) : field)
                .toList();
        return Optional.of(fields)
                .filter(names -> names.size() == cells.size() && names.stream().anyMatch(QueryTable::isKnown));
    }

    private static boolean isKnown(String field) {
        return NUMBERS.contains(CardFields.canonical(field)) || WORDS.contains(CardFields.canonical(field));
    }

    /** Distinguishes a row from other text, such as a login banner, by whether the cells fit their headings. */
    private static boolean isRow(List<String> fields, List<String> cells) {
        long plausible = 0;
        long implausible = 0;
        for (int column = 0; column < Math.min(fields.size(), cells.size()); column++) {
            String field = CardFields.canonical(fields.get(column));
            String cell = cells.get(column);
            boolean checkable = NUMBERS.contains(field) || field.equals("uuid") || field.equals("pci.bus_id");
            if (checkable && !cell.isEmpty()) {
                boolean fits = !CellParser.known(cell) || looksLike(field, cell);
                plausible += fits ? 1 : 0;
                implausible += fits ? 0 : 1;
            }
        }
        boolean whole = cells.size() == fields.size() && cells.stream().anyMatch(cell -> !cell.isEmpty());
        return plausible > 0 ? whole || implausible == 0 || plausible > 1 : whole && implausible == 0;
    }

    /** An unreadable measurement is merely unknown, but an unreadable index or module id is an error. */
    private static void requireNames(InventoryAssembler listing, String line, List<String> fields, List<String> cells) {
        for (int column = 0; column < fields.size(); column++) {
            String field = CardFields.canonical(fields.get(column));
            String cell = cells.get(column);
            if (List.of("index", "module_id").contains(field)
                    && CellParser.known(cell)
                    && CellParser.number(cell).isEmpty()) {
                throw listing.unreadable(line, "has " + MessageText.quoted(cell) + " as its " + field);
            }
        }
    }

    private static boolean looksLike(String field, String cell) {
        return switch (field) {
            case "uuid" -> DeviceNames.isUuid(cell) && cell.contains("-");
            case "pci.bus_id" -> PciAddresses.find(cell).isPresent();
            default ->
                CellParser.number(cell).isPresent() || CellParser.size(cell).isPresent();
        };
    }

    private static void add(InventoryAssembler listing, List<String> fields, List<String> cells) {
        CardFields row = new CardFields();
        for (int column = 0; column < fields.size(); column++) {
            row.putProperty(fields.get(column), cells.get(column));
        }
        Optional<String> address = listing.merge(row).address();
        Optional<String> name = row.cell("uuid").or(() -> row.cell("index"));
        String which = address.isEmpty() && name.isPresent() ? "device " + name.get() + ": " : "";
        DeviceHealth.faultInRow(row.properties()).ifPresent(message -> listing.fault(address, which + message));
    }
}
