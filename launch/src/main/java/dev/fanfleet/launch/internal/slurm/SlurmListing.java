package dev.fanfleet.launch.internal.slurm;

import dev.fanfleet.core.InvalidValueException;
import dev.fanfleet.launch.HostList;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The parsed output of squeue or sacct. Lines of any other shape, such as banners and job steps, are skipped.
 *
 * @param rows the rows of each job or array element
 * @param ranges the rows that stand for several elements, by the array's id. They are not expanded, since another
 *     user's array with the same id may have millions
 * @param error why the command gave no listing
 */
record SlurmListing(Map<String, List<JobRow>> rows, Map<String, List<RangeRow>> ranges, Optional<String> error) {
    static final SlurmListing EMPTY = new SlurmListing(Map.of(), Map.of(), Optional.empty());

    /** The command and the name may contain the separator, so the other columns are counted from the line's ends. */
    static final String QUEUE_FORMAT =
            "JobArrayID:|,State:|,Reason:|,exit_code:|,NodeList:|,Command:|,Name:|,SubmitTime:|,StartTime:|,EndTime:";

    static final String ACCOUNTING_FORMAT = "JobID,State,ExitCode,NodeList,SubmitLine,JobName,Submit,Start,End";

    /** For a Slurm that does not store the sbatch command line. */
    static final String OLDER_ACCOUNTING_FORMAT = "JobID,State,ExitCode,NodeList,JobName,Submit,Start,End";

    /** A job ({@code 41}), an array element ({@code 41_7}) or a range of elements ({@code 41_[8-9]}). */
    private static final Pattern ID = Pattern.compile("(\\d+)(?:_(\\d+)|_\\[([\\d,:%-]+)])?");

    private static final Pattern TIMES = Pattern.compile("\\|([\\w/:-]++)\\|([\\w/:-]++)\\|([\\w/:-]++) *$");

    private static final Pattern CODE_AND_SIGNAL = Pattern.compile("(\\d{1,3}):(\\d{1,3})");

    /** Slurm reports a launch failure and an out-of-memory kill as these signals, which were never sent. */
    private static final Set<Integer> MADE_UP_SIGNALS = Set.of(53, 125);

    /**
     * One job or array element.
     *
     * @param state Slurm's name for the state, such as {@code NODE_FAIL}
     * @param origin the script's path or the sbatch command line, a bar, and the job's name. It distinguishes jobs that
     *     had the same id
     */
    record JobRow(String state, String reason, OptionalInt exitCode, String hostList, String origin, JobTimes times) {
        /** Splits the rest of a line into the origin and the times. */
        static JobRow of(String state, String reason, OptionalInt exitCode, String hostList, String rest) {
            Matcher times = TIMES.matcher(rest);
            if (!times.find()) {
                return new JobRow(state, reason, exitCode, hostList, rest, JobTimes.UNKNOWN);
            }
            String origin = rest.substring(0, times.start()).strip();
            JobTimes parsed = JobTimes.parse(times.group(1), times.group(2), times.group(3));
            return new JobRow(state, reason, exitCode, hostList, origin, parsed);
        }

        List<String> hosts() {
            try {
                return hostList.matches("None assigned|\\(.*\\)|n/a") ? List.of() : HostList.expand(hostList);
            } catch (InvalidValueException e) {
                return List.of();
            }
        }
    }

    record RangeRow(BitSet indices, JobRow row) {}

    static SlurmListing ofQueue(String output) {
        return parse(output, 6, row -> JobRow.of(row.get(1), row.get(2), exitCode(row.get(3)), row.get(4), row.get(5)));
    }

    /** sacct has no reason, and may add to the state, as in "CANCELLED by 1000". */
    static SlurmListing ofAccounting(String output) {
        return parse(output, 5, row -> {
            String state = row.get(1).replaceFirst("[ +].*", "");
            return JobRow.of(state, "", exitCode(row.get(2)), row.get(3), row.get(4));
        });
    }

    static SlurmListing failed(String error) {
        return new SlurmListing(Map.of(), Map.of(), Optional.of(error));
    }

    /** The most reliable row comes last: an array element's own follows that of a range which includes it. */
    List<JobRow> rowsOf(String id) {
        List<JobRow> found = new ArrayList<>(rows.getOrDefault(id, List.of()));
        String[] arrayAndIndex = id.split("_", 2);
        if (arrayAndIndex.length == 2) {
            ranges.getOrDefault(arrayAndIndex[0], List.of()).stream()
                    .filter(range -> range.indices().get(Integer.parseInt(arrayAndIndex[1])))
                    .forEach(range -> found.add(0, range.row()));
        }
        return found;
    }

    /** The rows of the job with this number, or of all its elements. */
    Stream<JobRow> allRowsOf(String number) {
        return Stream.concat(
                ranges.getOrDefault(number, List.of()).stream().map(RangeRow::row),
                rows.entrySet().stream()
                        .filter(job -> SlurmJobHandle.number(job.getKey()).equals(number))
                        .flatMap(job -> job.getValue().stream()));
    }

    /** Whether the job with this number, or any element of it, is listed. */
    boolean lists(String number) {
        return allRowsOf(number).findAny().isPresent();
    }

    private static SlurmListing parse(String output, int columns, Function<List<String>, JobRow> reader) {
        Map<String, List<JobRow>> rows = new HashMap<>();
        Map<String, List<RangeRow>> ranges = new HashMap<>();
        output.lines().filter(line -> line.contains("|")).forEach(line -> {
            List<String> cells = cells(line, columns);
            Matcher id = ID.matcher(cells.get(0));
            if (!id.matches()) {
                return;
            }
            JobRow row = reader.apply(cells);
            if (id.group(3) == null) {
                rows.computeIfAbsent(id.group(), unused -> new ArrayList<>()).add(row);
            } else {
                ranges.computeIfAbsent(id.group(1), unused -> new ArrayList<>())
                        .add(new RangeRow(ArrayIndices.parse(id.group(3)), row));
            }
        });
        return new SlurmListing(rows, ranges, Optional.empty());
    }

    /** Cells that the line lacks are empty. */
    private static List<String> cells(String line, int columns) {
        String[] cells = line.split("\\|", columns);
        return IntStream.range(0, columns)
                .mapToObj(column -> column < cells.length ? cells[column].strip() : "")
                .toList();
    }

    /** Reads CODE:SIGNAL, or the raw wait status that squeue prints before Slurm 23.02. */
    private static OptionalInt exitCode(String text) {
        Matcher pair = CODE_AND_SIGNAL.matcher(text);
        if (pair.matches()) {
            return exitCode(Integer.parseInt(pair.group(1)), Integer.parseInt(pair.group(2)));
        }
        return text.matches("\\d{1,9}")
                ? exitCode(Integer.parseInt(text) >> 8 & 0xff, Integer.parseInt(text) & 0x7f)
                : OptionalInt.empty();
    }

    private static OptionalInt exitCode(int code, int signal) {
        return MADE_UP_SIGNALS.contains(signal)
                ? OptionalInt.empty()
                : OptionalInt.of(signal == 0 ? code : 128 + signal);
    }
}
