package dev.fanfleet.accelerators.internal.device;

import java.util.stream.IntStream;

/** Lays a node's ranks over its devices. */
public final class Ranks {
    private Ranks() {}

    /** The position of each rank's first device. Neighbours stay together, and loads differ by at most one rank. */
    public static IntStream positions(int ranks, int devices) {
        return IntStream.range(0, ranks).map(rank -> (int) ((long) rank * devices / ranks));
    }
}
