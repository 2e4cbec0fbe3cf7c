package dev.fanfleet.oci.storage.internal.share.execute;

import java.time.Duration;

/**
 * How long a command that a node refuses is repeated.
 *
 * @param diskInUse for an unmount, while the last processes of a job end
 * @param mountPointHeld for a mount, while another share is at its path
 */
public record NodeWaits(Duration diskInUse, Duration mountPointHeld) {
    public static final NodeWaits NONE = new NodeWaits(Duration.ZERO, Duration.ZERO);

    /** For nodes that pass from one job to the next. */
    public static NodeWaits betweenJobs(Duration waitLimit) {
        return new NodeWaits(shorter(Duration.ofSeconds(30), waitLimit), shorter(Duration.ofMinutes(3), waitLimit));
    }

    private static Duration shorter(Duration one, Duration other) {
        return one.compareTo(other) < 0 ? one : other;
    }
}
