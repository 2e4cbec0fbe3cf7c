package dev.fanfleet.core;

import dev.fanfleet.core.internal.event.PrintingListener;
import java.io.PrintStream;

/**
 * Hears of progress. Calls come one at a time, though not always from the same thread, and should return quickly.
 * An exception thrown here is logged and stops nothing.
 */
@FunctionalInterface
public interface Listener {
    /** Prints a line for each event, except that counted progress is thinned to about ten lines a step. */
    static Listener printing(PrintStream out) {
        return new PrintingListener(out);
    }

    /** Receives one event. */
    void onEvent(Event event);
}
