package dev.fanfleet.launch.internal.slurm;

import dev.fanfleet.core.InvalidValueException;
import dev.fanfleet.launch.HostList;
import dev.fanfleet.launch.JobState;
import dev.fanfleet.launch.JobStatus;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** What squeue or sacct says of one job or element. Lines of any other shape are banners or steps. */
record Row(String word, String reason, OptionalInt exitCode, String hostList, String command) {
    /** The path, which may hold a bar, comes last. */
    static final String QUEUE_FORMAT = "JobArrayID:|,State:|,Reason:|,exit_code:|,NodeList:|,Command:";

    static final String ACCOUNTING_FORMAT = "JobID,State,ExitCode,NodeList";

    private static final Pattern ID = Pattern.compile("(\\d+)(?:_(\\d+)|_\\[([\\d,:%-]+)])?");
    private static final Pattern CODE_AND_SIGNAL = Pattern.compile("(\\d{1,3}):(\\d{1,3})");

    static Map<String, Row> parseQueue(String listing) {
        return parse(listing, cells -> {
            String status = cell(cells, 3);
            OptionalInt code = status.matches("\\d{1,9}")
                    ? exitCode(Integer.parseInt(status) >> 8 & 0xff, Integer.parseInt(status) & 0x7f)
                    : OptionalInt.empty();
            return new Row(cell(cells, 1), cell(cells, 2), code, cell(cells, 4), cell(cells, 5));
        });
    }

    static Map<String, Row> parseAccounting(String listing) {
        return parse(listing, cells -> {
            Matcher status = CODE_AND_SIGNAL.matcher(cell(cells, 2));
            OptionalInt code = status.matches()
                    ? exitCode(Integer.parseInt(status.group(1)), Integer.parseInt(status.group(2)))
                    : OptionalInt.empty();
            // The word may go on, as in "CANCELLED by 1000".
            return new Row(cell(cells, 1).replaceFirst("[ +].*", ""), "", code, cell(cells, 3), "");
        });
    }

    /** A word from a later Slurm is no evidence of an end, so the job is waited for while it is listed. */
    JobState state() {
        return switch (word) {
            case "COMPLETED" -> exitCode.orElse(0) == 0 ? JobState.SUCCEEDED : JobState.FAILED;
            case "FAILED", "NODE_FAIL", "BOOT_FAIL", "OUT_OF_MEMORY" -> JobState.FAILED;
            case "CANCELLED", "PREEMPTED" -> JobState.CANCELLED;
            case "TIMEOUT", "DEADLINE" -> JobState.TIMED_OUT;
            case "RUNNING", "COMPLETING", "CONFIGURING", "SUSPENDED" -> JobState.RUNNING;
            case "PENDING", "REQUEUED", "REQUEUE_HOLD", "SPECIAL_EXIT" -> JobState.PENDING;
            default -> hosts().isEmpty() ? JobState.PENDING : JobState.RUNNING;
        };
    }

    /** The result file adds which task failed, and its own code, which Slurm may not have. */
    JobStatus status(String id, Optional<ResultFile> result) {
        JobState state = state();
        JobStatus.Builder status =
                JobStatus.builder(id, state).schedulerState(word).addHosts(hosts());
        if (state == JobState.SUCCEEDED) {
            return status.exitCode(0).build();
        }
        // A job that is cancelled in the queue keeps the reason why it waited, which is seldom why it was cancelled.
        boolean stale = word.equals("CANCELLED") && !reason.startsWith("Dependency");
        if (!reason.isEmpty() && !reason.equals("None") && !stale) {
            status.reason(reason);
        }
        if (state == JobState.FAILED) {
            exitCode.stream().filter(code -> code != 0).forEach(status::exitCode);
            result.filter(file -> word.equals("FAILED") && file.state() == JobState.FAILED)
                    .ifPresent(file -> file.explain(status));
        }
        return status.build();
    }

    private List<String> hosts() {
        try {
            return hostList.matches("None assigned|\\(.*\\)|n/a") ? List.of() : HostList.expand(hostList);
        } catch (InvalidValueException e) {
            return List.of();
        }
    }

    private static Map<String, Row> parse(String listing, Function<String[], Row> reader) {
        Map<String, Row> rows = new HashMap<>();
        listing.lines().map(line -> line.split("\\|", 6)).forEach(cells -> {
            Matcher id = ID.matcher(cell(cells, 0));
            if (cells.length < 2 || !id.matches()) {
                return;
            }
            Row row = reader.apply(cells);
            if (id.group(3) == null) {
                rows.put(id.group(), row);
            } else {
                ArrayIndices.expand(id.group(3)).forEach(index -> rows.putIfAbsent(id.group(1) + "_" + index, row));
            }
        });
        return rows;
    }

    private static OptionalInt exitCode(int code, int signal) {
        return OptionalInt.of(signal == 0 ? code : 128 + signal);
    }

    private static String cell(String[] cells, int index) {
        return index < cells.length ? cells[index].strip() : "";
    }
}
