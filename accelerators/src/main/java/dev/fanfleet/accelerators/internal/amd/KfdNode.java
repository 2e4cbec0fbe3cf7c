package dev.fanfleet.accelerators.internal.amd;

import dev.fanfleet.accelerators.Link;
import dev.fanfleet.core.Size;
import java.math.BigInteger;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** A node of the kernel's KFD topology: a CPU, a whole GPU or a partition. */
record KfdNode(Sysfs files, int number, Map<String, String> properties) {
    private static final String AMD = "4098";
    private static final long XGMI = 11;
    private static final long WEIGHT_OF_HOP = 15;

    /** A partition's path also crosses its own card and the other's. */
    private static final long WEIGHT_WITHIN_CARDS = 26;

    /** The nodes whose properties could be read, in the order in which ROCm numbers them. */
    static List<KfdNode> all(Sysfs files) {
        return files.find("nodes/", "/properties").stream()
                .filter(file -> file.matches("nodes/\\d+/properties"))
                .map(file -> new KfdNode(files, Integer.parseInt(file.replaceAll("\\D", "")), files.values(file)))
                .sorted(Comparator.comparingInt(KfdNode::number))
                .toList();
    }

    boolean isCpu() {
        return value("simd_count").orElse(0L) == 0;
    }

    boolean isAmdGpu() {
        return !isCpu() && AMD.equals(properties.get("vendor_id"));
    }

    Optional<Long> value(String name) {
        return files.value(path("properties"), name);
    }

    /** The id that ROCm selects by. The number is unsigned, and 0 on a card that has none. */
    Optional<String> id() {
        return Optional.ofNullable(properties.get("unique_id"))
                .filter(id -> id.matches("[1-9]\\d{0,19}"))
                .map(id -> String.format("GPU-%016x", new BigInteger(id)));
    }

    /** The card's address. Old kernels give no domain. */
    Optional<String> pciAddress() {
        return value("location_id")
                .map(location -> String.format(
                        "%04x:%02x:%02x.0", value("domain").orElse(0L), location >> 8, (location >> 3) & 31));
    }

    /** The PCI function, which for a partition is its number on the card. */
    int function() {
        return (int) (value("location_id").orElse(0L) & 7);
    }

    /** Partitions have one address but for the function. With the same function, only their id shows that they share a card. */
    boolean isOnCardOf(KfdNode other) {
        return pciAddress().isPresent()
                && pciAddress().equals(other.pciAddress())
                && (function() != other.function() || id().equals(other.id()));
    }

    Optional<Size> memory() {
        return files.value(path("mem_banks/0/properties"), "size_in_bytes").map(Size::bytes);
    }

    Optional<Size> usedMemory() {
        return files.number(path("mem_banks/0/used_memory")).map(Size::bytes);
    }

    /** The nodes that this one has a link of any kind to. */
    List<Long> neighbours() {
        return links().stream()
                .flatMap(link -> files.value(link, "node_to").stream())
                .toList();
    }

    /** The xGMI links, by the node that they lead to. Only the weight shows how many hops a path has. */
    Map<Long, Link> xgmiLinks() {
        Map<Long, Link> links = new HashMap<>();
        for (String link : links()) {
            if (files.value(link, "type").orElse(0L) == XGMI) {
                long weight = files.value(link, "weight").orElse(WEIGHT_OF_HOP);
                long hops = (weight % WEIGHT_OF_HOP == 0 ? weight : weight - WEIGHT_WITHIN_CARDS) / WEIGHT_OF_HOP;
                files.value(link, "node_to")
                        .ifPresent(to -> links.put(to, Link.xgmi((int) Math.max(1, Math.min(hops, 63)))));
            }
        }
        return links;
    }

    private List<String> links() {
        return files.find(path("io_links/"), "/properties");
    }

    private String path(String file) {
        return "nodes/" + number + "/" + file;
    }
}
