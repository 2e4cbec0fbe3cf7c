package dev.fanfleet.launch.run.internal.card;

import dev.fanfleet.core.internal.text.Html;
import dev.fanfleet.core.internal.text.Table;
import dev.fanfleet.launch.HostList;
import dev.fanfleet.launch.JobState;
import dev.fanfleet.launch.internal.job.JobCard;
import dev.fanfleet.launch.run.Attempt;
import dev.fanfleet.launch.run.RunStatus;
import dev.fanfleet.launch.run.internal.state.AttemptEnd;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;

/** A run's status as HTML. */
public final class RunCard {
    private static final int MOST_ATTEMPTS = 10;

    private RunCard() {}

    /** {@code jobTime} says how long the latest job has waited or has run. */
    public static String body(RunStatus status, Optional<String> jobTime) {
        List<Attempt> attempts = status.attempts();
        Table table = new Table("Attempt", "Job", "Hosts", "Outcome", "Reason");
        attempts.stream()
                .skip(Math.max(0, attempts.size() - MOST_ATTEMPTS))
                .forEach(attempt -> table.row(
                        attempt.number(),
                        attempt.jobId(),
                        HostList.compress(attempt.hosts()),
                        AttemptEnd.word(attempt.outcome()),
                        attempt.reason().orElse("")));
        List<String> notes = new ArrayList<>();
        jobTime.ifPresent(time -> notes.add("Time of the latest job: " + time));
        if (!status.excludedHosts().isEmpty()) {
            notes.add("Hosts to avoid: " + HostList.compress(status.excludedHosts()));
        }
        if (status.state().ended() && !status.released()) {
            notes.add("Its datasets are not yet released.");
        }
        boolean failed = status.state() == JobState.FAILED && !attempts.isEmpty();
        return JobCard.headline(status.state(), status.reason())
                + (attempts.isEmpty() ? "" : table.toHtml())
                + notes.stream().map(note -> Html.element("p", "", note)).collect(Collectors.joining())
                + (failed
                        ? JobCard.tail(
                                "Last lines of the failure",
                                String.join(
                                        "\n", attempts.get(attempts.size() - 1).lastLines()))
                        : "");
    }
}
