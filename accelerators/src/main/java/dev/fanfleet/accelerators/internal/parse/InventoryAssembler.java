package dev.fanfleet.accelerators.internal.parse;

import dev.fanfleet.accelerators.Accelerator;
import dev.fanfleet.accelerators.DeviceFault;
import dev.fanfleet.accelerators.DiscoveryException;
import dev.fanfleet.accelerators.Inventory;
import dev.fanfleet.accelerators.Link;
import dev.fanfleet.accelerators.Vendor;
import dev.fanfleet.core.InvalidValueException;
import dev.fanfleet.core.internal.text.LauncherLabels;
import dev.fanfleet.core.internal.text.MessageText;
import dev.fanfleet.core.internal.text.TextLimit;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;

/** Merges several outputs of one tool into one inventory. */
public final class InventoryAssembler {
    private record Edge(int from, int to, Link link) {}

    private static final TextLimit LIMIT = new TextLimit(1 << 22, 50_000, 1 << 16);
    private static final int MOST_DEVICES = 512;
    private static final int MOST_FIELDS = 1024;

    private static final Pattern NO_DEVICES = Pattern.compile("(?im)^\\s*no (devices|AIPs?) (were )?(found|available)");

    private static final Pattern NUMBER_CELL = Pattern.compile("(?m)(^|[,\\t] ?)\\d");

    private final Vendor vendor;
    private final String tool;
    private final List<String> lines;
    private final List<CardFields> cards = new ArrayList<>();
    private final List<Edge> edges = new ArrayList<>();
    private final Map<String, DeviceFault> faults = new LinkedHashMap<>();

    public InventoryAssembler(Vendor vendor, String tool, String output) {
        this.vendor = vendor;
        this.tool = tool;
        this.lines = ToolOutput.lines(tool, output);
    }

    /** The outputs as one text, if together they are within the limits. */
    public static String join(String... outputs) {
        LIMIT.excess(outputs).ifPresent(excess -> {
            throw pastLimit(excess);
        });
        return String.join("\n", outputs);
    }

    private static DiscoveryException pastLimit(String excess) {
        return new DiscoveryException(
                "The tool's output has " + excess + ", which is the limit. Pass the output of one run on one host.",
                null);
    }

    /** The output's lines, stripped, and without blank lines, terminal escapes or a launcher's labels. */
    public List<String> lines() {
        return lines;
    }

    /** Adds the fields to the card that they identify, or as a new card, and returns that card. */
    public CardFields merge(CardFields draft) {
        CardFields card = cards.stream().filter(draft::isSameCard).findFirst().orElseGet(() -> add(draft));
        card.mergeFrom(draft);
        if (card.properties().size() > MOST_FIELDS) {
            throw pastLimit("more than " + MessageText.count(MOST_FIELDS, "field") + " for one card");
        }
        return card;
    }

    private CardFields add(CardFields card) {
        cards.add(card);
        requireDeviceLimit(cards.size());
        return card;
    }

    private static void requireDeviceLimit(int devices) {
        if (devices > MOST_DEVICES) {
            throw pastLimit("more than " + MessageText.count(MOST_DEVICES, "device"));
        }
    }

    public boolean knows(CardFields draft) {
        return cards.stream().anyMatch(card -> card.isSameCard(draft));
    }

    public boolean isEmpty() {
        return cards.isEmpty();
    }

    public void link(int fromIndex, int toIndex, Link link) {
        edges.add(new Edge(fromIndex, toIndex, link));
    }

    /** Keeps one fault for each address, because every command repeats the same message. */
    public void fault(Optional<String> address, String message) {
        faults.putIfAbsent(
                address.orElse(message),
                address.map(at -> DeviceFault.at(vendor, at, message))
                        .orElseGet(() -> DeviceFault.of(vendor, message)));
    }

    public DiscoveryException unreadable(String line, String problem) {
        return new DiscoveryException(
                "Cannot read this line of " + tool + ", which " + problem + ": " + MessageText.quoted(line), null);
    }

    public Inventory toInventory() {
        String text = String.join("\n", lines);
        if (cards.isEmpty() && faults.isEmpty() && !NO_DEVICES.matcher(text).find()) {
            String printed = lines.isEmpty() ? "nothing" : MessageText.quoted(MessageText.lastLines(text));
            String hint = ToolOutput.unknownLabel(lines)
                    .map(label -> " " + LauncherLabels.adviceOnUnknown(label))
                    .orElse(
                            NUMBER_CELL.matcher(text).find()
                                    ? " CSV must have its header, and commas between cells."
                                    : "");
            throw new DiscoveryException(
                    tool + " listed no device and did not say that there is none. It printed " + printed + "." + hint,
                    null);
        }
        try {
            return build();
        } catch (InvalidValueException e) {
            throw new DiscoveryException("Cannot use what " + tool + " printed: " + e.getMessage(), e);
        }
    }

    private Inventory build() {
        requireDeviceLimit(
                cards.size() + cards.stream().mapToInt(CardFields::sliceCount).sum());
        Inventory.Builder inventory = Inventory.builder();
        Map<Integer, Accelerator> byIndex = new HashMap<>();
        cards.sort(
                Comparator.comparing((CardFields draft) -> draft.number("index").orElse(Integer.MAX_VALUE))
                        .thenComparing(draft -> draft.number("module_id").orElse(Integer.MAX_VALUE)));
        for (CardFields draft : cards) {
            Accelerator card = draft.card(vendor);
            inventory.addDevices(card).addDevices(draft.slices(card));
            card.index().ifPresent(index -> byIndex.putIfAbsent(index, card));
        }
        for (Edge edge : edges) {
            Accelerator from = byIndex.get(edge.from());
            Accelerator to = byIndex.get(edge.to());
            if (from != null && to != null && edge.from() != edge.to()) {
                inventory.putLink(from, to, edge.link());
            }
        }
        faults.values().forEach(inventory::addFaults);
        return inventory.build();
    }
}
