package dev.fanfleet.launch.preflight;

import dev.fanfleet.core.internal.value.ValueStyle;
import java.util.List;
import java.util.Optional;
import org.immutables.value.Value;

/** The result of one check on one host. The wording of the built-in checks may change between releases. Immutable. */
@Value.Immutable
@ValueStyle
public abstract class Finding {
    Finding() {}

    static Finding of(String host, String check, String wanted, Verdict verdict) {
        return new ImmutableFinding.Builder()
                .host(host)
                .check(check)
                .wanted(wanted)
                .status(verdict.status())
                .found(verdict.found())
                .remedy(verdict.remedy())
                .advice(verdict.advice())
                .build();
    }

    /** The host's name, as in {@link Report#hosts()}. */
    public abstract String host();

    /** The check's name. */
    public abstract String check();

    /** The result of the check. */
    public abstract Status status();

    /** What was found, or why the check could not be made. */
    public abstract String found();

    /** What would pass. */
    public abstract String wanted();

    /** Shell commands that fix the host when root runs them in order. They are safe to run twice. May be empty. */
    public abstract List<String> remedy();

    /** What a person has to do or decide, beyond the commands. */
    public abstract Optional<String> advice();

    /** The host, the check, the status, and what was found and wanted, on one line. */
    @Override
    public String toString() {
        return host() + ", " + check() + ": " + status() + ": " + found() + " (wanted: " + wanted() + ")";
    }
}
