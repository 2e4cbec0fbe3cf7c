package dev.fanfleet.core;

/** A {@link Shell} could not reach its host, so the command never started. */
public final class HostUnreachableException extends FanfleetException {
    private static final long serialVersionUID = 1L;

    private final String host;

    /** Creates an error for the shell named {@code host}. */
    public HostUnreachableException(String host, String reason) {
        super("Cannot run commands on " + host + ": " + reason);
        this.host = host;
    }

    /** The {@linkplain Shell#name() name} of the shell. */
    public String host() {
        return host;
    }
}
