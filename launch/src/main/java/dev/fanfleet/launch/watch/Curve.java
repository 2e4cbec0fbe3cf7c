package dev.fanfleet.launch.watch;

import dev.fanfleet.core.internal.text.Html;
import dev.fanfleet.core.internal.text.MessageText;
import java.util.ArrayList;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.Locale;
import java.util.stream.DoubleStream;

/** The values of one name in the order in which they were printed. Past 512, neighbours are merged into their range. */
final class Curve {
    private static final int MOST_POINTS = 512;
    private static final double LEFT = 64;
    private static final double TOP = 24;
    private static final double WIDTH = 270;
    private static final double HEIGHT = 110;

    private final String name;
    private List<DoubleSummaryStatistics> points = new ArrayList<>();
    private long valuesPerPoint = 1;
    private long count;
    private String latest = "";
    private boolean changed;

    Curve(String name) {
        this.name = name;
    }

    String name() {
        return name;
    }

    long count() {
        return count;
    }

    boolean hasChanged() {
        return changed;
    }

    /** A value that is not finite has no place on the curve, but is shown as the latest. */
    void add(String printed) {
        changed |= count > 0 && !printed.equals(latest);
        latest = printed;
        if (count++ % valuesPerPoint == 0) {
            if (points.size() == MOST_POINTS) {
                halve();
            }
            points.add(new DoubleSummaryStatistics());
        }
        double value = printed.matches("(?i)-?(nan|inf)") ? Double.NaN : Double.parseDouble(printed);
        if (Double.isFinite(value)) {
            points.get(points.size() - 1).accept(value);
        }
    }

    private void halve() {
        List<DoubleSummaryStatistics> merged = new ArrayList<>();
        for (int index = 0; index < points.size(); index += 2) {
            points.get(index).combine(points.get(index + 1));
            merged.add(points.get(index));
        }
        points = merged;
        valuesPerPoint *= 2;
    }

    String toSvg() {
        DoubleSummaryStatistics all = new DoubleSummaryStatistics();
        points.forEach(all::combine);
        return Html.format(
                        "<svg role=\"img\" aria-label=\"The curve of %s\" width=\"340\" viewBox=\"0 0 340 156\">", name)
                + text(LEFT, 13, "start", name + " = " + latest)
                + Html.format("<path class=\"ff-line\" d=\"M%.0f %.0fv%.0fh%.0f\"/>", LEFT, TOP, HEIGHT, WIDTH)
                + (all.getCount() == 0 ? "" : line(all.getMin(), all.getMax()))
                + text(LEFT + WIDTH, TOP + HEIGHT + 16, "end", MessageText.count(count, "value"))
                + "</svg>";
    }

    private String line(double least, double most) {
        StringBuilder corners = new StringBuilder();
        for (int index = 0; index < points.size(); index++) {
            DoubleSummaryStatistics point = points.get(index);
            double x = LEFT + WIDTH * index / Math.max(1, points.size() - 1);
            DoubleStream.of(point.getMax(), point.getMin())
                    .filter(Double::isFinite)
                    .distinct()
                    .forEach(value -> corners.append(Html.format(
                            "%.1f,%.1f ", x, TOP + HEIGHT * (most > least ? (most - value) / (most - least) : 0.5))));
        }
        return "<polyline class=\"ff-curve\" points=\"" + corners + "\"/>"
                + text(LEFT - 6, TOP + 8, "end", rounded(most)) + text(LEFT - 6, TOP + HEIGHT, "end", rounded(least));
    }

    private static String rounded(double value) {
        return String.format(Locale.ROOT, "%.4g", value).replaceFirst("(\\.\\d*?[1-9])0+(?=e|$)|\\.0+(?=e|$)", "$1");
    }

    private static String text(double x, double y, String anchor, String text) {
        return Html.format("<text x=\"%.0f\" y=\"%.0f\" text-anchor=\"%s\">%s</text>", x, y, anchor, text);
    }
}
