package dev.fanfleet.launch.run;

import dev.fanfleet.core.Renderable;
import dev.fanfleet.core.internal.text.Html;
import dev.fanfleet.core.internal.text.MessageText;
import dev.fanfleet.core.internal.text.Table;
import dev.fanfleet.launch.preflight.Check;
import dev.fanfleet.launch.run.internal.state.RunRecord;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/** What {@link Runner#run} would do, for people to read. Immutable. */
public final class RunPlan implements Renderable {
    private final String title;
    private final List<Map.Entry<String, String>> steps = new ArrayList<>();

    RunPlan(Run run, String launcher, Optional<RunRecord> carriedOn) {
        String action = carriedOn
                .map(record -> record.ending().isPresent()
                        ? "has ended, and gives its stored result"
                        : "carries on after "
                                + MessageText.count(record.attempts().size(), "attempt"))
                .orElse("starts");
        this.title = "Run " + run.name() + " " + action + ": " + launcher + ", in "
                + run.launch().workingDirectory().orElseThrow();
        if (carriedOn.flatMap(RunRecord::upload).isEmpty()) {
            run.uploads().forEach(source -> add("Upload", source.toString()));
        }
        if (carriedOn.flatMap(RunRecord::ending).isEmpty()) {
            addAttempts(run);
        }
        if (!run.datasets().isEmpty() && carriedOn.filter(RunRecord::released).isEmpty()) {
            add("Release", MessageText.count(run.datasets().size(), "dataset") + ", however the run ends");
        }
        run.downloads().forEach((source, target) -> add("Download", source + " to " + target));
    }

    private void addAttempts(Run run) {
        run.datasets().forEach(dataset -> add("Dataset", dataset.describe()));
        run.preflight()
                .map(preflight -> preflight.checks().stream().map(Check::name).toList())
                .ifPresent(names -> add("Check", String.join(", ", names)));
        add("Launch", run.launch().toString());
        run.silenceLimit()
                .ifPresent(limit -> add("Watch", "a silence of " + MessageText.duration(limit) + " is a hang"));
        add(
                "Retry",
                MessageText.count(run.retries(), "failure") + " of the program, and " + run.clusterRetries()
                        + " of the cluster");
    }

    private void add(String step, String what) {
        steps.add(Map.entry(step, MessageText.visible(what)));
    }

    @Override
    public String toHtml() {
        Table table = new Table("Step", "What");
        steps.forEach(step -> table.row(step.getKey(), step.getValue()));
        return Html.card(title, table.toHtml());
    }

    /** Whether the run starts, carries on or has ended, and then a line for each step. */
    @Override
    public String toString() {
        return title
                + steps.stream()
                        .map(step -> "\n  %-9s %s".formatted(step.getKey(), step.getValue()))
                        .collect(Collectors.joining());
    }
}
