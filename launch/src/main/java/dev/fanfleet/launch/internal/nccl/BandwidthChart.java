package dev.fanfleet.launch.internal.nccl;

import dev.fanfleet.core.Size;
import dev.fanfleet.core.internal.text.Html;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.OptionalDouble;
import java.util.SortedMap;

/** Bus bandwidth by message size, as SVG bars. */
public final class BandwidthChart {
    private static final double LEFT = 50;
    private static final double WIDTH = 560;
    private static final double TOP = 24;
    private static final double HEIGHT = 180;
    private static final int MOST_LABELS = 8;

    private final StringBuilder svg = new StringBuilder();
    private final double step;
    private final int steps;

    private BandwidthChart(double highest) {
        double rough = Math.max(highest, 1) / 5;
        double power = Math.pow(10, Math.floor(Math.log10(rough)));
        this.step = power * (rough <= power ? 1 : rough <= 2 * power ? 2 : rough <= 5 * power ? 5 : 10);
        this.steps = (int) Math.ceil(Math.max(highest, 1) / step);
    }

    public static String svg(SortedMap<Size, Double> bandwidths, OptionalDouble wanted) {
        double peak = bandwidths.values().stream().max(Double::compare).orElse(0.0);
        BandwidthChart chart = new BandwidthChart(Math.max(peak, wanted.orElse(0)));
        chart.add(
                "<svg viewBox=\"0 0 630 232\" width=\"630\" role=\"img\" aria-label=\"Bus bandwidth by message size\">");
        chart.grid();
        chart.bars(new ArrayList<>(bandwidths.entrySet()));
        wanted.ifPresent(chart::threshold);
        return chart.svg + "</svg>";
    }

    private void grid() {
        add("<text x=\"%.1f\" y=\"12\" text-anchor=\"end\">GB/s</text>", LEFT - 6);
        for (int line = 0; line <= steps; line++) {
            String label = BigDecimal.valueOf(step)
                    .multiply(BigDecimal.valueOf(line))
                    .stripTrailingZeros()
                    .toPlainString();
            add("<path class=\"ff-line\" d=\"M%.1f %.1fh%.1f\"/>", LEFT, y(line * step), WIDTH);
            add("<text x=\"%.1f\" y=\"%.1f\" text-anchor=\"end\">%s</text>", LEFT - 6, y(line * step) + 4, label);
        }
    }

    private void bars(List<Map.Entry<Size, Double>> points) {
        double slot = WIDTH / points.size();
        int labelEvery = (points.size() + MOST_LABELS - 1) / MOST_LABELS;
        for (int i = 0; i < points.size(); i++) {
            Size size = points.get(i).getKey();
            double bandwidth = points.get(i).getValue();
            add(
                    "<rect class=\"ff-accent\" x=\"%.1f\" y=\"%.1f\" width=\"%.1f\" height=\"%.1f\"><title>%s: %.2f GB/s</title></rect>",
                    LEFT + (i + 0.15) * slot, y(bandwidth), 0.7 * slot, y(0) - y(bandwidth), size, bandwidth);
            if ((points.size() - 1 - i) % labelEvery == 0) {
                add(
                        "<text x=\"%.1f\" y=\"%.1f\" text-anchor=\"middle\">%s</text>",
                        LEFT + (i + 0.5) * slot, y(0) + 18, size);
            }
        }
    }

    private void threshold(double wanted) {
        add(
                "<path class=\"ff-warn\" stroke-width=\"2\" stroke-dasharray=\"6 4\" d=\"M%.1f %.1fh%.1f\"/>",
                LEFT, y(wanted), WIDTH);
        add("<text x=\"%.1f\" y=\"%.1f\">wanted</text>", LEFT + 6, y(wanted) - 5);
    }

    private double y(double bandwidth) {
        return TOP + HEIGHT * (1 - bandwidth / (step * steps));
    }

    private void add(String format, Object... values) {
        svg.append(Html.format(format, values));
    }
}
