package dev.fanfleet.launch.preflight;

import java.util.Locale;

/** How one check came out on one host, from the least to the most severe. */
public enum Status {
    /** The check does not concern this host, as a fabric manager does not concern one without NVSwitches. */
    NOT_APPLICABLE,
    /** The host is as wanted. */
    PASS,
    /** The host is not as advised, but a job can run. */
    WARN,
    /** Nothing is known: the host or the probe did not answer. This keeps a report from passing. */
    COULD_NOT_CHECK,
    /** The host is not as wanted. */
    FAIL;

    /** The status in words, such as {@code could not check}. */
    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT).replace('_', ' ');
    }
}
