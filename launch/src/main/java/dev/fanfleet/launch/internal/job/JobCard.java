package dev.fanfleet.launch.internal.job;

import dev.fanfleet.core.internal.text.Html;
import dev.fanfleet.core.internal.text.MessageText;
import dev.fanfleet.core.internal.text.Table;
import dev.fanfleet.launch.HostList;
import dev.fanfleet.launch.JobState;
import dev.fanfleet.launch.JobStatus;
import java.time.Duration;
import java.time.Instant;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Collectors;

/** A job's status as HTML for a notebook. */
public final class JobCard {
    public static final int OUTPUT_LINES = 15;
    public static final int LONGEST_LINE = 300;
    private static final int MOST_CELLS = 1_024;
    private static final int COLUMNS = 32;
    private static final int CELL = 16;

    private JobCard() {}

    public static String html(String id, JobStatus status, String output) {
        return Html.card(title(id, status), body(status) + tail("End of the output", output));
    }

    public static String title(String id, JobStatus status) {
        return "Job " + id + status.name().map(name -> ": " + name).orElse("");
    }

    public static String body(JobStatus status) {
        Table facts = new Table("State", "Time", "Exit code", "Hosts");
        facts.row(
                status.schedulerState().orElse(JobText.word(status.state())),
                time(status).orElse("not known"),
                status.exitCode().isPresent() ? status.exitCode().getAsInt() : "none",
                status.hosts().isEmpty() ? "none known" : HostList.compress(status.hosts()));
        return headline(status.state(), status.reason())
                + status.cause()
                        .map(cause -> Html.element("p", "", cause.advice()))
                        .orElse("")
                + facts.toHtml()
                + elements(status)
                + tail("Last lines of the first failure", String.join("\n", status.lastLines()));
    }

    public static String headline(JobState state, Optional<String> reason) {
        return Html.element(
                "p",
                "ff-note " + tone(state),
                JobText.word(state) + reason.map(text -> ": " + text).orElse(""));
    }

    /** How long the job has waited or has run. */
    public static Optional<String> time(JobStatus status) {
        Optional<Instant> from = status.state() == JobState.PENDING ? status.submitTime() : status.startTime();
        Optional<Instant> to = status.state().ended() ? status.endTime() : Optional.of(Instant.now());
        return from.flatMap(start -> to.map(end -> Duration.ofSeconds(
                        Math.max(0, Duration.between(start, end).toSeconds()))))
                .map(time -> MessageText.duration(time) + (status.state() == JobState.PENDING ? " in the queue" : ""));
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
                    Html.element("title", "", JobText.line(element))));
            count++;
        }
        return Html.element(
                        "p", "", MessageText.count(status.elements().size(), "element") + ": " + JobText.tally(status))
                + "<svg role=\"img\" aria-label=\"The state of each element\" width=\"" + COLUMNS * CELL
                + "\" height=\"" + (count + COLUMNS - 1) / COLUMNS * CELL + "\">" + cells + "</svg>";
    }

    public static String tail(String title, String output) {
        String last = output.lines()
                .skip(Math.max(0, output.lines().count() - OUTPUT_LINES))
                .map(line -> line.length() > LONGEST_LINE ? line.substring(0, LONGEST_LINE) + "..." : line)
                .collect(Collectors.joining("\n"));
        return last.isEmpty() ? "" : Html.element("p", "ff-muted", title) + Html.element("pre", "", last);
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
