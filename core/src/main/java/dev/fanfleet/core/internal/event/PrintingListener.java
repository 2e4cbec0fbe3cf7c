package dev.fanfleet.core.internal.event;

import dev.fanfleet.core.Event;
import dev.fanfleet.core.Listener;
import java.io.PrintStream;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Prints events. Counted progress is printed only when it reaches another tenth of the total. */
public final class PrintingListener implements Listener {
    private final PrintStream out;
    private final Map<List<Object>, Long> printedTenthByStep = new HashMap<>();

    public PrintingListener(PrintStream out) {
        this.out = out;
    }

    @Override
    public synchronized void onEvent(Event event) {
        if (isNews(event)) {
            out.println(event);
        }
    }

    private boolean isNews(Event event) {
        List<Object> step = List.of(event.step(), event.dataset(), event.share(), event.run());
        if (event.kind() == Event.Kind.STARTED || event.kind() == Event.Kind.FINISHED) {
            printedTenthByStep.remove(step);
        }
        long total = event.total().orElse(0);
        if (event.kind() != Event.Kind.PROGRESS
                || total <= 0
                || event.completed().isEmpty()) {
            return true;
        }
        Long tenth = (long) (10.0 * (double) event.completed().getAsLong() / (double) total);
        return !tenth.equals(printedTenthByStep.put(step, tenth));
    }
}
