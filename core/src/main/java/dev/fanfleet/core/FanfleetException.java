package dev.fanfleet.core;

import org.jspecify.annotations.Nullable;

/** The root of every error that Fanfleet raises. The message says what failed, where, and what to do. */
public class FanfleetException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    /** Creates an error without a cause. */
    public FanfleetException(String message) {
        super(message);
    }

    /** Creates an error that {@code cause} led to. */
    public FanfleetException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}
