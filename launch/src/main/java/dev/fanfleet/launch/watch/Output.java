package dev.fanfleet.launch.watch;

import dev.fanfleet.launch.internal.job.JobCard;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Comparator;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** What is kept of a job's output, in constant memory: its last lines, and the numbers that it names. Thread-safe. */
final class Output {
    private static final int MOST_NAMES = 200;
    private static final int MOST_CURVES = 6;
    private static final int LONGEST_SEARCH = 4_096;

    /** Such as {@code loss=0.31}, {@code 'loss': 0.31} or {@code loss: 0.31}. A comma between digits could be a decimal point. */
    private static final Pattern NUMBER =
            Pattern.compile("(?<![\\w/.-])([A-Za-z][\\w/.-]{0,39})['\"]? ?[=:] {0,8}(?:tensor\\()?"
                    + "(-?(?:\\d{1,20}(?:\\.\\d{1,20})?(?:[eE][-+]?\\d{1,3})?|(?i:nan|inf)))(?![\\w:/]|[.,-]\\d)");

    /** These only count, so their curves would be straight lines. */
    private static final Pattern COUNTER =
            Pattern.compile("(?i)(.*[_/])?(step|iter|iteration|epoch|batch|rank|pid|attempt)s?");

    private final Deque<String> lastLines = new ArrayDeque<>();
    private final Map<String, Curve> curves = new LinkedHashMap<>();

    synchronized void add(String line) {
        lastLines.add(line.substring(0, Math.min(line.length(), JobCard.LONGEST_LINE + 1)));
        if (lastLines.size() > JobCard.OUTPUT_LINES) {
            lastLines.remove();
        }
        Matcher number = NUMBER.matcher(line.substring(0, Math.min(line.length(), LONGEST_SEARCH)));
        while (number.find()) {
            String name = number.group(1);
            if (!COUNTER.matcher(name).matches()) {
                makeRoomFor(name);
                curves.computeIfAbsent(name, Curve::new).add(number.group(2));
            }
        }
    }

    /** Programs print many settings once, at their start. */
    private void makeRoomFor(String name) {
        if (curves.size() == MOST_NAMES && !curves.containsKey(name)) {
            curves.remove(Collections.min(curves.values(), Comparator.comparingLong(Curve::count))
                    .name());
        }
    }

    /** Losses come first. A number that has never changed is left out. */
    synchronized String curvesHtml() {
        String charts = curves.values().stream()
                .filter(Curve::hasChanged)
                .sorted(Comparator.comparing(
                        curve -> !curve.name().toLowerCase(Locale.ROOT).contains("loss")))
                .limit(MOST_CURVES)
                .map(Curve::toSvg)
                .collect(Collectors.joining());
        return charts.isEmpty() ? "" : "<div class=\"ff-charts\">" + charts + "</div>";
    }

    synchronized String tailHtml() {
        return JobCard.tail("End of the output", String.join("\n", lastLines));
    }
}
