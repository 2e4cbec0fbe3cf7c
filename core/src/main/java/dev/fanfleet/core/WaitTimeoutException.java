package dev.fanfleet.core;

import java.time.Duration;

/** A wait reached its limit. What was awaited is left as it is, and can be awaited again. */
public final class WaitTimeoutException extends FanfleetException {
    private static final long serialVersionUID = 1L;

    private final Duration limit;

    /** Creates an error whose message says what was awaited and how it last stood. */
    public WaitTimeoutException(String message, Duration limit) {
        super(message);
        this.limit = limit;
    }

    /** The limit that was reached. */
    public Duration limit() {
        return limit;
    }
}
