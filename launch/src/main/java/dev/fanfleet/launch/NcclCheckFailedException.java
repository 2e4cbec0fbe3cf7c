package dev.fanfleet.launch;

import dev.fanfleet.core.FanfleetException;
import java.util.List;

/** A fabric check did not pass. The message has the figures and every problem. */
public final class NcclCheckFailedException extends FanfleetException {
    private static final long serialVersionUID = 1L;

    private final String[] problems;

    NcclCheckFailedException(NcclVerdict verdict) {
        super(verdict.toString());
        this.problems = verdict.problems().toArray(String[]::new);
    }

    /** A sentence for each reason to fail. */
    public List<String> problems() {
        return List.of(problems);
    }
}
