package dev.fanfleet.core;

import dev.fanfleet.core.internal.text.MessageText;
import java.time.Duration;

/** A command exceeded its time limit and was signalled to stop. What it had done by then is unknown. */
public final class CommandTimeoutException extends OutcomeUnknownException {
    private static final long serialVersionUID = 1L;

    private final String host;
    private final Duration limit;

    /** Creates an error for a command that ran on the shell named {@code host}. */
    public CommandTimeoutException(String host, Command command) {
        super(command.program() + " on " + host + " did not finish within " + MessageText.duration(command.timeLimit())
                + ". Check the host, or allow more time.");
        this.host = host;
        this.limit = command.timeLimit();
    }

    /** The {@linkplain Shell#name() name} of the shell. */
    public String host() {
        return host;
    }

    /** The limit that was exceeded. */
    public Duration limit() {
        return limit;
    }
}
