package dev.fanfleet.accelerators;

import dev.fanfleet.core.FanfleetException;
import org.jspecify.annotations.Nullable;

/** A vendor's tool failed, hung or printed nothing that can be read, so the host's devices are unknown. */
public final class DiscoveryException extends FanfleetException {
    private static final long serialVersionUID = 1L;

    /** Creates an error that {@code cause}, if there is one, led to. */
    public DiscoveryException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}
