package dev.fanfleet.oci.storage.internal.share;

import dev.fanfleet.core.Event;
import dev.fanfleet.core.internal.event.Events;
import dev.fanfleet.core.internal.text.MessageText;
import java.util.Locale;

/** Counts one kind of work for the listener. Silent where there is none to do. */
final class Progress {
    private final Events events;
    private final String step;
    private final int total;
    private final String done;
    private int completed;

    /** As in "Attaching 20 nodes" and "7 of 20 nodes attached". */
    Progress(Events events, String step, int total, String noun, String doing, String done) {
        this.events = events;
        this.step = step;
        this.total = total;
        this.done = MessageText.count(total, noun) + " " + done;
        if (total > 0) {
            events.started(step, doing + " " + MessageText.count(total, noun));
        }
    }

    void add(String subject) {
        completed++;
        events.emit(Event.builder(Event.Kind.PROGRESS, step, String.format(Locale.ROOT, "%,d of %s", completed, done))
                .subject(subject)
                .completed(completed)
                .total(total)
                .build());
        if (completed == total) {
            events.finished(step, done);
        }
    }

    /** Ends a step that has run its course with some of its units not done. */
    void finish() {
        if (completed < total) {
            events.finished(step, String.format(Locale.ROOT, "%,d of %s", completed, done));
        }
    }
}
