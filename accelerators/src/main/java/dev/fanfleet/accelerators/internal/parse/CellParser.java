package dev.fanfleet.accelerators.internal.parse;

import dev.fanfleet.accelerators.ComputeCapability;
import dev.fanfleet.core.Size;
import java.math.BigDecimal;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Parses one cell of a tool's table. A placeholder such as {@code [N/A]}, or text of the wrong kind, gives no value.
 */
public final class CellParser {
    private static final Pattern PLACEHOLDER = Pattern.compile("(?i)|\\[.*]|N/A|ERR!|Not Supported|Unknown Error");
    private static final Pattern NUMBER = Pattern.compile("(\\d{1,9})(?:\\.0+)?\\s*%?");
    private static final Pattern SIZE = Pattern.compile("(?i)(\\d{1,15}(?:\\.\\d{1,6})?)\\s*(?:([KMG]?)i?B)?");
    private static final Pattern CAPABILITY = Pattern.compile("(\\d{1,3})\\.(\\d{1,3})");

    private CellParser() {}

    public static boolean known(String cell) {
        return !PLACEHOLDER.matcher(cell).matches();
    }

    public static Optional<Integer> number(String cell) {
        return match(NUMBER, cell).map(number -> Integer.valueOf(number.group(1)));
    }

    /** A size without a unit, as {@code --format=nounits} prints it, is in MiB. */
    static Optional<Size> size(String cell) {
        return match(SIZE, cell).flatMap(size -> {
            String prefix = size.group(2) == null ? "M" : size.group(2).toUpperCase(Locale.ROOT);
            long unit = 1L << (10 * List.of("", "K", "M", "G").indexOf(prefix));
            BigDecimal bytes = new BigDecimal(size.group(1)).multiply(BigDecimal.valueOf(unit));
            return bytes.toBigInteger().bitLength() < Long.SIZE
                    ? Optional.of(Size.bytes(bytes.longValue()))
                    : Optional.empty();
        });
    }

    static Optional<ComputeCapability> capability(String cell) {
        return match(CAPABILITY, cell)
                .map(found -> ComputeCapability.of(Integer.parseInt(found.group(1)), Integer.parseInt(found.group(2))));
    }

    static Optional<Boolean> enabled(String cell) {
        return Optional.ofNullable(Map.of("enabled", true, "disabled", false).get(cell.toLowerCase(Locale.ROOT)));
    }

    public static Optional<Matcher> match(Pattern pattern, String text) {
        return Optional.of(pattern.matcher(text)).filter(Matcher::matches);
    }
}
