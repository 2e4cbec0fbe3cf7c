package dev.fanfleet.accelerators.internal.profile;

import java.util.stream.IntStream;

/** Assigns a node's ranks to its devices. Consecutive ranks share a device, and loads differ by at most one rank. */
public final class RankAssignment {
    private RankAssignment() {}

    /** For each rank, the position of its first device in the node's list. */
    public static IntStream positions(int ranks, int devices) {
        return IntStream.range(0, ranks).map(rank -> (int) ((long) rank * devices / ranks));
    }

    /** The rule of {@link #positions} for one rank, as bash arithmetic. */
    public static String positionInBash(String rank, int ranks, int devices) {
        return "$((" + rank + " * " + devices + " / " + ranks + "))";
    }

    /** The number of ranks on the busiest device. */
    public static int maxRanksPerDevice(int ranks, int devices) {
        return (ranks - 1) / devices + 1;
    }
}
