package dev.fanfleet.accelerators;

import dev.fanfleet.core.InvalidValueException;
import dev.fanfleet.core.internal.value.Require;
import org.jspecify.annotations.Nullable;

/** The generation of an NVIDIA GPU, such as 9.0. Ordered by number, so 10.0 is above 9.0. Immutable. */
public final class ComputeCapability implements Comparable<ComputeCapability> {
    private final int major;
    private final int minor;

    private ComputeCapability(int major, int minor) {
        this.major = major;
        this.minor = minor;
    }

    /**
     * The capability {@code major.minor}.
     *
     * @throws InvalidValueException if a part is not from 0 to 999
     */
    public static ComputeCapability of(int major, int minor) {
        Require.between("major", major, 0, 999);
        Require.between("minor", minor, 0, 999);
        return new ComputeCapability(major, minor);
    }

    /** The number before the point. */
    public int major() {
        return major;
    }

    /** The number after the point. */
    public int minor() {
        return minor;
    }

    @Override
    public int compareTo(ComputeCapability other) {
        return major == other.major ? Integer.compare(minor, other.minor) : Integer.compare(major, other.major);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof ComputeCapability capability && compareTo(capability) == 0;
    }

    @Override
    public int hashCode() {
        return major * 1000 + minor;
    }

    @Override
    public String toString() {
        return major + "." + minor;
    }
}
