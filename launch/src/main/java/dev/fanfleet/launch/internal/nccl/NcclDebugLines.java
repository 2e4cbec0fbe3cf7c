package dev.fanfleet.launch.internal.nccl;

import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Finds NCCL's debug lines, such as {@code [2026-01-02 03:04:05] node-a:11:12 [0] NCCL INFO Connected}. One
 * can start right after a cell of the table, with nothing between the cell and the host's name.
 */
final class NcclDebugLines {
    private static final int LONGEST_HOST = 255;
    private static final int MOST_HOSTS = 100_000;
    private static final int LONGEST_TIMESTAMP = 64;
    private static final Pattern AFTER_HOST = Pattern.compile(":\\d++:\\d++ \\[-?\\d++] ");
    private static final Pattern LEVEL = Pattern.compile("NCCL (?:INFO|WARN|TRACE|CALL)");
    private static final Pattern TIMESTAMP = Pattern.compile(
            "(?:\\[\\d[^\\[\\]]*:[^\\[\\]]*]|\\d{4}-\\d\\d-\\d\\d[ T][\\d:.,+Z-]+|\\[?\\d{10}\\.\\d+]?) $");

    private final Set<String> hosts = new HashSet<>();

    /** A container's host name may start with a digit. Only a known name can then be separated from the cell before it. */
    void addHost(String host) {
        if (host.length() <= LONGEST_HOST && hosts.size() < MOST_HOSTS) {
            hosts.add(host);
        }
    }

    /** Where the host's name ends, if the line contains a debug line. */
    static Optional<Integer> endOfHost(String line) {
        Matcher entry = AFTER_HOST.matcher(line);
        return line.contains("NCCL ") && entry.find() && LEVEL.matcher(line).find(entry.end())
                ? Optional.of(entry.start())
                : Optional.empty();
    }

    /** The earliest place where the host's name can start. */
    static int startOfHost(String line, int end) {
        int start = end;
        while (start > 0 && end - start < LONGEST_HOST && isInHostName(line.charAt(start - 1))) {
            start--;
        }
        return start;
    }

    /** Takes the host's name and any timestamp off the end of the text. */
    String withoutHost(String text) {
        int start = startOfHost(text, text.length());
        Matcher timestamp = TIMESTAMP.matcher(text).region(Math.max(0, start - LONGEST_TIMESTAMP), start);
        if (timestamp.find()) {
            return text.substring(0, timestamp.start());
        }
        if (text.substring(0, start).isBlank()) {
            return "";
        }
        while (start < text.length()
                && !Character.isLetter(text.charAt(start))
                && !hosts.contains(text.substring(start))) {
            start++;
        }
        return text.substring(0, start);
    }

    private static boolean isInHostName(char c) {
        return Character.isLetterOrDigit(c) || "._-".indexOf(c) >= 0;
    }
}
