package dev.fanfleet.launch;

import dev.fanfleet.core.FanfleetException;

/** A fabric check did not pass. The message has the figures and every problem. */
public final class NcclCheckFailedException extends FanfleetException {
    private static final long serialVersionUID = 1L;

    NcclCheckFailedException(NcclVerdict verdict) {
        super(verdict.toString());
    }
}
