package dev.fanfleet.launch.internal.nccl;

import dev.fanfleet.core.InvalidValueException;
import dev.fanfleet.core.internal.text.Invisible;
import dev.fanfleet.core.internal.text.LauncherLabels;
import dev.fanfleet.core.internal.text.MessageText;
import dev.fanfleet.core.internal.text.TextLimit;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads the output of nccl-tests line by line, and keeps only what it measured. */
public final class NcclLogReader {
    private static final TextLimit LIMIT = new TextLimit(90_000_000, 2_000_000, 1 << 20);
    private static final int MOST_ROWS = 200_000;
    private static final int LONGEST_ROW = 512;

    private static final Pattern COLOUR = Pattern.compile("\\e\\[[\\d;]*m");
    private static final Pattern ROW_START = Pattern.compile("\\d{1,18}\\s+\\d+\\s+[a-z]");
    private static final Pattern BANDWIDTHS = Pattern.compile("\\d\\.\\d\\d?\\s++\\d++\\.\\d\\d?(?!\\S)");
    private static final Pattern NUMBERS_ONLY = Pattern.compile("\\d[\\d\\s.]*");
    private static final Pattern RANK = Pattern.compile("#\\s+Rank\\s+(\\d{1,9})\\s(?:.*? on\\s++(\\S+))?");
    private static final Pattern OUT_OF_BOUNDS = Pattern.compile("#?\\s*Out of bounds values\\s*:\\s*(\\d{1,18})");
    private static final Pattern AVERAGE = Pattern.compile("#?\\s*Avg bus bandwidth\\s*:\\s*(" + NcclLog.NUMBER + ")");

    private final NcclDebugLines entries = new NcclDebugLines();
    private final List<NcclLog.Measurement> rows = new ArrayList<>();
    private @Nullable NcclColumns columns;
    private int tables;
    private int unreadableRows;
    private OptionalInt ranks = OptionalInt.empty();
    private OptionalLong outOfBounds = OptionalLong.empty();
    private OptionalDouble average = OptionalDouble.empty();

    /** The program's latest line. It is not parsed yet, because an NCCL debug line may have split it. */
    private String held = "";

    /** Whether a debug line has come since the held text. */
    private boolean entrySince;

    /** Whether the program has printed no line break of its own since the held text. */
    private boolean unterminated;

    private NcclLogReader() {}

    public static NcclLog read(String output) {
        LIMIT.excess(output).ifPresent(excess -> {
            throw new InvalidValueException("The output of nccl-tests has " + excess
                    + ", which is the limit. Send NCCL's log elsewhere with NCCL_DEBUG_FILE.");
        });
        NcclLogReader reader = new NcclLogReader();
        output.lines().forEach(reader::readPrinted);
        reader.readLine(reader.held);
        if (reader.tables > 1) {
            throw new InvalidValueException(
                    "The output holds " + reader.tables + " nccl-tests tables, not one. If they "
                            + "come from one job, its tasks ran apart: build nccl-tests with MPI=1 and launch it with PMIx.");
        }
        if (reader.rows.isEmpty()) {
            throw new InvalidValueException("The output holds no nccl-tests table with a whole row. It ends: "
                    + MessageText.quoted(MessageText.lastLines(output)));
        }
        return new NcclLog(
                List.copyOf(reader.rows), reader.unreadableRows, reader.ranks, reader.outOfBounds, reader.average);
    }

    /** NCCL may log in the middle of a row. Removing the debug line and its line breaks rejoins the row. */
    private void readPrinted(String printed) {
        String line = Invisible.remove(printed);
        Optional<Integer> entry = NcclDebugLines.endOfHost(line);
        if (entry.isEmpty()) {
            hold(undecorated(line).strip());
            unterminated = false;
            return;
        }
        String before =
                entries.withoutHost(undecorated(line.substring(0, entry.get()))).strip();
        hold(before);
        unterminated |= !before.isEmpty();
        entrySince = true;
        if (inTable() && BANDWIDTHS.matcher(line).find(entry.get())) {
            unreadableRows++;
        }
    }

    private static String undecorated(String text) {
        return LauncherLabels.remove(COLOUR.matcher(text).replaceAll(""));
    }

    private void hold(String text) {
        if (text.isEmpty()) {
            return;
        }
        if (entrySince && !text.startsWith("#") && !startsRow(text) && heldIsUnfinished()) {
            held += " " + text;
        } else {
            readLine(held);
            held = text;
        }
        entrySince = false;
    }

    /** NCCL starts a warning with a line break, so only a row's cells show whether the row is complete. */
    private boolean heldIsUnfinished() {
        return held.length() < LONGEST_ROW && (startsRow(held) ? row(held).isEmpty() : unterminated);
    }

    private void readLine(String line) {
        NcclColumns.ofHeader(line).ifPresent(header -> {
            columns = header;
            tables++;
        });
        if (inTable() && holdsCells(line)) {
            row(line).ifPresentOrElse(this::add, () -> unreadableRows++);
        }
        starting(RANK, line).ifPresent(rank -> {
            ranks = OptionalInt.of(Math.max(ranks.orElse(0), Integer.parseInt(rank.group(1)) + 1));
            Optional.ofNullable(rank.group(2)).ifPresent(entries::addHost);
        });
        starting(OUT_OF_BOUNDS, line)
                .map(count -> Long.parseLong(count.group(1)))
                .ifPresent(count -> outOfBounds = OptionalLong.of(Math.max(outOfBounds.orElse(0), count)));
        starting(AVERAGE, line)
                .filter(found -> average.isEmpty())
                .ifPresent(found -> average = OptionalDouble.of(Double.parseDouble(found.group(1))));
    }

    private boolean inTable() {
        return columns != null && outOfBounds.isEmpty();
    }

    /** Whether the line is a row or has part of one, whatever precedes that. */
    private static boolean holdsCells(String line) {
        return startsRow(line)
                || BANDWIDTHS.matcher(line).find()
                || NUMBERS_ONLY.matcher(line).matches();
    }

    private static boolean startsRow(String line) {
        return ROW_START.matcher(line).lookingAt();
    }

    private Optional<NcclLog.Measurement> row(String line) {
        return columns != null && startsRow(line) ? columns.read(line) : Optional.empty();
    }

    private void add(NcclLog.Measurement row) {
        if (rows.size() == MOST_ROWS) {
            throw new InvalidValueException("The nccl-tests table has more than " + MessageText.count(MOST_ROWS, "row")
                    + ", which is the limit. Measure fewer sizes.");
        }
        rows.add(row);
    }

    private static Optional<Matcher> starting(Pattern pattern, String line) {
        return Optional.of(pattern.matcher(line)).filter(Matcher::lookingAt);
    }
}
