package dev.fanfleet.accelerators.internal.nvidia;

import dev.fanfleet.accelerators.Link;
import dev.fanfleet.accelerators.internal.parse.CardFields;
import dev.fanfleet.accelerators.internal.parse.CellParser;
import dev.fanfleet.accelerators.internal.parse.InventoryAssembler;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Parses {@code nvidia-smi topo -m}. Its tabs do not line up with its columns, and pasted copies lose them, so cells
 * are recognized by their content.
 */
final class TopologyMatrix {
    private static final Pattern ROW = Pattern.compile("GPU(\\d{1,9})\\s+(X|NV\\d+|PIX|PXB|PHB|NODE|SYS|SOC)(\\s.*)?");
    private static final Pattern GPU = Pattern.compile("GPU(\\d{1,9})");
    private static final Pattern NVLINK = Pattern.compile("NV([1-9]\\d{0,2})");
    private static final Pattern NIC_LEGEND = Pattern.compile("(NIC\\d+):\\s*(\\S+)");
    private static final Pattern CPUS = Pattern.compile("\\d[\\d,-]*");
    private static final Map<String, Link> PCIE = Map.of(
            "PIX", Link.PIX, "PXB", Link.PXB, "PHB", Link.PHB, "NODE", Link.NODE, "SYS", Link.SYS, "SOC", Link.SYS);

    private TopologyMatrix() {}

    static boolean owns(String line) {
        return GPU.matcher(line).lookingAt();
    }

    static void read(InventoryAssembler listing) {
        Map<String, String> nicNames = new HashMap<>();
        listing.lines()
                .forEach(line ->
                        CellParser.match(NIC_LEGEND, line).ifPresent(nic -> nicNames.put(nic.group(1), nic.group(2))));
        // The matrix may include a lost GPU, so it adds cards only if no other output listed any.
        boolean alone = listing.isEmpty();
        List<String> columns = List.of();
        for (String line : listing.lines()) {
            Matcher row = ROW.matcher(line);
            if (row.matches() && !columns.isEmpty()) {
                CardFields card = new CardFields().put("index", row.group(1));
                if (alone || listing.knows(card)) {
                    readRow(listing, line, columns, card);
                }
            } else if (line.matches("GPU\\d+\\s.*(CPU Affinity|GPU\\d).*")) {
                columns = words(line.replaceFirst("(CPU Affinity|NUMA Affinity|GPU NUMA ID).*", "")).stream()
                        .map(column -> nicNames.getOrDefault(column, column))
                        .toList();
            }
        }
    }

    private static void readRow(InventoryAssembler listing, String line, List<String> columns, CardFields card) {
        List<String> words = words(line);
        if (words.size() <= columns.size()) {
            throw listing.unreadable(line, "has fewer cells than the matrix has columns");
        }
        int index = Integer.parseInt(words.get(0).substring("GPU".length()));
        TreeMap<Link, List<String>> nics = new TreeMap<>();
        for (int i = 0; i < columns.size(); i++) {
            String column = columns.get(i);
            Optional<Link> link = link(words.get(i + 1));
            Matcher other = GPU.matcher(column);
            if (link.isPresent() && other.matches()) {
                listing.link(index, Integer.parseInt(other.group(1)), link.get());
            } else if (link.isPresent()) {
                nics.computeIfAbsent(link.get(), unused -> new ArrayList<>()).add(column);
            }
        }
        // If the affinity cells are empty, a single cell at the end is the GPU's own NUMA id, not a CPU list.
        List<String> affinity = words.subList(columns.size() + 1, words.size());
        if (affinity.size() > 1 || (affinity.size() == 1 && affinity.get(0).matches(".*[,-].*"))) {
            CellParser.match(CPUS, affinity.get(0)).ifPresent(cpus -> card.put("cpu_affinity", cpus.group()));
            affinity.stream().skip(1).findFirst().ifPresent(nodes -> card.put("numa_affinity", cpuNode(nodes)));
        }
        listing.merge(card)
                .nearestNics(nics.isEmpty() ? List.of() : nics.lastEntry().getValue());
    }

    /**
     * The CPU's NUMA node. On a GB200 the nodes of the GPU's memory follow it, as in {@code 1,18-33}. If the list
     * starts with a range, the node stays unknown.
     */
    private static String cpuNode(String nodes) {
        return nodes.split(",", 2)[0];
    }

    private static Optional<Link> link(String cell) {
        return CellParser.match(NVLINK, cell)
                .map(links -> Link.nvLink(Integer.parseInt(links.group(1))))
                .or(() -> Optional.ofNullable(PCIE.get(cell)));
    }

    private static List<String> words(String line) {
        return List.of(line.strip().split("\\s+", -1));
    }
}
