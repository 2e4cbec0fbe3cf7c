package dev.fanfleet.core.internal.event;

import dev.fanfleet.core.Event;
import dev.fanfleet.core.Listener;
import dev.fanfleet.core.internal.time.Deadline;
import dev.fanfleet.core.internal.time.Timekeeper;
import java.time.Duration;
import java.util.function.Consumer;
import java.util.function.IntSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Keeps one display for each cell of a notebook up to date with its events. */
public final class ProgressDisplay implements Listener {
    /** Counts may change a thousand times a second, which a browser cannot follow. */
    private static final Duration LEAST_PAUSE = Duration.ofMillis(200);

    private final Supplier<Consumer<String>> displays;
    private final IntSupplier cells;
    private final Timekeeper time;
    private @Nullable Shown shown;
    private Deadline pause;

    private record Shown(int cell, Consumer<String> display, ProgressCard card) {}

    public ProgressDisplay(Supplier<Consumer<String>> displays, IntSupplier cells, Timekeeper time) {
        this.displays = displays;
        this.cells = cells;
        this.time = time;
        this.pause = time.deadline(Duration.ZERO);
    }

    @Override
    public synchronized void onEvent(Event event) {
        int cell = cells.getAsInt();
        if (shown == null || shown.cell() != cell) {
            shown = new Shown(cell, displays.get(), new ProgressCard());
        }
        shown.card().add(event);
        boolean onlyCounts = event.kind() == Event.Kind.PROGRESS
                && event.completed().isPresent()
                && !event.completed().equals(event.total());
        if (!onlyCounts || pause.passed()) {
            shown.display().accept(shown.card().toHtml());
            pause = time.deadline(LEAST_PAUSE);
        }
    }
}
