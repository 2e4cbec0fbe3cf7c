package dev.fanfleet.launch.internal.nccl;

import dev.fanfleet.core.InvalidValueException;
import dev.fanfleet.core.internal.text.MessageText;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Collects one table from the lines that follow its header, and tells its damaged rows from other programs' lines. */
final class NcclTable {
    private static final int MOST_ROWS = 200_000;

    private static final Pattern ROW_START = Pattern.compile("\\d{1,18}\\s+\\d+\\s+[a-z]");

    /** The count, the type and the cell after it. Only a row has these. */
    private static final Pattern COUNT_AND_TYPE = Pattern.compile(
            "(?i)\\d\\s++(?:u?int\\d*+|b?float\\d*+|half|double|char|f8e\\dm\\d)(?:\\s++(?:sum|prod|max|min|avg|mulsum|none|-?\\d)|$)");

    /** What may be a piece of a row, or another program's numbers. */
    private static final Pattern NUMBERS = Pattern.compile("\\d\\.\\d\\d?\\s++\\d++\\.\\d\\d?(?!\\S)|^\\d[\\d\\s.]*+$");

    private static final Pattern OUT_OF_BOUNDS = Pattern.compile("#?\\s*Out of bounds values\\s*:\\s*(\\d{1,18})");
    private static final Pattern AVERAGE = Pattern.compile("#?\\s*Avg bus bandwidth\\s*:\\s*(" + NcclLog.NUMBER + ")");

    private final NcclColumns columns;
    private final OptionalInt ranks;
    private final List<NcclLog.Measurement> rows = new ArrayList<>();
    private Optional<NcclLog.Unreadable> damaged = Optional.empty();
    private Optional<NcclLog.Unreadable> doubtful = Optional.empty();
    private OptionalLong outOfBounds = OptionalLong.empty();
    private OptionalDouble average = OptionalDouble.empty();

    NcclTable(NcclColumns columns, OptionalInt ranks) {
        this.columns = columns;
        this.ranks = ranks;
    }

    static boolean startsRow(String line) {
        return ROW_START.matcher(line).lookingAt();
    }

    static boolean isLastLine(String line) {
        return AVERAGE.matcher(line).lookingAt();
    }

    Optional<NcclLog.Measurement> row(String line) {
        return startsRow(line) ? columns.read(line) : Optional.empty();
    }

    void read(String line) {
        if (outOfBounds.isEmpty()) {
            row(line).ifPresentOrElse(this::add, () -> skip(line));
        }
        Matcher count = OUT_OF_BOUNDS.matcher(line);
        if (count.lookingAt()) {
            outOfBounds = OptionalLong.of(Math.max(outOfBounds.orElse(0), Long.parseLong(count.group(1))));
        }
        Matcher figure = AVERAGE.matcher(line);
        if (average.isEmpty() && figure.lookingAt()) {
            average = OptionalDouble.of(Double.parseDouble(figure.group(1)));
        }
    }

    /** Takes note of a line that is no whole row, if it may hold part of one. */
    void skip(String line) {
        if (outOfBounds.isPresent()) {
            return;
        }
        if (COUNT_AND_TYPE.matcher(line).find()) {
            damaged = with(damaged, line);
        } else if (startsRow(line) || NUMBERS.matcher(line).find()) {
            doubtful = with(doubtful, line);
        }
    }

    private static Optional<NcclLog.Unreadable> with(Optional<NcclLog.Unreadable> earlier, String line) {
        return Optional.of(earlier.map(NcclLog.Unreadable::plusOne).orElseGet(() -> new NcclLog.Unreadable(1, line)));
    }

    private void add(NcclLog.Measurement row) {
        if (rows.size() == MOST_ROWS) {
            throw new InvalidValueException("The nccl-tests table has more than " + MessageText.count(MOST_ROWS, "row")
                    + ", which is the limit. Measure fewer sizes.");
        }
        rows.add(row);
    }

    /**
     * Whether the closing average is that of the rows that were read, as it is when none is missing. The rows'
     * bandwidths are rounded to two decimals, and large ones to five digits.
     */
    boolean addsUp() {
        double mean = rows.stream()
                .mapToDouble(row -> (row.outOfPlace() + row.inPlace()) / 2)
                .average()
                .orElse(Double.NaN);
        return average.isPresent() && Math.abs(mean - average.getAsDouble()) <= 0.005 + mean * 1e-4;
    }

    boolean hasEndedOrWrongValues() {
        return average.isPresent() || outOfBounds.orElse(0) > 0 || rows.stream().anyMatch(row -> row.wrong() > 0);
    }

    NcclLog toLog() {
        return new NcclLog(
                List.copyOf(rows), damaged.or(() -> doubtful.filter(lines -> !addsUp())), ranks, outOfBounds, average);
    }
}
