package dev.fanfleet.accelerators;

import java.util.List;

/** A family of accelerators with one way of being found and selected. Later releases may add more. */
public final class Vendor {
    /** NVIDIA GPUs and their MIG slices, found with {@code nvidia-smi}. */
    public static final Vendor NVIDIA = new Vendor("NVIDIA");

    /** Intel Gaudi cards, found with {@code hl-smi}. */
    public static final Vendor GAUDI = new Vendor("Gaudi");

    /** AMD GPUs and their partitions, found in the kernel's KFD topology. */
    public static final Vendor AMD = new Vendor("AMD");

    private final String name;

    private Vendor(String name) {
        this.name = name;
    }

    /** Every vendor that this release knows. */
    public static List<Vendor> values() {
        return List.of(NVIDIA, GAUDI, AMD);
    }

    /** {@code NVIDIA}, {@code Gaudi} or {@code AMD}. */
    public String name() {
        return name;
    }

    @Override
    public String toString() {
        return name;
    }
}
