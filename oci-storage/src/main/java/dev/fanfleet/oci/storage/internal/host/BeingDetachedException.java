package dev.fanfleet.oci.storage.internal.host;

import dev.fanfleet.core.FanfleetException;
import java.time.Duration;

/** The disk was not mounted, because it carries a {@link DetachMark}. */
public final class BeingDetachedException extends FanfleetException {
    private static final long serialVersionUID = 1L;

    private final String mark;
    private final Duration age;

    /** {@code printed} is the script's output: the mark, and its age in seconds. */
    BeingDetachedException(String node, String printed) {
        super("The disk on " + node + " was unmounted in order to be detached");
        String[] fields = printed.split(" ", 2);
        this.mark = fields[0];
        this.age = Duration.ofSeconds(Long.parseLong(fields[1]));
    }

    public String mark() {
        return mark;
    }

    /** How long a detach may still arrive on the strength of this mark. */
    public Duration remaining() {
        return DetachMark.LIFETIME.minus(age);
    }
}
