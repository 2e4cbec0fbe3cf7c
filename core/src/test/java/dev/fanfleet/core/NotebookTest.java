package dev.fanfleet.core;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class NotebookTest {
    private final List<String> displays = new ArrayList<>();
    private int updates;
    private int cell;
    private final Listener progress = Notebook.of(
                    html -> {
                        displays.add(html);
                        return Integer.toString(displays.size() - 1);
                    },
                    (id, html) -> {
                        updates++;
                        displays.set(Integer.parseInt(id), html);
                    },
                    () -> cell)
            .progress();

    private static Event.Builder attach(Event.Kind kind, String message) {
        return Event.builder(kind, "attach", message).operation("apply").share("<run>");
    }

    @Test
    void eachCellHasOneDisplayWithARowForEachStep() {
        progress.onEvent(
                attach(Event.Kind.STARTED, "Attaching").completed(5).total(20).build());
        assertThat(displays.get(0)).contains("apply &lt;run&gt;", "width:25%");

        progress.onEvent(attach(Event.Kind.WARNING, "a <node> is left out").build());
        progress.onEvent(attach(Event.Kind.FINISHED, "All attached").build());
        cell++;
        progress.onEvent(
                Event.builder(Event.Kind.STARTED, "detach", "Detaching").build());

        assertThat(displays).hasSize(2);
        assertThat(displays.get(0))
                .containsOnlyOnce("<tr>")
                .contains("All attached", "width:100%", "a &lt;node&gt; is left out");
        assertThat(displays.get(1)).contains("Detaching").doesNotContain("All attached");
    }

    @Test
    void manyCountsGiveFewUpdatesAndTheLastIsShown() {
        for (int done = 0; done <= 10_000; done++) {
            progress.onEvent(attach(Event.Kind.PROGRESS, done + " done")
                    .completed(done)
                    .total(10_000)
                    .build());
        }

        assertThat(updates).isLessThan(1_000);
        assertThat(displays.get(0)).contains("10000 done");
    }
}
