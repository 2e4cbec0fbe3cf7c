package dev.fanfleet.launch;

import dev.fanfleet.core.internal.text.Invisible;
import dev.fanfleet.core.internal.text.MessageText;
import dev.fanfleet.core.internal.value.Require;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Expands a host list. Each entry is checked against the limits before any of its names is created. */
final class HostListExpansion {
    private static final String FIELD = "a host list";
    private static final int LONGEST_LIST = 1 << 22;
    private static final int MOST_HOSTS = 1 << 20;
    private static final int LONGEST_NAME = 255;
    private static final int MOST_CHARACTERS = 1 << 25;
    private static final Pattern RANGE = Pattern.compile("(\\d{1,18})(?:-(\\d{1,18}))?");

    private record Range(long low, long high, int width) {}

    /** Text, and the ranges in the brackets after it. The last segment of an entry has none. */
    private record Segment(String text, List<Range> ranges) {}

    private final String given;
    private final String list;
    private final List<String> hosts = new ArrayList<>();
    private long characters;
    private int at;

    private HostListExpansion(String given) {
        this.given = given;
        this.list = Invisible.remove(given) + ",";
    }

    static List<String> of(String hostList) {
        Require.atMost(FIELD, hostList, LONGEST_LIST);
        HostListExpansion expansion = new HostListExpansion(hostList);
        expansion.require(
                hostList.chars().noneMatch(c -> "#;\"'".indexOf(c) >= 0), "must hold no comment, quote or semicolon");
        while (expansion.at < expansion.list.length()) {
            expansion.addNames("", expansion.readEntry());
        }
        return List.copyOf(expansion.hosts);
    }

    static String padded(long number, int width) {
        String digits = Long.toString(number);
        return "0".repeat(Math.max(0, width - digits.length())) + digits;
    }

    private List<Segment> readEntry() {
        List<Segment> segments = new ArrayList<>();
        long names = 1;
        int longest = 0;
        Segment segment;
        do {
            segment = readSegment();
            segments.add(segment);
            names *= Math.max(
                    1,
                    segment.ranges().stream()
                            .mapToLong(range -> range.high() - range.low() + 1)
                            .sum());
            longest += segment.text().length()
                    + segment.ranges().stream()
                            .mapToInt(
                                    range -> padded(range.high(), range.width()).length())
                            .max()
                            .orElse(0);
            require(longest <= LONGEST_NAME, "must have names of at most " + LONGEST_NAME + " characters");
            requireFew(hosts.size() + (longest == 0 ? 0 : names));
        } while (!segment.ranges().isEmpty());
        characters += names * longest;
        if (characters > MOST_CHARACTERS) {
            throw Require.refusal(
                    FIELD, given, "must expand to at most " + MessageText.count(MOST_CHARACTERS, "character"));
        }
        return segments;
    }

    private Segment readSegment() {
        int start = at;
        while ("[], \t\r\n".indexOf(list.charAt(at)) < 0) {
            at++;
        }
        String text = list.substring(start, at);
        List<Range> ranges = List.of();
        if (list.charAt(at) == '[' || list.charAt(at) == ']') {
            int close = list.indexOf(']', at);
            require(close > at, "must pair its brackets");
            ranges = ranges(list.substring(at + 1, close));
            at = close;
        }
        at++;
        return new Segment(text, ranges);
    }

    private List<Range> ranges(String text) {
        requireFew(text.chars().filter(c -> c == ',').count() + 1);
        List<Range> ranges = new ArrayList<>();
        for (String range : text.split(",", -1)) {
            Matcher bounds = RANGE.matcher(range);
            require(bounds.matches(), "must have numbers or ranges in its brackets");
            long low = Long.parseLong(bounds.group(1));
            long high = bounds.group(2) == null ? low : Long.parseLong(bounds.group(2));
            require(low <= high, "must have ranges that count upwards");
            requireFew(high - low + 1);
            ranges.add(new Range(low, high, bounds.group(1).length()));
        }
        return ranges;
    }

    private void addNames(String start, List<Segment> segments) {
        Segment segment = segments.get(0);
        String stem = start + segment.text();
        if (segment.ranges().isEmpty() && !stem.isEmpty()) {
            hosts.add(stem);
        }
        for (Range range : segment.ranges()) {
            for (long number = range.low(); number <= range.high(); number++) {
                addNames(stem + padded(number, range.width()), segments.subList(1, segments.size()));
            }
        }
    }

    private void requireFew(long names) {
        require(names <= MOST_HOSTS, "must name at most " + MOST_HOSTS + " hosts");
    }

    private void require(boolean holds, String rule) {
        Require.that(holds, FIELD, given, rule);
    }
}
