package dev.fanfleet.core.internal.event;

import dev.fanfleet.core.Event;
import dev.fanfleet.core.internal.text.Html;
import dev.fanfleet.core.internal.text.MessageText;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.Map;

/** The latest event of each step, with a bar, and the latest warnings. Not thread-safe. */
final class ProgressCard {
    private static final int MOST_STEPS = 24;
    private static final int MOST_WARNINGS = 5;

    private final Map<Step, Row> rows = new LinkedHashMap<>();
    private final Deque<String> warnings = new ArrayDeque<>();
    private long allWarnings;

    /** {@code owner} is the run, job, share or dataset. */
    private record Step(String owner, String operation, String step) {}

    private record Row(Instant start, Event latest) {}

    void add(Event event) {
        String owner =
                event.run().or(event::job).or(event::share).or(event::dataset).orElse("");
        if (event.kind() == Event.Kind.WARNING) {
            allWarnings++;
            warnings.add((owner.isEmpty() ? "" : owner + ": ") + event.message());
            if (warnings.size() > MOST_WARNINGS) {
                warnings.remove();
            }
            return;
        }
        rows.merge(
                new Step(owner, event.operation().orElse(""), event.step()),
                new Row(event.time(), event),
                (old, row) -> event.kind() == Event.Kind.STARTED ? row : new Row(old.start(), event));
        if (rows.size() > MOST_STEPS) {
            rows.remove(rows.keySet().iterator().next());
        }
    }

    String toHtml() {
        StringBuilder html = new StringBuilder("<table>");
        String heading = "";
        for (Map.Entry<Step, Row> row : rows.entrySet()) {
            String own = (row.getKey().operation() + " " + row.getKey().owner()).strip();
            Event event = row.getValue().latest();
            Duration taken =
                    Duration.between(row.getValue().start(), event.time()).truncatedTo(ChronoUnit.SECONDS);
            html.append("<tr>")
                    .append(Html.element("th", "", own.equals(heading) ? "" : own))
                    .append(Html.element("td", "", event.step()))
                    .append("<td>" + bar(event) + "</td>")
                    .append(Html.element("td", "", event.message()))
                    .append(Html.element("td", "ff-number ff-muted", taken.isZero() ? "" : MessageText.duration(taken)))
                    .append("</tr>");
            heading = own;
        }
        html.append("</table>");
        if (allWarnings > warnings.size()) {
            html.append(
                    Html.element("p", "ff-muted", "The last of " + MessageText.count(allWarnings, "warning") + ":"));
        }
        warnings.forEach(warning -> html.append(Html.element("p", "ff-note ff-warn", warning)));
        return Html.card("Progress", html.toString());
    }

    private static String bar(Event event) {
        if (event.kind() == Event.Kind.FINISHED) {
            return Html.bar(1, "ff-good");
        }
        long total = event.total().orElse(0);
        return total > 0 ? Html.bar((double) event.completed().orElse(0) / (double) total, "ff-accent") : "";
    }
}
