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
    private final String name;
    private final Action action;
    private final String title;
    private final List<Map.Entry<String, String>> steps = new ArrayList<>();

    /** What becomes of the run. */
    public enum Action {
        /** A new run starts. */
        START,
        /** A run that has not ended carries on. */
        CARRY_ON,
        /** The run has ended, and gives its stored result. */
        STORED_RESULT
    }

    RunPlan(Run run, String launcher, Optional<RunRecord> carriedOn) {
        this.name = run.name();
        this.action = carriedOn
                .map(record -> record.ending().isPresent() ? Action.STORED_RESULT : Action.CARRY_ON)
                .orElse(Action.START);
        String what = switch (action) {
            case START -> "starts";
            case CARRY_ON ->
                "carries on after "
                        + MessageText.count(carriedOn.orElseThrow().attempts().size(), "attempt");
            case STORED_RESULT -> "has ended, and gives its stored result";
        };
        this.title = "Run " + name + " " + what + ": " + launcher + ", in "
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

    /** The run's name. */
    public String name() {
        return name;
    }

    /** What becomes of the run. */
    public Action action() {
        return action;
    }

    /** A line for each step, for people. Their wording may change between releases. */
    public List<String> steps() {
        return steps.stream().map(step -> step.getKey() + " " + step.getValue()).toList();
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
