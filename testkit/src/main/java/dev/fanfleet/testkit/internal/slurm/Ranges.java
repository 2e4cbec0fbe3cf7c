package dev.fanfleet.testkit.internal.slurm;

import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Reads Slurm's lists of numbers and of nodes. */
final class Ranges {
    private static final Pattern RANGE = Pattern.compile("(\\d+)(?:-(\\d+)(?::([1-9]\\d*))?)?");
    private static final Pattern NODES = Pattern.compile("([^,\\[]+)(?:\\[([^]]*)])?");

    private Ranges() {}

    /** As in {@code 1,4-10:2}. */
    static List<Integer> numbers(String list) {
        Set<Integer> numbers = new TreeSet<>();
        for (String part : list.split(",", -1)) {
            Matcher range = RANGE.matcher(part);
            if (!range.matches()) {
                throw new Refusal("Invalid range " + part);
            }
            int last = Integer.parseInt(Objects.requireNonNullElse(range.group(2), range.group(1)));
            int step = Integer.parseInt(Objects.requireNonNullElse(range.group(3), "1"));
            for (int number = Integer.parseInt(range.group(1)); number <= last; number += step) {
                numbers.add(number);
            }
        }
        return List.copyOf(numbers);
    }

    /** As in {@code node[1-2],node4}. The fake's nodes have no leading zeros. */
    static List<String> nodes(String list) {
        return NODES.matcher(list)
                .results()
                .flatMap(part -> part.group(2) == null
                        ? Stream.of(part.group(1))
                        : numbers(part.group(2)).stream().map(number -> part.group(1) + number))
                .toList();
    }
}
