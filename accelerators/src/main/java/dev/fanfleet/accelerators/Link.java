package dev.fanfleet.accelerators;

import dev.fanfleet.core.InvalidValueException;
import dev.fanfleet.core.internal.value.Require;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How two cards are connected, as {@code nvidia-smi topo -m} names it. A better link compares as greater. Immutable.
 */
public final class Link implements Comparable<Link> {
    private static final List<String> FAR_TO_NEAR = List.of("SYS", "NODE", "PHB", "PXB", "PIX");

    /** Across NUMA nodes. */
    public static final Link SYS = new Link(0);

    /** Between the PCIe host bridges of one NUMA node. */
    public static final Link NODE = new Link(1);

    /** Through one PCIe host bridge. */
    public static final Link PHB = new Link(2);

    /** Through several PCIe bridges. */
    public static final Link PXB = new Link(3);

    /** Through at most one PCIe bridge. */
    public static final Link PIX = new Link(4);

    private final int rank;

    private Link(int rank) {
        this.rank = rank;
    }

    /**
     * A link of {@code count} bonded NVLinks.
     *
     * @throws InvalidValueException if the count is not from 1 to 999
     */
    public static Link nvLink(int count) {
        Require.between("count", count, 1, 999);
        return new Link(PIX.rank + count);
    }

    /** The number of NVLinks; 0 for a PCIe path. */
    public int nvLinks() {
        return Math.max(0, rank - PIX.rank);
    }

    @Override
    public int compareTo(Link other) {
        return Integer.compare(rank, other.rank);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Link link && link.rank == rank;
    }

    @Override
    public int hashCode() {
        return rank;
    }

    /** The name that the tool prints, such as {@code NV12} or {@code PXB}. */
    @Override
    public String toString() {
        return nvLinks() > 0 ? "NV" + nvLinks() : FAR_TO_NEAR.get(rank);
    }
}
