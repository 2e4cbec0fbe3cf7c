package dev.fanfleet.launch;

import dev.fanfleet.core.InvalidValueException;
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
    private static final Pattern NUMBERED = Pattern.compile("(|.*\\D)(\\d{1,18})");

    private HostList() {}

    /**
     * The names in a list, in the order written, repeats included. The low bound of a range sets the width:
     * {@code n[08-10]} is {@code n08}, {@code n09} and {@code n10}. Invisible characters are left out.
     *
     * @throws InvalidValueException if the list is malformed, or is past a limit: 4,194,304 characters as written,
     *     1,048,576 names, 255 characters in a name, or 33,554,432 in all names
     */
    public static List<String> expand(String hostList) {
        return HostListExpansion.of(hostList);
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

    private static String ranges(List<String> numbers) {
        List<String> ranges = new ArrayList<>();
        int first = 0;
        while (first < numbers.size()) {
            String low = numbers.get(first);
            int end = first + 1;
            while (end < numbers.size()
                    && numbers.get(end)
                            .equals(HostListExpansion.padded(Long.parseLong(low) + end - first, low.length()))) {
                end++;
            }
            ranges.add(end == first + 1 ? low : low + "-" + numbers.get(end - 1));
            first = end;
        }
        return String.join(",", ranges);
    }
}
