package dev.fanfleet.core.internal.event;

import dev.fanfleet.core.Event;
import dev.fanfleet.core.Listener;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Calls a user's listener one event at a time. Whatever the listener throws is logged and otherwise ignored. */
public final class Events {
    private static final Logger log = LoggerFactory.getLogger(Events.class);

    private final Listener listener;
    private final Object lock;
    private final Function<Event.Builder, Event.Builder> labels;

    public Events(Listener listener) {
        this(listener, new Object(), event -> event);
    }

    private Events(Listener listener, Object lock, Function<Event.Builder, Event.Builder> labels) {
        this.listener = listener;
        this.lock = lock;
        this.labels = labels;
    }

    /** Events for the same listener, each of which names this operation. */
    public Events of(String operation) {
        return with(event -> event.operation(operation));
    }

    /** Events for the same listener, to each of which this adds what it is about. */
    public Events with(UnaryOperator<Event.Builder> label) {
        return new Events(listener, lock, labels.andThen(label));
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

    public void emit(Event event) {
        Event labelled = labels.apply(event.toBuilder()).build();
        synchronized (lock) {
            deliver(labelled);
        }
    }

    private void deliver(Event event) {
        log.debug("{}", event);
        try {
            listener.onEvent(event);
        } catch (Throwable e) { // even a failed assertion must not abort the operation and leak resources
            log.warn("A listener failed on: {}", event, e);
        }
    }
}
