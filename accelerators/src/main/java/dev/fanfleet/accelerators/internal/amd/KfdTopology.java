package dev.fanfleet.accelerators.internal.amd;

import dev.fanfleet.accelerators.Accelerator;
import dev.fanfleet.accelerators.DiscoveryException;
import dev.fanfleet.accelerators.Inventory;
import dev.fanfleet.accelerators.Link;
import dev.fanfleet.core.InvalidValueException;
import dev.fanfleet.core.internal.text.MessageText;
import dev.fanfleet.core.internal.text.Resources;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Builds an inventory from the kernel's KFD topology. */
public final class KfdTopology {
    /** Prints what {@link #parse} reads. */
    public static final String SCRIPT = Resources.text(KfdTopology.class, "kfd.sh");

    private static final int MOST_NODES = 512;

    private KfdTopology() {}

    public static Inventory parse(String output) {
        Sysfs files = new Sysfs(output);
        List<KfdNode> nodes = KfdNode.all(files);
        if (nodes.isEmpty()) {
            throw new DiscoveryException(
                    "The text has no line such as nodes/0/properties:simd_count 0, which grep -H prints in"
                            + " /sys/class/kfd/kfd/topology. It ends: "
                            + MessageText.quoted(MessageText.lastLines(output)),
                    null);
        }
        if (nodes.size() > MOST_NODES) {
            throw new DiscoveryException(
                    "The KFD topology has more than " + MOST_NODES + " nodes, which is the limit.", null);
        }
        try {
            return inventory(cards(files, nodes), nodes);
        } catch (InvalidValueException e) {
            throw new DiscoveryException("Cannot use the KFD topology: " + e.getMessage(), e);
        }
    }

    private static List<AmdCard> cards(Sysfs files, List<KfdNode> nodes) {
        List<List<KfdNode>> cards = new ArrayList<>();
        for (KfdNode node : nodes.stream().filter(KfdNode::isAmdGpu).toList()) {
            cards.stream()
                    .filter(card -> node.isOnCardOf(card.get(0)))
                    .findFirst()
                    .ifPresentOrElse(card -> card.add(node), () -> cards.add(new ArrayList<>(List.of(node))));
        }
        return cards.stream().map(card -> new AmdCard(files, card)).toList();
    }

    private static Inventory inventory(List<AmdCard> cards, List<KfdNode> nodes) {
        // KFD gives each NUMA node's CPUs a node of the same number.
        Set<Long> cpus = nodes.stream()
                .filter(KfdNode::isCpu)
                .map(node -> (long) node.number())
                .collect(Collectors.toSet());
        List<Optional<String>> ids = cards.stream().map(AmdCard::id).toList();
        Inventory.Builder inventory = Inventory.builder();
        List<Accelerator> gpus = new ArrayList<>();
        for (AmdCard card : cards) {
            List<Accelerator> devices = card.devices(
                    gpus.size(),
                    card.id().filter(id -> Collections.frequency(ids, Optional.of(id)) == 1),
                    card.first().neighbours().stream().filter(cpus::contains).findFirst());
            gpus.add(devices.get(0));
            inventory.addDevices(devices);
            card.fault().ifPresent(inventory::addFaults);
        }
        for (int one = 0; one < cards.size(); one++) {
            Map<Long, Link> xgmi = new HashMap<>();
            cards.get(one).nodes().forEach(node -> xgmi.putAll(node.xgmiLinks()));
            for (int other = one + 1; other < cards.size(); other++) {
                Accelerator from = gpus.get(one);
                Accelerator to = gpus.get(other);
                cards.get(other).nodes().stream()
                        .flatMap(node -> Stream.ofNullable(xgmi.get((long) node.number())))
                        .findFirst()
                        .or(() -> pcieLink(from, to))
                        .ifPresent(link -> inventory.putLink(from, to, link));
            }
        }
        return inventory.build();
    }

    /** KFD does not show the PCIe switches, so a path within a NUMA node counts as the longest that it can be. */
    private static Optional<Link> pcieLink(Accelerator one, Accelerator other) {
        return one.numaNode().isEmpty() || other.numaNode().isEmpty()
                ? Optional.empty()
                : Optional.of(one.numaNode().equals(other.numaNode()) ? Link.NODE : Link.SYS);
    }
}
