package dev.fanfleet.accelerators;

import dev.fanfleet.core.InvalidValueException;
import dev.fanfleet.core.internal.value.Require;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How two cards are connected: by a PCIe path as {@code nvidia-smi topo -m} names it, by xGMI or by NVLink. A better link compares as greater. Immutable.
 */
public final class Link implements Comparable<Link> {
    private static final List<String> FAR_TO_NEAR = List.of("SYS", "NODE", "PHB", "PXB", "PIX");

    /** The ranks of NVLinks count up from here, and those of xGMI paths down. */
    private static final int BELOW_NVLINK = 100;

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
        return new Link(BELOW_NVLINK + count);
    }

    /** The number of NVLinks; 0 for any other link. */
    public int nvLinks() {
        return Math.max(0, rank - BELOW_NVLINK);
    }

    /**
     * A path of {@code hops} xGMI links between AMD GPUs. 1 is a direct link, and fewer hops are better.
     *
     * @throws InvalidValueException if the number is not from 1 to 63
     */
    public static Link xgmi(int hops) {
        Require.between("hops", hops, 1, 63);
        return new Link(BELOW_NVLINK - hops);
    }

    /** The number of hops of an xGMI path; 0 for any other link. */
    public int xgmiHops() {
        return rank > PIX.rank && rank < BELOW_NVLINK ? BELOW_NVLINK - rank : 0;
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

    /** The usual name, such as {@code NV12}, {@code PXB}, {@code XGMI} or {@code XGMI (2 hops)}. */
    @Override
    public String toString() {
        if (xgmiHops() > 0) {
            return xgmiHops() == 1 ? "XGMI" : "XGMI (" + xgmiHops() + " hops)";
        }
        return nvLinks() > 0 ? "NV" + nvLinks() : FAR_TO_NEAR.get(rank);
    }
}
