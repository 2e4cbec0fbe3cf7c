package dev.fanfleet.accelerators;

import dev.fanfleet.accelerators.internal.select.DeviceChooser;
import dev.fanfleet.accelerators.internal.select.SelectorCriteria;
import dev.fanfleet.core.InvalidValueException;
import dev.fanfleet.core.Size;
import dev.fanfleet.core.internal.value.ValueStyle;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import org.immutables.value.Value;

/**
 * Which devices a job wants. A device must meet every criterion; a value that is unknown meets none.
 *
 * <p>The choice is deterministic and stays inside the mask that the process inherited. MIG slices and AMD's partitions are taken only if
 * they are asked for, by profile or UUID, or if no whole GPU was granted. Immutable.
 */
@Value.Immutable
@ValueStyle
public abstract class DeviceSelector {
    DeviceSelector() {}

    /** Starts a selector of NVIDIA GPUs. Without criteria, it takes all. */
    public static Builder nvidia() {
        return builder(Vendor.NVIDIA);
    }

    /** Starts a selector of Gaudi cards. Without criteria, it takes all. */
    public static Builder gaudi() {
        return builder(Vendor.GAUDI);
    }

    /** Starts a selector of AMD GPUs. Without criteria, it takes all. */
    public static Builder amd() {
        return builder(Vendor.AMD);
    }

    /** Starts a selector of a vendor's devices. Without criteria, it takes all. */
    public static Builder builder(Vendor vendor) {
        return new Builder(new ImmutableDeviceSelector.Builder().vendor(vendor));
    }

    /** The vendor of the devices. */
    public abstract Vendor vendor();

    /**
     * How many devices to take. If empty, it takes every named device or, if none is named, all that fit (at least
     * one).
     */
    public abstract OptionalInt count();

    /** Whole words of the model's name, in any case: {@code a100} finds an A100-SXM4, and {@code A10} does not. */
    public abstract Optional<String> model();

    /** The minimum total memory. An "80 GB" H100 has 79.64 GiB. */
    public abstract Optional<Size> minMemory();

    /** The minimum free memory. */
    public abstract Optional<Size> minFreeMemory();

    /** The minimum compute capability. */
    public abstract Optional<ComputeCapability> minComputeCapability();

    /** Whether a device must have at most 128 MiB in use (AMD: 512 MiB, Gaudi: 1 GiB) and, if its load is known, be at most 5% busy. */
    @Value.Default
    public boolean idle() {
        return false;
    }

    /** Cards named by the tool's index, in the order wanted. */
    public abstract List<Integer> indices();

    /** Devices named by UUID, in the order wanted. */
    public abstract List<String> uuids();

    /** Gaudi cards named by module id, in the order wanted. */
    public abstract List<Integer> modules();

    /** The MIG profile, such as {@code 1g.10gb}, or AMD's partition mode, such as {@code CPX}. */
    public abstract Optional<String> migProfile();

    /** Whether to take the group with the best links, and not the first devices that fit. */
    @Value.Default
    public boolean bestConnected() {
        return false;
    }

    /** The worst link that any two of the GPUs may have. */
    public abstract Optional<Link> minLink();

    /**
     * Chooses devices. It reserves nothing; {@link Leases} does.
     *
     * @throws SelectionException if too few devices fit
     */
    public Selection select(Inventory inventory) {
        return new Selection(DeviceChooser.choose(this, inventory, Map.of()));
    }

    /** A builder that starts from this selector. */
    public Builder toBuilder() {
        return new Builder(new ImmutableDeviceSelector.Builder().from(this));
    }

    @Value.Check
    void check() {
        SelectorCriteria.validate(this);
    }

    /** A description, such as {@code 2 NVIDIA devices (at least 40 GiB, idle)}. */
    @Override
    public String toString() {
        return SelectorCriteria.describe(this);
    }

    /** Builds a {@link DeviceSelector}. Not thread-safe. */
    public static final class Builder {
        private final ImmutableDeviceSelector.Builder values;

        private Builder(ImmutableDeviceSelector.Builder values) {
            this.values = values;
        }

        /**
         * Takes exactly this many devices, from the named ones if any are named. Less than a whole Gaudi node must be
         * 1, 2 or 4 cards.
         */
        public Builder count(int count) {
            values.count(count);
            return this;
        }

        /** Takes all that fit. This is the default. */
        public Builder all() {
            values.count(OptionalInt.empty());
            return this;
        }

        /** Requires these words in the model's name. */
        public Builder model(String words) {
            values.model(words);
            return this;
        }

        /** Requires at least this much total memory. */
        public Builder minMemory(Size size) {
            values.minMemory(size);
            return this;
        }

        /** Requires at least this much free memory. */
        public Builder minFreeMemory(Size size) {
            values.minFreeMemory(size);
            return this;
        }

        /** Requires this generation or a later one. NVIDIA only. */
        public Builder minComputeCapability(ComputeCapability capability) {
            values.minComputeCapability(capability);
            return this;
        }

        /** Sets whether devices must be {@linkplain DeviceSelector#idle() idle}. False by default. */
        public Builder idle(boolean idle) {
            values.idle(idle);
            return this;
        }

        /** Names cards by the index that the tool shows, which an inherited mask does not change. */
        public Builder addIndices(int... indices) {
            values.addIndices(indices);
            return this;
        }

        /** Names cards or slices by their whole UUID. */
        public Builder addUuids(String... uuids) {
            values.addUuids(uuids);
            return this;
        }

        /** Names cards or slices by their whole UUID. */
        public Builder addUuids(Iterable<String> uuids) {
            values.addAllUuids(uuids);
            return this;
        }

        /** Names cards by module id. Gaudi only. */
        public Builder addModules(int... modules) {
            values.addModules(modules);
            return this;
        }

        /** Takes MIG slices of this profile, or AMD's partitions in this mode: DPX, TPX, QPX or CPX. Not for Gaudi. */
        public Builder migProfile(String profile) {
            values.migProfile(profile);
            return this;
        }

        /**
         * Sets whether to take the best-connected group: by NVLink or xGMI, then PCIe, then NUMA node. Among equal groups, it
         * takes the one that leaves the best links for the next caller. False by default. Gaudi cards are always chosen
         * in Intel's recommended groups.
         */
        public Builder bestConnected(boolean bestConnected) {
            values.bestConnected(bestConnected);
            return this;
        }

        /**
         * Requires this link or a better one between every two GPUs, and takes the {@linkplain #bestConnected best} such
         * group. {@code Link.nvLink(1)} asks for any NVLink, and {@code Link.xgmi(1)} for direct xGMI links. Not for Gaudi.
         */
        public Builder minLink(Link link) {
            values.minLink(link);
            return this;
        }

        /**
         * Builds the selector.
         *
         * @throws InvalidValueException if criteria contradict each other or do not apply to the vendor, or devices are
         *     named twice or in more than one way
         */
        public DeviceSelector build() {
            return values.build();
        }
    }
}
