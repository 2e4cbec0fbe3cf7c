package dev.fanfleet.oci.storage.internal.plan;

import dev.fanfleet.core.internal.text.Html;
import dev.fanfleet.core.internal.text.Words;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Draws a layout: a row for each parent, and a box for each volume that shows its readers. */
public final class TreePicture {
    private static final int MOST_ROWS = 24;
    private static final int BOXES_PER_ROW = 10;
    private static final int BOX_STEP = 70;
    private static final int MARGIN = 116;
    private static final int ROW_STEP = 46;

    private TreePicture() {}

    public static String html(Layout layout) {
        List<Layout.Part> parts = layout.parts();
        Map<List<Integer>, List<Integer>> families = IntStream.range(1, parts.size())
                .boxed()
                .collect(Collectors.groupingBy(
                        n -> List.of(parts.get(n).round(), parts.get(n).parent()),
                        LinkedHashMap::new,
                        Collectors.toList()));
        StringBuilder svg = new StringBuilder(box(parts, 0, 1, 0));
        int row = 1;
        int drawn = 1;
        for (List<Integer> family : families.values()) {
            for (int from = 0; from < family.size() && row < MOST_ROWS; from += BOXES_PER_ROW, row++) {
                List<Integer> line = family.subList(from, Math.min(family.size(), from + BOXES_PER_ROW));
                Layout.Part first = parts.get(line.get(0));
                int y = row * ROW_STEP;
                svg.append(text(14, y + 16, first.exists() ? "existing" : "round " + first.round()))
                        .append(text(14, y + 33, first.exists() ? "clones" : "from " + name(first.parent())))
                        .append(branch(first.parent() == 0, y + 20));
                for (int column = 0; column < line.size(); column++) {
                    svg.append(box(parts, line.get(column), MARGIN + column * BOX_STEP, y));
                }
                drawn += line.size();
            }
        }
        int width = MARGIN + BOX_STEP * Math.min(BOXES_PER_ROW, parts.size() - 1);
        return "<svg role=\"img\" aria-label=\"Volumes and their readers\" width=\"" + width + "\" viewBox=\"0 0 "
                + width + " " + row * ROW_STEP + "\">" + svg + "</svg>"
                + (drawn < parts.size()
                        ? Html.element("p", "ff-muted", "and " + Words.count(parts.size() - drawn, "more clone"))
                        : "");
    }

    public static String name(int part) {
        return part == 0 ? "dataset" : "clone " + part;
    }

    /** The dataset's own clones hang on one trunk; other rows name their parent. */
    private static String branch(boolean ofDataset, int y) {
        return "<path class=\"ff-line\" d=\"" + (ofDataset ? "M7 39V" : "M14 ") + y + "H" + MARGIN + "\"/>";
    }

    private static String box(List<Layout.Part> parts, int index, int x, int y) {
        Layout.Part part = parts.get(index);
        String tone = index == 0 ? "ff-good" : part.exists() ? "ff-plain" : "ff-accent";
        return "<rect class=\"" + tone + "\" x=\"" + x + "\" y=\"" + (y + 1)
                + "\" width=\"66\" height=\"38\" rx=\"5\"/>" + text(x + 5, y + 16, name(index))
                + text(x + 5, y + 32, Words.count(part.readers(), "node"));
    }

    private static String text(int x, int y, String text) {
        return "<text x=\"" + x + "\" y=\"" + y + "\">" + Html.escape(text) + "</text>";
    }
}
