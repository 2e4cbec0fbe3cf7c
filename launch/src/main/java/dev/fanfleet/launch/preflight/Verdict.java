package dev.fanfleet.launch.preflight;

import dev.fanfleet.core.InvalidValueException;
import dev.fanfleet.core.internal.value.Require;
import dev.fanfleet.core.internal.value.ValueStyle;
import java.util.List;
import java.util.Optional;
import org.immutables.value.Value;

/**
 * What a {@link Check} says of one host. Leave the host's name out of the texts: a report groups the hosts whose
 * verdicts are equal. Line breaks and control characters in them become spaces.
 *
 * <p>Immutable.
 */
@Value.Immutable
@ValueStyle
public abstract class Verdict {
    Verdict() {}

    /** The host is as wanted. */
    public static Verdict pass(String found) {
        return of(Status.PASS, found);
    }

    /** The host is not as advised, but a job can run. */
    public static Verdict warn(String found) {
        return of(Status.WARN, found);
    }

    /** The host is not as wanted. */
    public static Verdict fail(String found) {
        return of(Status.FAIL, found);
    }

    /** The check does not concern the host. */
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

    /** How the check came out. */
    public abstract Status status();

    /** What was seen, or why nothing was. */
    public abstract String found();

    /** Shell commands that mend the host when root runs them in order. */
    public abstract List<String> remedy();

    /** What a person has to do or decide, beyond the commands. */
    public abstract Optional<String> advice();

    /**
     * This verdict with further commands that mend the host. Each is POSIX shell text for root, must be safe to run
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

    /** This verdict with a step that no script should take unasked, such as one that deletes data or reboots. */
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
