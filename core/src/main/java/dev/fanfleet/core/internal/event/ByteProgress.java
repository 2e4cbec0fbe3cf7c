package dev.fanfleet.core.internal.event;

import dev.fanfleet.core.Event;
import dev.fanfleet.core.Size;
import java.util.function.LongConsumer;

/** Reports each thousandth of the bytes. */
public final class ByteProgress implements LongConsumer {
    private final Events events;
    private final String step;
    private final long total;
    private long completed;
    private long reported;

    public ByteProgress(Events events, String step, long total) {
        this.step = step;
        this.events = events;
        this.total = total;
    }

    @Override
    public void accept(long bytes) {
        completed += bytes;
        if (completed > reported && (completed - reported >= total / 1000 || completed == total)) {
            reported = completed;
            events.emit(Event.builder(Event.Kind.PROGRESS, step, Size.bytes(completed) + " of " + Size.bytes(total))
                    .completed(completed)
                    .total(total)
                    .build());
        }
    }
}
