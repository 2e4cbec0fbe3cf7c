package dev.fanfleet.oci.storage.internal.plan;

import dev.fanfleet.core.internal.text.Html;
import dev.fanfleet.core.internal.text.MessageText;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Draws a layout as a tree, with a box for each volume that shows its readers. A volume that has clones has a row of
 * its own, below and to the right of its parent. The clones that have none stand in rows beside their parent.
 */
public final class TreePicture {
    private static final int MOST_ROWS = 24;
    private static final int BOXES_PER_ROW = 10;
    private static final int BOX_WIDTH = 66;
    private static final int BOX_STEP = 70;
    private static final int LABEL_WIDTH = 62;
    private static final int INDENT = 68;
    private static final int ROW_STEP = 46;

    private final List<VolumeLayout.PlannedVolume> volumes;
    private final Map<Integer, List<Integer>> children;
    private final StringBuilder svg = new StringBuilder();
    private int rows;
    private int width;
    private int drawn;

    private TreePicture(List<VolumeLayout.PlannedVolume> volumes) {
        this.volumes = volumes;
        this.children = IntStream.range(1, volumes.size())
                .boxed()
                .collect(Collectors.groupingBy(n -> volumes.get(n).parent()));
    }

    public static String html(VolumeLayout layout) {
        TreePicture picture = new TreePicture(layout.volumes());
        picture.family(0, 1);
        int hidden = layout.volumes().size() - picture.drawn;
        return "<svg role=\"img\" aria-label=\"Volumes and their readers\" width=\"" + picture.width
                + "\" viewBox=\"0 0 " + picture.width + " " + picture.rows * ROW_STEP + "\">" + picture.svg + "</svg>"
                + (hidden == 0 ? "" : Html.element("p", "ff-muted", "and " + MessageText.count(hidden, "more clone")));
    }

    public static String name(int volume) {
        return volume == 0 ? "dataset" : "clone " + volume;
    }

    private void family(int parent, int x) {
        int top = rows++ * ROW_STEP;
        box(parent, x, top);
        List<Integer> all = children.getOrDefault(parent, List.of());
        String trunk = (x + 8) + " " + (top + 39) + "V";
        int left = x + BOX_WIDTH + LABEL_WIDTH;
        List<List<Integer>> lines =
                lines(all.stream().filter(n -> !children.containsKey(n)).toList());
        for (int n = 0; n < lines.size() && (n == 0 || rows < MOST_ROWS); n++) {
            int y = n == 0 ? top : rows++ * ROW_STEP;
            List<Integer> line = lines.get(n);
            VolumeLayout.PlannedVolume first = volumes.get(line.get(0));
            path((n == 0 ? (x + BOX_WIDTH) + " " : trunk) + (y + 20) + "H" + left);
            text(x + BOX_WIDTH + 7, y + 14, label(first));
            for (int column = 0; column < line.size(); column++) {
                box(line.get(column), left + column * BOX_STEP, y);
            }
        }
        for (int child : all) {
            if (children.containsKey(child) && rows < MOST_ROWS) {
                path(trunk + (rows * ROW_STEP + 20) + "H" + (x + INDENT));
                text(x + 13, rows * ROW_STEP + 14, label(volumes.get(child)));
                family(child, x + INDENT);
            }
        }
    }

    /** Each line holds clones of one round. */
    private List<List<Integer>> lines(List<Integer> clones) {
        List<List<Integer>> lines = new ArrayList<>();
        clones.stream()
                .collect(Collectors.groupingBy(n -> volumes.get(n).round(), TreeMap::new, Collectors.toList()))
                .forEach((round, made) -> {
                    for (int from = 0; from < made.size(); from += BOXES_PER_ROW) {
                        lines.add(made.subList(from, Math.min(made.size(), from + BOXES_PER_ROW)));
                    }
                });
        return lines;
    }

    private static String label(VolumeLayout.PlannedVolume clone) {
        return clone.exists() ? "existing" : "round " + clone.round();
    }

    private void box(int index, int x, int y) {
        VolumeLayout.PlannedVolume volume = volumes.get(index);
        String tone = index == 0 ? "ff-good" : volume.exists() ? "ff-plain" : "ff-accent";
        svg.append("<rect class=\"" + tone + "\" x=\"" + x + "\" y=\"" + (y + 1) + "\" width=\"" + BOX_WIDTH
                + "\" height=\"38\" rx=\"5\"/>");
        text(x + 5, y + 16, name(index));
        text(x + 5, y + 32, MessageText.count(volume.readers(), "node"));
        width = Math.max(width, x + BOX_STEP);
        drawn++;
    }

    private void path(String route) {
        svg.append("<path class=\"ff-line\" d=\"M" + route + "\"/>");
    }

    private void text(int x, int y, String text) {
        svg.append("<text x=\"" + x + "\" y=\"" + y + "\">" + Html.escape(text) + "</text>");
    }
}
