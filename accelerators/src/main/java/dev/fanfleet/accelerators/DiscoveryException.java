package dev.fanfleet.accelerators;

import dev.fanfleet.core.FanfleetException;
import dev.fanfleet.core.Shell;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A vendor's tool failed, hung or printed nothing that can be read, so the host's devices are unknown. */
public final class DiscoveryException extends FanfleetException {
    private static final long serialVersionUID = 1L;

    private final @Nullable String host;

    /** Creates an error about a tool's output, wherever it came from. */
    public DiscoveryException(String message, @Nullable Throwable cause) {
        super(message, cause);
        this.host = null;
    }

    /** Creates an error for the shell named {@code host}. */
    public DiscoveryException(String host, String reason, @Nullable Throwable cause) {
        super("Cannot list the devices of " + host + ". " + reason, cause);
        this.host = host;
    }

    /** The {@linkplain Shell#name() name} of the shell; empty if saved output was parsed. */
    public Optional<String> host() {
        return Optional.ofNullable(host);
    }
}
