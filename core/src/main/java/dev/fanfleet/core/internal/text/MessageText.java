package dev.fanfleet.core.internal.text;

import java.math.BigDecimal;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;

/** Counts, durations and quotations as messages show them. */
public final class MessageText {
    private static final int LAST_LINES = 5;
    private static final int LONGEST_QUOTATION = 600;
    private static final int SEARCHED_END = 1 << 16;

    private MessageText() {}

    /** "1 node", "1,024 nodes". */
    public static String count(long number, String noun) {
        return String.format(Locale.ROOT, "%,d %s%s", number, noun, number == 1 ? "" : "s");
    }

    /** "0.25 s", "90 s", "20 min", "4 h 30 min". */
    public static String duration(Duration duration) {
        if (duration.toSeconds() < 120) {
            BigDecimal seconds =
                    BigDecimal.valueOf(duration.toSeconds()).add(BigDecimal.valueOf(duration.toMillisPart(), 3));
            return seconds.stripTrailingZeros().toPlainString() + " s";
        }
        String hours = duration.toHours() == 0 ? "" : duration.toHours() + " h ";
        String minutes = duration.toMinutesPart() == 0 ? "" : duration.toMinutesPart() + " min ";
        String seconds = duration.toSecondsPart() == 0 ? "" : duration.toSecondsPart() + " s";
        return (hours + minutes + seconds).strip();
    }

    /** The text in double quotes, as {@link #visible} shows it. */
    public static String quoted(String text) {
        return "\"" + visible(text) + "\"";
    }

    /** The text with control and invisible characters written as escapes, and cut if it is long. */
    public static String visible(String text) {
        String start = text.codePoints()
                .limit(LONGEST_QUOTATION)
                .mapToObj(MessageText::visible)
                .collect(Collectors.joining());
        return text.codePointCount(0, text.length()) > LONGEST_QUOTATION ? start + "..." : start;
    }

    private static String visible(int c) {
        return switch (c) {
            case '\n' -> "\\n";
            case '\r' -> "\\r";
            case '\t' -> "\\t";
            default -> Character.isISOControl(c) ? String.format("\\x%02x", c) : escapedIfUnseen(c);
        };
    }

    /** As in Java's source, a character above U+FFFF takes two escapes. */
    private static String escapedIfUnseen(int c) {
        String text = Character.toString(c);
        return Invisible.is(c) || Character.getType(c) == Character.SURROGATE
                ? text.chars().mapToObj(unit -> String.format("\\u%04x", unit)).collect(Collectors.joining())
                : text;
    }

    /** The end of a program's output, where the cause usually is, on one line. */
    public static String lastLines(String output) {
        List<String> lines = output.substring(Math.max(0, output.length() - SEARCHED_END))
                .lines()
                .map(String::strip)
                .filter(line -> !line.isEmpty())
                .toList();
        String last = String.join(" | ", lines.subList(Math.max(0, lines.size() - LAST_LINES), lines.size()));
        return last.length() <= LONGEST_QUOTATION ? last : "..." + last.substring(last.length() - LONGEST_QUOTATION);
    }
}
