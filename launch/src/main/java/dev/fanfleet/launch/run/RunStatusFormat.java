package dev.fanfleet.launch.run;

import dev.fanfleet.core.internal.text.MessageText;
import dev.fanfleet.launch.HostList;
import dev.fanfleet.launch.JobState;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/** A run's status as text. */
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
