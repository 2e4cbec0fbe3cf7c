package dev.fanfleet.launch.run.internal.state;

import dev.fanfleet.launch.FailureCause;
import dev.fanfleet.launch.run.Attempt;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/**
 * How an attempt ended.
 *
 * @param blamed the hosts on which the failure began
 */
public record AttemptEnd(
        Attempt.Outcome outcome,
        String reason,
        Optional<FailureCause> cause,
        List<String> blamed,
        List<String> lastLines) {
    public static final AttemptEnd NOT_YET = of(Attempt.Outcome.RUNNING, "");

    public static AttemptEnd of(Attempt.Outcome outcome, String reason) {
        return new AttemptEnd(outcome, reason, Optional.empty(), List.of(), List.of());
    }

    public static String word(Attempt.Outcome outcome) {
        return outcome.name().toLowerCase(Locale.ROOT).replace('_', ' ');
    }

    public AttemptEnd blaming(List<String> hosts) {
        return new AttemptEnd(outcome, reason, cause, hosts, lastLines);
    }

    public AttemptEnd causedBy(FailureCause known) {
        return new AttemptEnd(outcome, reason, Optional.of(known), blamed, lastLines);
    }
}
