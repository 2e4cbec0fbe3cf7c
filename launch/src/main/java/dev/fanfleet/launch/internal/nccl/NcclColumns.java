package dev.fanfleet.launch.internal.nccl;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * The measured columns of a table, starting with the first time column. Rows are read from the right, because the cells to the
 * left of these depend on the collective and can be blank.
 *
 * @param mostLeadingCells how many cells may precede the time; with more, two rows have been joined
 */
record NcclColumns(int mostLeadingCells, List<String> names) {
    private static final Pattern BLANKS = Pattern.compile("\\s+");
    private static final Pattern NUMBER = Pattern.compile(NcclLog.NUMBER);
    private static final Pattern VERDICT = Pattern.compile("N/A?|\\d{1,18}|\\d(\\.\\d{1,18})?e[+-]\\d\\d");
    private static final Pattern TIMESTAMP = Pattern.compile("\\s\\d{4}-\\d\\d-\\d\\d[ T].*");

    static Optional<NcclColumns> ofHeader(String line) {
        if (!line.startsWith("#") || !line.contains("busbw")) {
            return Optional.empty();
        }
        List<String> words = BLANKS.splitAsStream(line).toList();
        int leading = (int) words.stream()
                .takeWhile(name -> !name.equals("time") && !name.equals("cputime"))
                .count();
        List<String> names = words.stream()
                .skip(leading)
                .takeWhile(name -> !name.equals("timestamp"))
                .toList();
        // With -O 0, rccl-tests measures in place only.
        boolean inPlaceOnly = names.size() == 4 && names.get(2).equals("busbw") && isVerdict(names.get(3));
        return inPlaceOnly || Collections.frequency(names, "busbw") == 2
                ? Optional.of(new NcclColumns(leading, names))
                : Optional.empty();
    }

    /** Empty if the row is cut short or garbled. */
    Optional<NcclLog.Measurement> read(String line) {
        List<String> all =
                BLANKS.splitAsStream(TIMESTAMP.matcher(line).replaceFirst("")).toList();
        int first = all.size() - names.size();
        // What precedes the time is a type, an operation or a root; a measurement there means the row is too long.
        if (first < 2 || first > mostLeadingCells || all.get(first - 1).contains(".")) {
            return Optional.empty();
        }
        List<Double> bandwidths = new ArrayList<>();
        boolean checked = false;
        long wrong = 0;
        for (int column = 0; column < names.size(); column++) {
            String name = names.get(column);
            String cell = all.get(first + column);
            if (!fits(name, cell)) {
                return Optional.empty();
            }
            if (name.equals("busbw")) {
                bandwidths.add(Double.parseDouble(cell));
            } else if (isVerdict(name) && NUMBER.matcher(cell).matches()) {
                checked = true;
                wrong += name.equals("#wrong") ? (long) Math.min(Double.parseDouble(cell), 1e12) : 0;
            }
        }
        return Optional.of(new NcclLog.Measurement(
                Long.parseLong(all.get(0)), bandwidths.get(0), bandwidths.get(bandwidths.size() - 1), checked, wrong));
    }

    /** If a row has lost cells, the others are in the wrong columns, which shows as a cell of the wrong form. */
    private static boolean fits(String name, String cell) {
        if (isVerdict(name)) {
            return VERDICT.matcher(cell).matches();
        }
        return NUMBER.matcher(cell).matches() || (cell.equals("N/A") && !name.equals("busbw"));
    }

    private static boolean isVerdict(String name) {
        return name.equals("#wrong") || name.equals("error");
    }
}
