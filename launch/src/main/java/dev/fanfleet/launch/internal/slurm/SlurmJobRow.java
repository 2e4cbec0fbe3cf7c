package dev.fanfleet.launch.internal.slurm;

import dev.fanfleet.core.InvalidValueException;
import dev.fanfleet.launch.HostList;
import dev.fanfleet.launch.JobState;
import dev.fanfleet.launch.JobStatus;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * What squeue or sacct says of one job or element. Lines of any other shape are banners or steps.
 *
 * @param origin what tells it from another job with its id: the script's path or the sbatch command, then its name
 */
record SlurmJobRow(String word, String reason, OptionalInt exitCode, String hostList, String origin) {
    /** The origin, which may hold bars, comes last. */
    static final String QUEUE_FORMAT = "JobArrayID:|,State:|,Reason:|,exit_code:|,NodeList:|,Command:|,Name:";

    static final String ACCOUNTING_FORMAT = "JobID,State,ExitCode,NodeList,SubmitLine,JobName";

    /** For a Slurm that does not keep the sbatch command. */
    static final String OLDER_ACCOUNTING_FORMAT = "JobID,State,ExitCode,NodeList,JobName";

    private static final Pattern ID = Pattern.compile("(\\d+)(?:_(\\d+)|_\\[([\\d,:%-]+)])?");
    private static final Pattern CODE_AND_SIGNAL = Pattern.compile("(\\d{1,3}):(\\d{1,3})");

    /** Slurm shows a launch failure and a lack of memory as these signals, which nobody sent. */
    private static final Set<Integer> MADE_UP_SIGNALS = Set.of(53, 125);

    /** For the ends that sacct, which keeps no reason, must explain too. */
    private static final Map<String, String> REASONS = Map.of(
            "OUT_OF_MEMORY", "OutOfMemory",
            "NODE_FAIL", "NodeDown",
            "BOOT_FAIL", "a node did not boot",
            "TIMEOUT", "TimeLimit",
            "DEADLINE", "DeadLine",
            "PREEMPTED", "pre-empted");

    static Map<String, List<SlurmJobRow>> parseQueue(String listing) {
        return parse(
                listing,
                6,
                cells -> new SlurmJobRow(
                        cell(cells, 1), cell(cells, 2), exitCode(cell(cells, 3)), cell(cells, 4), cell(cells, 5)));
    }

    /** The state may go on, as in "CANCELLED by 1000". */
    static Map<String, List<SlurmJobRow>> parseAccounting(String listing) {
        return parse(
                listing,
                5,
                cells -> new SlurmJobRow(
                        cell(cells, 1).replaceFirst("[ +].*", ""),
                        "",
                        exitCode(cell(cells, 2)),
                        cell(cells, 3),
                        cell(cells, 4)));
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
        Optional<ResultFile> stopped = result.filter(file -> file.state() == JobState.CANCELLED);
        boolean cutShort = word.matches("COMPLETED|FAILED")
                && stopped.filter(ResultFile::cutShort).isPresent();
        JobState state = cutShort ? JobState.CANCELLED : state();
        JobStatus.Builder status =
                JobStatus.builder(id, state).schedulerState(word).addHosts(hosts());
        if (state == JobState.SUCCEEDED) {
            return status.exitCode(0).build();
        }
        // A job that is cancelled in the queue keeps the reason why it waited, which is seldom why it was cancelled.
        boolean stale = state == JobState.CANCELLED && !reason.startsWith("Dependency");
        if (REASONS.containsKey(word)) {
            status.reason(REASONS.get(word));
        } else if (!reason.isEmpty() && !reason.equals("None") && !stale) {
            status.reason(reason);
        } else if (state == JobState.CANCELLED) {
            stopped.ifPresent(file -> status.reason(file.whyStopped()));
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

    /** The rows of each id, the one to believe last: an element's own follows that of a range which holds it. */
    private static Map<String, List<SlurmJobRow>> parse(
            String listing, int columns, Function<String[], SlurmJobRow> reader) {
        Map<String, List<SlurmJobRow>> rows = new HashMap<>();
        listing.lines().map(line -> line.split("\\|", columns)).forEach(cells -> {
            Matcher id = ID.matcher(cell(cells, 0));
            if (cells.length < 2 || !id.matches()) {
                return;
            }
            SlurmJobRow row = reader.apply(cells);
            if (id.group(3) == null) {
                rows.computeIfAbsent(id.group(), unused -> new ArrayList<>()).add(row);
                return;
            }
            for (int index : ArrayIndices.expand(id.group(3))) {
                rows.computeIfAbsent(id.group(1) + "_" + index, unused -> new ArrayList<>(1))
                        .add(0, row);
            }
        });
        return rows;
    }

    /** CODE:SIGNAL, or the raw wait status that squeue prints before 23.02. */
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

    private static String cell(String[] cells, int index) {
        return index < cells.length ? cells[index].strip() : "";
    }
}
