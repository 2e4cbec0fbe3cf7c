package dev.fanfleet.core;

import org.jspecify.annotations.Nullable;

/** An operation may or may not have taken effect. Check the actual state before retrying or cleaning up. */
public class OutcomeUnknownException extends FanfleetException {
    private static final long serialVersionUID = 1L;

    /** Creates an error without a cause. */
    public OutcomeUnknownException(String message) {
        super(message);
    }

    /** Creates an error that {@code cause} led to. */
    public OutcomeUnknownException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}
