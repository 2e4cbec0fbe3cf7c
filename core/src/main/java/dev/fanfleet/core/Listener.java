package dev.fanfleet.core;

import dev.fanfleet.core.internal.event.PrintingListener;
import java.io.PrintStream;

/**
 * Receives progress events. Calls come one at a time, though not always from the same thread, and should return
 * quickly. An exception thrown here is logged, and the operation continues.
 */
@FunctionalInterface
public interface Listener {
    /** Prints a line for each event, but at most about ten progress lines for each counted step. */
    static Listener printing(PrintStream out) {
        return new PrintingListener(out);
    }

    /** Receives one event. */
    void onEvent(Event event);
}
