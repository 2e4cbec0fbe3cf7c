package dev.fanfleet.accelerators;

import dev.fanfleet.core.FanfleetException;
import dev.fanfleet.core.Shell;
import org.jspecify.annotations.Nullable;

/** An MPS control daemon did not start, does not answer or did not stop. */
public final class MpsException extends FanfleetException {
    private static final long serialVersionUID = 1L;

    private final String host;
    private final String pipeDirectory;

    /** Creates an error about the daemon of {@code pipeDirectory} on the shell named {@code host}. */
    public MpsException(String host, String pipeDirectory, String problem, @Nullable Throwable cause) {
        super("The MPS daemon of " + pipeDirectory + " on " + host + " " + problem, cause);
        this.host = host;
        this.pipeDirectory = pipeDirectory;
    }

    /** The {@linkplain Shell#name() name} of the shell. */
    public String host() {
        return host;
    }

    /** The daemon's pipe directory on that host. */
    public String pipeDirectory() {
        return pipeDirectory;
    }
}
