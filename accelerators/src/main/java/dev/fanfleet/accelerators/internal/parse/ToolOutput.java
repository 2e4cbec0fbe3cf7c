package dev.fanfleet.accelerators.internal.parse;

import dev.fanfleet.accelerators.DiscoveryException;
import dev.fanfleet.core.internal.text.Invisible;
import dev.fanfleet.core.internal.text.LauncherLabels;
import dev.fanfleet.core.internal.text.MessageText;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/** Splits a tool's output into lines, and removes what terminals, launchers and pasting added. */
final class ToolOutput {
    private static final Pattern COLOUR = Pattern.compile("\\e?\\[[0-9;]{1,12}m|\\e\\[m");
    private static final Pattern LIST_OR_TOPOLOGY = Pattern.compile("GPU \\d+:.*UUID|GPU0\\s|modID\\s");
    private static final Pattern END_OF_LABEL = Pattern.compile("(?:^|(?<![,\\s])\\s++|[:|>\\])])(?=\\w)");
    private static final int SEARCHED_LINES = 100;
    private static final int LONGEST_SEARCHED_LINE = 2000;

    private ToolOutput() {}

    static List<String> lines(String tool, String output) {
        List<String> lines = output.lines()
                .map(line -> Invisible.strip(COLOUR.matcher(line).replaceAll("")))
                .map(LauncherLabels::withoutTime)
                .toList();
        String label = label(tool, lines);
        return lines.stream()
                .map(line ->
                        line.startsWith(label) ? line.substring(label.length()).strip() : line)
                .filter(line -> !line.isEmpty())
                .toList();
    }

    /**
     * The launcher's label. Only text before the first line of a listing counts, since "WARNING: " looks like a label
     * too.
     */
    private static String label(String tool, List<String> lines) {
        List<String> labels = lines.stream()
                .filter(line -> !LauncherLabels.leading(line).isEmpty())
                .filter(line -> startsListing(LauncherLabels.remove(line).strip()))
                .map(line -> LauncherLabels.leading(line).strip())
                .distinct()
                .toList();
        if (labels.size() > 1) {
            throw new DiscoveryException(
                    "The output of " + tool + " comes from several hosts or tasks, such as "
                            + MessageText.quoted(labels.get(0)) + " and " + MessageText.quoted(labels.get(1))
                            + ". Parse the lines of each on their own.",
                    null);
        }
        return labels.isEmpty() ? "" : labels.get(0);
    }

    /** What precedes the first line of a listing, in lines that no parser could read. */
    static Optional<String> unknownLabel(List<String> lines) {
        return lines.stream()
                .limit(SEARCHED_LINES)
                .filter(line -> line.length() <= LONGEST_SEARCHED_LINE)
                .flatMap(line -> END_OF_LABEL
                        .matcher(line)
                        .results()
                        .filter(end -> startsListing(line.substring(end.end())))
                        .map(end -> line.substring(0, end.end())))
                .findFirst()
                .filter(label -> !label.isEmpty());
    }

    private static boolean startsListing(String line) {
        return LIST_OR_TOPOLOGY.matcher(line).lookingAt() || (line.contains(",") && QueryTable.isHeader(line));
    }
}
