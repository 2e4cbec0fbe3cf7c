package dev.fanfleet.launch.internal.nccl;

import dev.fanfleet.core.InvalidValueException;
import dev.fanfleet.core.internal.text.Invisible;
import dev.fanfleet.core.internal.text.LauncherLabels;
import dev.fanfleet.core.internal.text.MessageText;
import dev.fanfleet.core.internal.text.TextLimit;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads the output of nccl-tests line by line, and keeps only what it measured. */
public final class NcclLogReader {
    private static final TextLimit LIMIT = new TextLimit(90_000_000, 2_000_000, 1 << 20);
    private static final int LONGEST_ROW = 512;

    private static final Pattern COLOUR = Pattern.compile("\\e\\[[\\d;]*m");
    private static final Pattern RANK = Pattern.compile("#\\s+Rank\\s+(\\d{1,9})\\s(?:.*? on\\s++(\\S+))?");
    private static final Pattern HEADER_START = Pattern.compile("#\\s++size\\s");

    private final NcclDebugLines entries = new NcclDebugLines();

    /** The ranks listed for the next table. */
    private OptionalInt ranks = OptionalInt.empty();

    private Optional<NcclTable> table = Optional.empty();
    private int tables;
    private int endedRuns;

    /** Whether each table before the last is what a requeue leaves: cut short, with nothing wrong until then. */
    private boolean earlierWereCut = true;

    private Optional<String> unknownLabel = Optional.empty();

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
        reader.requireOneRun();
        return reader.table
                .map(NcclTable::toLog)
                .filter(log -> !log.rows().isEmpty())
                .orElseThrow(() -> new InvalidValueException("The output holds no nccl-tests table with a whole row. "
                        + reader.unknownLabel
                                .map(LauncherLabels::adviceOnUnknown)
                                .orElseGet(() -> "It ends: " + MessageText.quoted(MessageText.lastLines(output)))));
    }

    /** A requeued job's log has a table for each attempt. The last counts, if its average shows that it has no rows but its own. */
    private void requireOneRun() {
        if (tables < 2
                || (endedRuns == 1 && earlierWereCut && table.orElseThrow().addsUp())) {
            return;
        }
        throw new InvalidValueException("The output holds " + tables + " nccl-tests tables, not one. "
                + (endedRuns > 1
                        ? "If they come from one job, its tasks ran apart: build nccl-tests with MPI=1 and launch it with PMIx."
                        : "Some are cut short, as when a job is requeued. Parse the output of one attempt."));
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
        // A debug line that lost its line break hides the row after it.
        table.ifPresent(open -> open.skip(
                line.substring(NcclDebugLines.startOfHost(line, entry.get())).strip()));
    }

    private static String undecorated(String text) {
        return LauncherLabels.remove(COLOUR.matcher(text).replaceAll(""));
    }

    private void hold(String text) {
        if (text.isEmpty()) {
            return;
        }
        if (entrySince && !text.startsWith("#") && !NcclTable.startsRow(text) && heldIsUnfinished()) {
            held += " " + text;
        } else {
            readLine(held);
            held = text;
        }
        entrySince = false;
    }

    /** NCCL starts a warning with a line break, so only a row's cells show whether the row is complete. */
    private boolean heldIsUnfinished() {
        return held.length() < LONGEST_ROW
                && (NcclTable.startsRow(held)
                        ? table.flatMap(open -> open.row(held)).isEmpty()
                        : unterminated);
    }

    private void readLine(String line) {
        NcclColumns.ofHeader(line).ifPresentOrElse(this::startTable, () -> table.ifPresent(open -> open.read(line)));
        if (NcclTable.isLastLine(line) && table.isPresent()) {
            endedRuns++;
        }
        Matcher rank = RANK.matcher(line);
        if (rank.lookingAt()) {
            ranks = OptionalInt.of(Math.max(ranks.orElse(0), Integer.parseInt(rank.group(1)) + 1));
            Optional.ofNullable(rank.group(2)).ifPresent(entries::addHost);
        }
        Matcher header = HEADER_START.matcher(line);
        if (table.isEmpty() && line.contains("busbw") && header.find() && header.start() > 0) {
            unknownLabel = Optional.of(line.substring(0, header.start()));
        }
    }

    private void startTable(NcclColumns columns) {
        earlierWereCut &= table.filter(NcclTable::hasEndedOrWrongValues).isEmpty();
        table = Optional.of(new NcclTable(columns, ranks));
        ranks = OptionalInt.empty();
        tables++;
    }
}
