package dev.fanfleet.launch.run.internal.engine;

import dev.fanfleet.core.FanfleetException;
import org.jspecify.annotations.Nullable;

/** This runner must leave the run as it is: it has lost its lease, or cannot reach the cluster. Another may carry on. */
final class CannotContinueException extends FanfleetException {
    private static final long serialVersionUID = 1L;

    CannotContinueException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}
