package dev.fanfleet.launch.preflight;

import java.util.Locale;

/** The result of one check on one host, from the least to the most severe. */
public enum Status {
    /** The check does not apply to this host, such as the fabric manager check on a host without NVSwitches. */
    NOT_APPLICABLE,
    /** The host meets the requirement. */
    PASS,
    /** The host does not meet a recommendation, but a job can run. */
    WARN,
    /** Nothing is known: the host or the probe did not answer. This keeps a report from passing. */
    COULD_NOT_CHECK,
    /** The host does not meet the requirement. */
    FAIL;

    /** The status in words, such as {@code could not check}. */
    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT).replace('_', ' ');
    }
}
