package dev.fanfleet.core.internal.event;

import dev.fanfleet.core.Event;
import dev.fanfleet.core.Size;
import java.util.function.LongConsumer;

/** Reports each thousandth of the bytes, and the end. */
public final class ByteProgress implements LongConsumer {
    private final Events events;
    private final String step;
    private final long total;
    private final long leastStep;
    private long completed;
    private long reported;

    /** For a stream's small pieces, which are reported no less than a MiB at a time. */
    public ByteProgress(Events events, String step, long total) {
        this(events, step, total, Size.mebibytes(1).toBytes());
    }

    public ByteProgress(Events events, String step, long total, long leastStep) {
        this.leastStep = Math.max(leastStep, total / 1000);
        this.step = step;
        this.events = events;
        this.total = total;
    }

    @Override
    public void accept(long bytes) {
        completed += bytes;
        if (completed > reported && (completed - reported >= leastStep || completed == total)) {
            reported = completed;
            events.emit(Event.builder(Event.Kind.PROGRESS, step, Size.bytes(completed) + " of " + Size.bytes(total))
                    .completed(completed)
                    .total(total)
                    .build());
        }
    }
}
