package dev.fanfleet.launch;

import dev.fanfleet.core.InvalidValueException;
import dev.fanfleet.core.internal.value.Require;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Slurm's short form for many host names, such as {@code node[01-04,07],login}. Thread-safe. */
public final class HostList {
    private static final int MOST_HOSTS = 1 << 20;
    private static final Pattern RANGE = Pattern.compile("(\\d{1,18})(?:-(\\d{1,18}))?");
    private static final Pattern NUMBERED = Pattern.compile("(|.*\\D)(\\d{1,18})");

    private HostList() {}

    /**
     * The names in a list, in the order written, repeats included. The low bound of a range sets the width:
     * {@code n[08-10]} is {@code n08}, {@code n09} and {@code n10}.
     *
     * @throws InvalidValueException if the list is malformed, or holds more than 1,048,576 names
     */
    public static List<String> expand(String hostList) {
        List<String> hosts = new ArrayList<>();
        List<String> stems = List.of("");
        int at = 0;
        while (at <= hostList.length()) {
            int end = endOfText(hostList, at);
            String text = hostList.substring(at, end);
            char stop = end < hostList.length() ? hostList.charAt(end) : ',';
            List<String> endings = List.of("");
            if (stop == '[' || stop == ']') {
                int close = hostList.indexOf(']', end);
                Require.that(close > end, "a host list", hostList, "must pair its brackets");
                endings = numbers(hostList.substring(end + 1, close), hostList);
                end = close;
            }
            requireFew(hosts.size() + (long) stems.size() * endings.size(), hostList);
            stems = combine(stems, text, endings);
            if (stop != '[') {
                stems.stream().filter(name -> !name.isEmpty()).forEach(hosts::add);
                stems = List.of("");
            }
            at = end + 1;
        }
        return List.copyOf(hosts);
    }

    /** The short form of these names, sorted and without repeats. Names that end in no number stay as they are. */
    public static String compress(Collection<String> hosts) {
        Comparator<String> byValue = Comparator.comparingInt(String::length).thenComparing(Comparator.naturalOrder());
        Map<String, SortedSet<String>> numbersByStem = new TreeMap<>();
        SortedSet<String> parts = new TreeSet<>();
        for (String host : hosts) {
            Matcher numbered = NUMBERED.matcher(host);
            if (numbered.matches()) {
                numbersByStem
                        .computeIfAbsent(numbered.group(1), stem -> new TreeSet<>(byValue))
                        .add(numbered.group(2));
            } else {
                parts.add(host);
            }
        }
        numbersByStem.forEach((stem, numbers) ->
                parts.add(stem + (numbers.size() == 1 ? numbers.first() : "[" + ranges(List.copyOf(numbers)) + "]")));
        return String.join(",", parts);
    }

    private static int endOfText(String hostList, int from) {
        int end = from;
        while (end < hostList.length() && "[], \t\r\n".indexOf(hostList.charAt(end)) < 0) {
            end++;
        }
        return end;
    }

    private static List<String> combine(List<String> stems, String text, List<String> endings) {
        return stems.stream()
                .flatMap(stem -> endings.stream().map(ending -> stem + text + ending))
                .toList();
    }

    private static List<String> numbers(String ranges, String hostList) {
        List<String> numbers = new ArrayList<>();
        for (String range : ranges.split(",", -1)) {
            Matcher bounds = RANGE.matcher(range);
            Require.that(bounds.matches(), "a host list", hostList, "must have numbers or ranges in its brackets");
            long low = Long.parseLong(bounds.group(1));
            long high = bounds.group(2) == null ? low : Long.parseLong(bounds.group(2));
            Require.that(low <= high, "a host list", hostList, "must have ranges that count upwards");
            requireFew(numbers.size() + high - low + 1, hostList);
            for (long number = low; number <= high; number++) {
                numbers.add(padded(number, bounds.group(1).length()));
            }
        }
        return numbers;
    }

    private static String ranges(List<String> numbers) {
        List<String> ranges = new ArrayList<>();
        int first = 0;
        while (first < numbers.size()) {
            String low = numbers.get(first);
            int end = first + 1;
            while (end < numbers.size()
                    && numbers.get(end).equals(padded(Long.parseLong(low) + end - first, low.length()))) {
                end++;
            }
            ranges.add(end == first + 1 ? low : low + "-" + numbers.get(end - 1));
            first = end;
        }
        return String.join(",", ranges);
    }

    private static String padded(long number, int width) {
        String digits = Long.toString(number);
        return "0".repeat(Math.max(0, width - digits.length())) + digits;
    }

    private static void requireFew(long hosts, String hostList) {
        Require.that(hosts <= MOST_HOSTS, "a host list", hostList, "must name at most " + MOST_HOSTS + " hosts");
    }
}
