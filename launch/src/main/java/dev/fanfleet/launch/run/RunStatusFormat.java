package dev.fanfleet.launch.run;

import dev.fanfleet.core.internal.text.Html;
import dev.fanfleet.core.internal.text.MessageText;
import dev.fanfleet.core.internal.text.Table;
import dev.fanfleet.launch.HostList;
import dev.fanfleet.launch.JobState;
import dev.fanfleet.launch.run.internal.state.AttemptEnd;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/** A run's status as text, and as HTML for a notebook. */
final class RunStatusFormat {
    private RunStatusFormat() {}

    static String text(RunStatus status) {
        List<String> lines = new ArrayList<>(List.of(headline(status)));
        status.attempts().forEach(attempt -> lines.add("  " + attempt));
        excluded(status).ifPresent(lines::add);
        lastFailure(status).ifPresent(attempt -> {
            lines.add("The last lines of the failure, from " + attempt.logFile() + ":");
            attempt.lastLines().forEach(line -> lines.add("  " + line));
        });
        return String.join("\n", lines);
    }

    static String html(RunStatus status) {
        Table attempts = new Table("Attempt", "Job", "Hosts", "Outcome", "Reason");
        for (Attempt attempt : status.attempts()) {
            attempts.row(
                    attempt.number(),
                    attempt.jobId(),
                    HostList.compress(attempt.hosts()),
                    AttemptEnd.word(attempt.outcome()),
                    attempt.reason().orElse(""));
        }
        return Html.card(
                headline(status),
                attempts.toHtml()
                        + excluded(status)
                                .map(line -> Html.element("p", "", line))
                                .orElse("")
                        + lastFailure(status)
                                .map(attempt -> Html.element("pre", "", String.join("\n", attempt.lastLines())))
                                .orElse(""));
    }

    private static String headline(RunStatus status) {
        boolean ended = status.state().ended();
        return "Run " + status.name() + (ended ? " " : " is ")
                + status.state().name().toLowerCase(Locale.ROOT)
                + (ended ? " after " + MessageText.count(status.attempts().size(), "attempt") : "")
                + status.reason().map(reason -> ": " + reason).orElse("")
                + (ended && !status.released() ? " (not yet released)" : "");
    }

    private static Optional<String> excluded(RunStatus status) {
        return Optional.of(status.excludedHosts())
                .filter(hosts -> !hosts.isEmpty())
                .map(hosts -> "Hosts to avoid: " + HostList.compress(hosts));
    }

    private static Optional<Attempt> lastFailure(RunStatus status) {
        return status.attempts().stream()
                .reduce((first, second) -> second)
                .filter(last ->
                        status.state() == JobState.FAILED && !last.lastLines().isEmpty());
    }
}
