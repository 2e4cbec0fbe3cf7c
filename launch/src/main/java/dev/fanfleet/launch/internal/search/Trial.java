package dev.fanfleet.launch.internal.search;

/**
 * What the test of one pair showed.
 *
 * @param reason why it did not pass
 */
public record Trial(Pair pair, Outcome outcome, String reason) {
    public enum Outcome {
        PASSED,
        FAILED,
        /** It never started, or was stopped for a reason that says nothing of its hosts. */
        NOT_RUN
    }
}
