package dev.fanfleet.launch;

import dev.fanfleet.core.internal.text.Html;
import dev.fanfleet.core.internal.text.MessageText;
import dev.fanfleet.core.internal.text.Table;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** A job's status as a line of text and as HTML for a notebook. */
final class JobStatusFormat {
    private static final int OUTPUT_LINES = 15;
    private static final int LONGEST_LINE = 300;
    private static final int MOST_CELLS = 1_024;
    private static final int COLUMNS = 32;
    private static final int CELL = 16;

    private JobStatusFormat() {}

    static String line(JobStatus status) {
        int exitCode = status.exitCode().orElse(0);
        return "Job " + status.id() + " " + word(status.state())
                + (status.hosts().isEmpty() ? "" : " on " + HostList.compress(status.hosts()))
                + (status.elements().isEmpty() ? "" : " (" + tally(status) + ")")
                + (exitCode == 0 ? "" : ", exit code " + exitCode)
                + status.reason().map(reason -> ": " + reason).orElse("");
    }

    /** The line, then any advice, then any last lines. */
    static String report(JobStatus status) {
        return line(status)
                + status.cause().map(cause -> "\n" + cause.advice()).orElse("")
                + (status.lastLines().isEmpty() ? "" : "\nIts last lines:")
                + status.lastLines().stream()
                        .map(line -> "\n  " + MessageText.visible(line))
                        .collect(Collectors.joining());
    }

    static String html(String title, JobStatus status, String output) {
        Table facts = new Table("State", "Exit code", "Hosts");
        facts.row(
                status.schedulerState().orElse(word(status.state())),
                status.exitCode().isPresent() ? status.exitCode().getAsInt() : "none",
                status.hosts().isEmpty() ? "none known" : HostList.compress(status.hosts()));
        String headline = word(status.state())
                + status.reason().map(reason -> ": " + reason).orElse("");
        return Html.card(
                title,
                "<p class=\"" + tone(status.state()) + "\" style=\"padding:4px 10px;border-radius:4px\">"
                        + Html.escape(headline) + "</p>"
                        + status.cause()
                                .map(cause -> Html.element("p", "", cause.advice()))
                                .orElse("")
                        + facts.toHtml() + elements(status)
                        + tail("Last lines of the first failure", String.join("\n", status.lastLines()))
                        + tail("End of the output", output));
    }

    private static String elements(JobStatus status) {
        if (status.elements().isEmpty()) {
            return "";
        }
        StringBuilder cells = new StringBuilder();
        int count = 0;
        for (JobStatus element :
                status.elements().values().stream().limit(MOST_CELLS).toList()) {
            cells.append(String.format(
                    Locale.ROOT,
                    "<rect class=\"%s\" x=\"%d\" y=\"%d\" width=\"12\" height=\"12\" rx=\"2\">%s</rect>",
                    tone(element.state()),
                    1 + count % COLUMNS * CELL,
                    1 + count / COLUMNS * CELL,
                    Html.element("title", "", line(element))));
            count++;
        }
        return Html.element("p", "", MessageText.count(status.elements().size(), "element") + ": " + tally(status))
                + "<svg role=\"img\" aria-label=\"The state of each element\" width=\"" + COLUMNS * CELL
                + "\" height=\"" + (count + COLUMNS - 1) / COLUMNS * CELL + "\">" + cells + "</svg>";
    }

    private static String tail(String title, String output) {
        String last = output.lines()
                .skip(Math.max(0, output.lines().count() - OUTPUT_LINES))
                .map(line -> line.length() > LONGEST_LINE ? line.substring(0, LONGEST_LINE) + "..." : line)
                .collect(Collectors.joining("\n"));
        return last.isEmpty() ? "" : Html.element("p", "ff-muted", title) + Html.element("pre", "", last);
    }

    private static String tally(JobStatus array) {
        Map<JobState, Long> counts = array.elements().values().stream()
                .collect(Collectors.groupingBy(JobStatus::state, TreeMap::new, Collectors.counting()));
        return counts.entrySet().stream()
                .map(count -> count.getValue() + " " + word(count.getKey()))
                .collect(Collectors.joining(", "));
    }

    private static String word(JobState state) {
        return state.name().toLowerCase(Locale.ROOT).replace('_', ' ');
    }

    private static String tone(JobState state) {
        return switch (state) {
            case PENDING -> "ff-plain";
            case RUNNING -> "ff-accent";
            case SUCCEEDED -> "ff-good";
            case CANCELLED, UNKNOWN -> "ff-warn";
            case FAILED, TIMED_OUT -> "ff-bad";
        };
    }
}
