package dev.fanfleet.launch.internal.job;

import dev.fanfleet.core.internal.text.MessageText;
import dev.fanfleet.launch.HostList;
import dev.fanfleet.launch.JobState;
import dev.fanfleet.launch.JobStatus;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** A job's status as text. */
public final class JobText {
    private JobText() {}

    public static String line(JobStatus status) {
        int exitCode = status.exitCode().orElse(0);
        return "Job " + status.id() + " " + word(status.state())
                + (status.hosts().isEmpty() ? "" : " on " + HostList.compress(status.hosts()))
                + (status.elements().isEmpty() ? "" : " (" + tally(status) + ")")
                + (exitCode == 0 ? "" : ", exit code " + exitCode)
                + status.reason().map(reason -> ": " + reason).orElse("");
    }

    /** The line, then any advice, then any last lines. */
    public static String report(JobStatus status) {
        return line(status)
                + status.cause().map(cause -> "\n" + cause.advice()).orElse("")
                + (status.lastLines().isEmpty() ? "" : "\nIts last lines:")
                + status.lastLines().stream()
                        .map(line -> "\n  " + MessageText.visible(line))
                        .collect(Collectors.joining());
    }

    static String tally(JobStatus array) {
        Map<JobState, Long> counts = array.elements().values().stream()
                .collect(Collectors.groupingBy(JobStatus::state, TreeMap::new, Collectors.counting()));
        return counts.entrySet().stream()
                .map(count -> count.getValue() + " " + word(count.getKey()))
                .collect(Collectors.joining(", "));
    }

    static String word(JobState state) {
        return state.name().toLowerCase(Locale.ROOT).replace('_', ' ');
    }
}
