package dev.fanfleet.core.internal.event;

import dev.fanfleet.core.Event;
import dev.fanfleet.core.Listener;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Calls a user's listener one event at a time. Whatever the listener throws is logged and otherwise ignored. */
public final class Events {
    private static final Logger log = LoggerFactory.getLogger(Events.class);

    private final Listener listener;

    public Events(Listener listener) {
        this.listener = listener;
    }

    public void started(String step, String message) {
        emit(Event.builder(Event.Kind.STARTED, step, message).build());
    }

    public void finished(String step, String message) {
        emit(Event.builder(Event.Kind.FINISHED, step, message).build());
    }

    public void warning(String step, String message) {
        emit(Event.builder(Event.Kind.WARNING, step, message).build());
    }

    public synchronized void emit(Event event) {
        log.debug("{}", event);
        try {
            listener.onEvent(event);
        } catch (Throwable e) { // even a failed assertion must not abort the operation and leak resources
            log.warn("A listener failed on: {}", event, e);
        }
    }
}
