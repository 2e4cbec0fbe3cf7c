package dev.fanfleet.core;

import org.jspecify.annotations.Nullable;

/** An interrupt ended a call. The thread's interrupt flag is still set. */
public final class OperationInterruptedException extends FanfleetException {
    private static final long serialVersionUID = 1L;

    /** Creates an error whose message says what was interrupted. */
    public OperationInterruptedException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}
