package dev.fanfleet.core;

import java.time.Duration;

/** A wait reached its time limit. Nothing was cancelled, so you can wait again. */
public final class WaitTimeoutException extends FanfleetException {
    private static final long serialVersionUID = 1L;

    private final Duration limit;

    /** Creates an error whose message says what was awaited and its last known state. */
    public WaitTimeoutException(String message, Duration limit) {
        super(message);
        this.limit = limit;
    }

    /** The limit that was reached. */
    public Duration limit() {
        return limit;
    }
}
