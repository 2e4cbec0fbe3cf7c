package dev.fanfleet.launch.preflight;

import dev.fanfleet.core.FanfleetException;
import java.util.List;

/** Hosts are not ready; see {@link Report#requirePassed()}. The message holds the problems and their remedies. */
public final class PreflightFailedException extends FanfleetException {
    private static final long serialVersionUID = 1L;

    private final String[] hosts;

    PreflightFailedException(String message, List<String> hosts) {
        super(message);
        this.hosts = hosts.toArray(String[]::new);
    }

    /** The hosts on which a check failed or could not be made, in the order of {@link Report#hosts()}. */
    public List<String> hosts() {
        return List.of(hosts);
    }
}
