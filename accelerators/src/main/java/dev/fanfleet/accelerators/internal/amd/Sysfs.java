package dev.fanfleet.accelerators.internal.amd;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The lines of the kernel's files, from text in the form that {@code grep -H} prints. A file is named from its KFD node or
 * its PCI address on, as in {@code nodes/2/properties} and {@code 0000:05:00.0/numa_node}.
 */
final class Sysfs {
    private static final Pattern LINE = Pattern.compile("(?:^|/)(nodes/\\d{1,9}/[\\w/]+"
            + "|\\p{XDigit}{4,8}:\\p{XDigit}{2}:\\p{XDigit}{2}\\.\\d/[\\w./]+|amdgpu/version|osrelease|groups):(.*)");

    private final NavigableMap<String, List<String>> files = new TreeMap<>();

    Sysfs(String output) {
        output.lines()
                .map(LINE::matcher)
                .filter(Matcher::find)
                .forEach(line -> files.computeIfAbsent(line.group(1), unused -> new ArrayList<>())
                        .add(line.group(2).strip()));
    }

    /** The names of the files that start and end like this. */
    List<String> find(String start, String end) {
        return files.subMap(start, start + Character.MAX_VALUE).keySet().stream()
                .filter(name -> name.endsWith(end))
                .toList();
    }

    List<String> lines(String file) {
        return files.getOrDefault(file, List.of());
    }

    Optional<String> text(String file) {
        return lines(file).stream().filter(line -> !line.isEmpty()).findFirst();
    }

    Optional<Long> number(String file) {
        return text(file).flatMap(Sysfs::toNumber);
    }

    /** The values in a file of names and values. */
    Map<String, String> values(String file) {
        String[] words = String.join(" ", lines(file)).split("\\s+", -1);
        Map<String, String> values = new LinkedHashMap<>();
        for (int i = 0; i + 1 < words.length; i += 2) {
            values.put(words[i], words[i + 1]);
        }
        return values;
    }

    Optional<Long> value(String file, String name) {
        return Optional.ofNullable(values(file).get(name)).flatMap(Sysfs::toNumber);
    }

    private static Optional<Long> toNumber(String text) {
        return Optional.of(text).filter(digits -> digits.matches("\\d{1,18}")).map(Long::valueOf);
    }
}
