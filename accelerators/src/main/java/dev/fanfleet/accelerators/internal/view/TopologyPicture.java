package dev.fanfleet.accelerators.internal.view;

import dev.fanfleet.accelerators.Accelerator;
import dev.fanfleet.accelerators.Inventory;
import dev.fanfleet.accelerators.Link;
import dev.fanfleet.accelerators.internal.device.DeviceNames;
import dev.fanfleet.accelerators.internal.parse.DeviceHealth;
import dev.fanfleet.accelerators.internal.profile.VendorProfile;
import dev.fanfleet.core.internal.text.Html;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.stream.IntStream;

/**
 * Draws the cards in a row as SVG, framed by NUMA node, with their slices inside and their links below.
 */
final class TopologyPicture {
    private static final int WIDTH = 96;
    private static final int STEP = WIDTH + 16;
    private static final int TOP = 26;
    private static final int CARD_HEIGHT = 44;
    private static final int SLICE_HEIGHT = 22;
    private static final int LANE = 22;
    private static final int LONGEST_LABEL = 13;

    private static final String OPEN_SVG = "<svg xmlns=\"http://www.w3.org/2000/svg\" role=\"img\""
            + " aria-label=\"Device topology\" width=\"%d\" height=\"%d\" viewBox=\"0 0 %1$d %2$d\">";
    private static final String RECTANGLE =
            "<rect class=\"%s\" x=\"%d\" y=\"%d\" width=\"%d\" height=\"%d\" rx=\"5\"/>";
    private static final String TEXT = "<text class=\"%s\" text-anchor=\"%s\" x=\"%d\" y=\"%d\">%s</text>";
    private static final String LINE = "<path class=\"%s\" stroke-width=\"2\" d=\"M%d %dH%d\"/>";
    private static final String DOT = "<circle class=\"%s\" stroke-width=\"2\" cx=\"%d\" cy=\"%d\" r=\"4\"/>";

    private final Inventory inventory;
    private final List<Accelerator> marked;
    private final List<Accelerator> cards;
    private final List<String> lost;
    private final int bottom;
    private final StringBuilder svg = new StringBuilder();

    TopologyPicture(Inventory inventory, List<Accelerator> marked) {
        this.inventory = inventory;
        this.marked = marked;
        this.cards = inventory.cards().stream()
                .sorted(Comparator.comparing(
                                (Accelerator card) -> card.numaNode().orElse(Integer.MAX_VALUE))
                        .thenComparing(card -> card.moduleId().orElse(-1)))
                .toList();
        this.lost = inventory.faults().stream()
                .flatMap(fault -> fault.pciAddress().stream())
                .filter(address ->
                        cards.stream().noneMatch(card -> card.pciAddress().equals(Optional.of(address))))
                .toList();
        int mostSlices = cards.stream()
                .mapToInt(card -> slices(inventory, card).size())
                .max()
                .orElse(0);
        this.bottom = TOP + CARD_HEIGHT + SLICE_HEIGHT * mostSlices;
    }

    static List<Accelerator> slices(Inventory inventory, Accelerator card) {
        return inventory.devices().stream()
                .filter(device -> device.parent().isPresent() && DeviceNames.overlap(device, card))
                .toList();
    }

    String toHtml() {
        int columns = cards.size() + lost.size();
        if (columns == 0) {
            return "";
        }
        drawNumaNodes();
        IntStream.range(0, cards.size()).forEach(this::drawCard);
        for (int i = 0; i < lost.size(); i++) {
            drawBox(cards.size() + i, "ff-bad", "lost", lost.get(i));
        }
        int lanes = drawLinks();
        int width = columns * STEP + 2;
        int height = bottom + 12 + lanes * LANE;
        return Html.format(OPEN_SVG, width, height) + svg + "</svg>";
    }

    private void drawNumaNodes() {
        for (int first = 0, end = 1; end <= cards.size(); end++) {
            OptionalInt node = cards.get(first).numaNode();
            if (end == cards.size() || !cards.get(end).numaNode().equals(node)) {
                if (node.isPresent()) {
                    rectangle("ff-line", first * STEP + 3, 1, (end - first) * STEP - 4, bottom + 6);
                    text("ff-muted", "start", left(first), 18, "NUMA " + node.getAsInt());
                }
                first = end;
            }
        }
    }

    private void drawCard(int column) {
        Accelerator card = cards.get(column);
        boolean faulty = inventory.faults().stream().anyMatch(fault -> DeviceHealth.isAt(fault, card));
        String model = card.model().orElse("").replaceFirst("^(NVIDIA (GeForce )?|AMD (Instinct )?)", "");
        String name = VendorProfile.of(card.vendor()).nouns().name(card);
        drawBox(column, faulty ? "ff-bad" : tone(card), tick(card) + name, model);
        int y = TOP + CARD_HEIGHT - 2;
        for (Accelerator slice : slices(inventory, card)) {
            rectangle(tone(slice), left(column) + 4, y, WIDTH - 8, SLICE_HEIGHT - 3);
            String label = tick(slice) + slice.migProfile().orElse("");
            text("", "middle", middle(column), y + 14, shorten(label));
            y += SLICE_HEIGHT;
        }
    }

    private void drawBox(int column, String tone, String name, String detail) {
        rectangle(tone, left(column), TOP, WIDTH, bottom - TOP);
        text("", "middle", middle(column), TOP + 18, shorten(name));
        text("ff-muted", "middle", middle(column), TOP + 35, shorten(detail));
    }

    /** Draws one bar for each group of equally linked cards, so an NVSwitch of eight GPUs is one line instead of 28. */
    private int drawLinks() {
        List<Integer> laneEnds = new ArrayList<>();
        for (LinkGroups.LinkGroup group : LinkGroups.of(inventory, cards)) {
            int first = group.columns().get(0);
            int last = group.columns().get(group.columns().size() - 1);
            int lane = IntStream.range(0, laneEnds.size())
                    .filter(free -> laneEnds.get(free) < first)
                    .findFirst()
                    .orElse(laneEnds.size());
            if (lane == laneEnds.size()) {
                laneEnds.add(last);
            }
            laneEnds.set(lane, last);
            int y = bottom + 8 + (lane + 1) * LANE - 4;
            String tone = group.link().compareTo(Link.PIX) > 0 ? "ff-good" : "ff-plain";
            svg.append(Html.format(LINE, tone, middle(first), y, middle(last)));
            group.columns().forEach(column -> svg.append(Html.format(DOT, tone, middle(column), y)));
            text("ff-muted", "start", middle(first) + 10, y - 4, group.link().toString());
        }
        return laneEnds.size();
    }

    private String tone(Accelerator device) {
        return marked.contains(device) ? "ff-accent" : "ff-plain";
    }

    /** Marks a selected device with a tick, so that the picture does not rely on colour alone. */
    private String tick(Accelerator device) {
        return marked.contains(device) ? "\u2713 " : "";
    }

    private void rectangle(String classes, int x, int y, int width, int height) {
        svg.append(Html.format(RECTANGLE, classes, x, y, width, height));
    }

    private void text(String classes, String anchor, int x, int y, String text) {
        svg.append(Html.format(TEXT, classes, anchor, x, y, text));
    }

    private static String shorten(String label) {
        return label.codePointCount(0, label.length()) <= LONGEST_LABEL
                ? label
                : label.substring(0, label.offsetByCodePoints(0, LONGEST_LABEL - 3)) + "\u2026";
    }

    private static int left(int column) {
        return column * STEP + 9;
    }

    private static int middle(int column) {
        return left(column) + WIDTH / 2;
    }
}
