package dev.fanfleet.launch.internal.nccl;

import dev.fanfleet.core.InvalidValueException;
import dev.fanfleet.core.internal.text.Words;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** What one run of an nccl-tests program printed. */
public record NcclLog(
        List<Row> rows, int unreadableRows, OptionalInt ranks, OptionalLong outOfBounds, OptionalDouble average) {
    static final String NUMBER = "\\d{1,18}(?:\\.\\d{1,18})?(?:e[+-]?\\d{1,2})?";

    /** NCCL logs while a row is half printed; taking the entry out with its line break joins the row again. */
    private static final Pattern LOG_ENTRY =
            Pattern.compile("[A-Za-z][\\w.-]{0,253}:\\d+:\\d+ \\[\\d+] .*NCCL (?:INFO|WARN)");

    /** Colours, and the prefixes of srun --label and mpirun --tag-output. */
    private static final Pattern DECORATION =
            Pattern.compile("\\e\\[[\\d;]*m|\\uFEFF|^ *\\d+: |^\\[\\d+,\\d+]<stdout>:");

    private static final Pattern ROW = Pattern.compile("\\d{1,18}\\s+\\d+\\s+[a-z].*");
    private static final Pattern RANK = Pattern.compile("#\\s+Rank\\s+(\\d{1,9})\\s.*");
    private static final Pattern OUT_OF_BOUNDS = Pattern.compile("#?\\s*Out of bounds values\\s*:\\s*(\\d{1,18}).*");
    private static final Pattern AVERAGE = Pattern.compile("#?\\s*Avg bus bandwidth\\s*:\\s*(" + NUMBER + ").*");

    /** One message size. {@code checked} tells whether values were compared; old tables count none as wrong. */
    public record Row(long bytes, double outOfPlace, double inPlace, boolean checked, long wrong) {}

    public static NcclLog parse(String output) {
        List<String> lines = lines(output);
        List<Columns> headers =
                lines.stream().map(Columns::ofHeader).flatMap(Optional::stream).toList();
        if (headers.size() > 1) {
            throw new InvalidValueException(
                    "The output holds " + headers.size() + " nccl-tests tables, not one. If they "
                            + "come from one job, its tasks ran apart: build nccl-tests with MPI=1 and launch it with PMIx.");
        }
        List<Row> rows = new ArrayList<>();
        List<String> rowLines = lines.stream()
                .dropWhile(line -> Columns.ofHeader(line).isEmpty())
                .takeWhile(line -> !OUT_OF_BOUNDS.matcher(line).matches())
                .filter(ROW.asMatchPredicate())
                .toList();
        rowLines.forEach(line -> headers.get(0).read(line).ifPresent(rows::add));
        if (rows.isEmpty()) {
            throw new InvalidValueException("The output holds no nccl-tests table with a whole row. It ends: "
                    + Words.quoted(Words.lastLines(output)));
        }
        return new NcclLog(
                List.copyOf(rows),
                rowLines.size() - rows.size(),
                found(RANK, lines).stream()
                        .mapToInt(rank -> Integer.parseInt(rank) + 1)
                        .max(),
                found(OUT_OF_BOUNDS, lines).stream().mapToLong(Long::parseLong).max(),
                found(AVERAGE, lines).stream().mapToDouble(Double::parseDouble).findFirst());
    }

    private static List<String> lines(String output) {
        List<String> lines = new ArrayList<>();
        StringBuilder current = new StringBuilder();
        output.lines().map(line -> DECORATION.matcher(line).replaceAll("")).forEach(line -> {
            Matcher entry = LOG_ENTRY.matcher(line);
            if (line.contains("NCCL ") && entry.find()) {
                current.append(line, 0, entry.start()).append(' ');
            } else {
                lines.add(current.append(line).toString().strip());
                current.setLength(0);
            }
        });
        lines.add(current.toString().strip());
        return lines;
    }

    private static List<String> found(Pattern pattern, List<String> lines) {
        return lines.stream()
                .map(pattern::matcher)
                .filter(Matcher::matches)
                .map(match -> match.group(1))
                .toList();
    }
}
