package dev.fanfleet.launch.preflight;

import dev.fanfleet.core.InvalidValueException;
import dev.fanfleet.core.internal.value.Require;
import dev.fanfleet.core.internal.value.ValueStyle;
import java.util.List;
import java.util.Optional;
import org.immutables.value.Value;

/**
 * The result of a {@link Check} for one host. Leave the host's name out of the texts, because a report groups hosts
 * with equal verdicts. Line breaks and control characters in the texts become spaces.
 *
 * <p>Immutable.
 */
@Value.Immutable
@ValueStyle
public abstract class Verdict {
    Verdict() {}

    /** The host meets the requirement. */
    public static Verdict pass(String found) {
        return of(Status.PASS, found);
    }

    /** The host does not meet a recommendation, but a job can run. */
    public static Verdict warn(String found) {
        return of(Status.WARN, found);
    }

    /** The host does not meet the requirement. */
    public static Verdict fail(String found) {
        return of(Status.FAIL, found);
    }

    /** The check does not apply to the host. */
    public static Verdict notApplicable(String reason) {
        return of(Status.NOT_APPLICABLE, reason);
    }

    /** There is no evidence either way. */
    public static Verdict couldNotCheck(String reason) {
        return of(Status.COULD_NOT_CHECK, reason);
    }

    private static Verdict of(Status status, String found) {
        return new ImmutableVerdict.Builder()
                .status(status)
                .found(oneLine(found))
                .build();
    }

    /** The result of the check. */
    public abstract Status status();

    /** What was found, or why the check could not be made. */
    public abstract String found();

    /** Shell commands that fix the host when root runs them in order. */
    public abstract List<String> remedy();

    /** What a person has to do or decide, beyond the commands. */
    public abstract Optional<String> advice();

    /**
     * This verdict with further commands that fix the host. Each is POSIX shell text for root, must be safe to run
     * twice, and must quote whatever it takes from the host.
     *
     * @throws InvalidValueException if a command is empty
     */
    public Verdict withRemedy(String... commands) {
        for (String command : commands) {
            Require.text("remedy", command.strip());
        }
        return new ImmutableVerdict.Builder().from(this).addRemedy(commands).build();
    }

    /**
     * This verdict with advice for a person: a step that is too risky for a script, such as deleting data or rebooting.
     */
    public Verdict withAdvice(String advice) {
        return new ImmutableVerdict.Builder().from(this).advice(oneLine(advice)).build();
    }

    Verdict asWarning() {
        return status() == Status.FAIL
                ? new ImmutableVerdict.Builder().from(this).status(Status.WARN).build()
                : this;
    }

    private static String oneLine(String text) {
        return text.replaceAll("\\p{Cc}+", " ").strip();
    }

    /** The status and what was found. */
    @Override
    public String toString() {
        return status() + ": " + found();
    }
}
