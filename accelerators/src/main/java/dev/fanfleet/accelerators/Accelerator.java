package dev.fanfleet.accelerators;

import dev.fanfleet.accelerators.internal.device.DeviceNames;
import dev.fanfleet.accelerators.internal.device.PciAddresses;
import dev.fanfleet.accelerators.internal.profile.VendorProfile;
import dev.fanfleet.core.InvalidValueException;
import dev.fanfleet.core.Size;
import dev.fanfleet.core.internal.value.Require;
import dev.fanfleet.core.internal.value.ValueStyle;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import org.immutables.value.Value;

/**
 * One GPU, slice or Gaudi card at the time of discovery. A value that the tool did not report is empty, never 0. A slice is
 * a MIG slice, or a partition of an AMD GPU.
 *
 * <p>Immutable. Two readings of one device differ in their memory use, so compare them by {@link #id()}.
 */
@Value.Immutable
@ValueStyle
public abstract class Accelerator {
    Accelerator() {}

    /** Starts a device, for tests and what-if work. Give it at least an index, a UUID or a module id. */
    public static Builder builder(Vendor vendor) {
        return new Builder(new ImmutableAccelerator.Builder().vendor(vendor));
    }

    /** The device's vendor. */
    public abstract Vendor vendor();

    /** The tool's index, or an AMD card's place in the kernel's order; for a slice, its number within its parent. A reboot, container or cgroup changes it. */
    public abstract OptionalInt index();

    /** The UUID, which never changes. */
    public abstract Optional<String> uuid();

    /** A Gaudi card's slot on its baseboard. It is unrelated to the index. */
    public abstract OptionalInt moduleId();

    /** The product's name, such as {@code NVIDIA H100 80GB HBM3} or {@code HL-325L}. */
    public abstract Optional<String> model();

    /** The PCI address as {@code lspci -D} prints it, such as {@code 0000:0c:00.0}. */
    public abstract Optional<String> pciAddress();

    /** The total memory. Unknown for a MIG slice, and for a GPU that shares the system's memory. */
    public abstract Optional<Size> totalMemory();

    /** The memory that was free; less than total minus used, as the driver reserves some. */
    public abstract Optional<Size> freeMemory();

    /** The memory that was in use. */
    public abstract Optional<Size> usedMemory();

    /** The utilization, in percent. */
    public abstract OptionalInt utilization();

    /** An NVIDIA GPU's generation. Old versions of {@code nvidia-smi} do not report it. */
    public abstract Optional<ComputeCapability> computeCapability();

    /** The driver's version, such as {@code 590.48.01}. */
    public abstract Optional<String> driverVersion();

    /**
     * The compute mode as the tool prints it: {@code Default}, {@code Exclusive_Process}, {@code Prohibited} or {@code
     * Exclusive_Thread}.
     */
    public abstract Optional<String> computeMode();

    /** Whether the driver stays loaded while nothing uses the GPU. */
    public abstract Optional<Boolean> persistenceMode();

    /** Whether this GPU is known to be in MIG mode or partitioned, so that only its slices can run work. */
    @Value.Default
    public boolean migEnabled() {
        return false;
    }

    /** A slice's profile, such as {@code 3g.40gb} or {@code CPX}. Present exactly when {@link #parent()} is. */
    public abstract Optional<String> migProfile();

    /** The GPU that a slice is part of. */
    public abstract Optional<Accelerator> parent();

    /** The nearest NUMA node. */
    public abstract OptionalInt numaNode();

    /** The nearest CPUs as {@code taskset -c} takes them, such as {@code 0-39,80-119}. */
    public abstract Optional<String> cpuAffinity();

    /** The network adapters with the shortest path to it. */
    public abstract List<String> nearestNics();

    /** Every cell that the tool's query printed, by field name; placeholders such as {@code [N/A]} are kept. */
    public abstract Map<String, String> properties();

    /**
     * The most stable identifier that is known: the UUID, or else one made from the module id, PCI address or index.
     */
    public String id() {
        return DeviceNames.id(this);
    }

    /** A builder that starts from this device. */
    public Builder toBuilder() {
        return new Builder(new ImmutableAccelerator.Builder().from(this));
    }

    @Value.Check
    void check() {
        index().ifPresent(index -> Require.between("index", index, 0, Integer.MAX_VALUE));
        moduleId().ifPresent(module -> Require.between("moduleId", module, 0, Integer.MAX_VALUE));
        utilization().ifPresent(percent -> Require.between("utilization", percent, 0, 100));
        uuid().ifPresent(uuid -> DeviceNames.requireUuid("uuid", uuid));
        parent().ifPresent(parent -> Require.that(
                parent.parent().isEmpty() && parent.vendor().equals(vendor()),
                "parent",
                parent,
                "must be a whole " + vendor() + " device"));
    }

    /** The device as messages name it, such as {@code GPU 1 (NVIDIA L40S)}. */
    @Override
    public String toString() {
        return VendorProfile.of(vendor()).nouns().name(this)
                + migProfile().or(this::model).map(kind -> " (" + kind + ")").orElse("");
    }

    /** Builds an {@link Accelerator}. Whatever is not set is unknown. Not thread-safe. */
    public static final class Builder {
        private final ImmutableAccelerator.Builder values;

        private Builder(ImmutableAccelerator.Builder values) {
            this.values = values;
        }

        /** Sets the tool's index. */
        public Builder index(int index) {
            values.index(index);
            return this;
        }

        /** Sets the UUID. */
        public Builder uuid(String uuid) {
            values.uuid(uuid);
            return this;
        }

        /** Sets a Gaudi card's module id. */
        public Builder moduleId(int module) {
            values.moduleId(module);
            return this;
        }

        /** Sets the product's name. */
        public Builder model(String model) {
            values.model(model);
            return this;
        }

        /** Sets the PCI address, with a domain of four or eight digits. */
        public Builder pciAddress(String address) {
            values.pciAddress(PciAddresses.require(address));
            return this;
        }

        /** Sets the total memory. */
        public Builder totalMemory(Size size) {
            values.totalMemory(size);
            return this;
        }

        /** Sets the free memory. */
        public Builder freeMemory(Size size) {
            values.freeMemory(size);
            return this;
        }

        /** Sets the memory in use. */
        public Builder usedMemory(Size size) {
            values.usedMemory(size);
            return this;
        }

        /** Sets the utilization, from 0 to 100. */
        public Builder utilization(int percent) {
            values.utilization(percent);
            return this;
        }

        /** Sets the compute capability. */
        public Builder computeCapability(ComputeCapability capability) {
            values.computeCapability(capability);
            return this;
        }

        /** Sets the driver's version. */
        public Builder driverVersion(String version) {
            values.driverVersion(version);
            return this;
        }

        /** Sets the compute mode, as the tool prints it. */
        public Builder computeMode(String mode) {
            values.computeMode(mode);
            return this;
        }

        /** Sets whether persistence mode is on. */
        public Builder persistenceMode(boolean enabled) {
            values.persistenceMode(enabled);
            return this;
        }

        /** Sets whether the GPU is in MIG mode. False by default. */
        public Builder migEnabled(boolean enabled) {
            values.migEnabled(enabled);
            return this;
        }

        /** Sets the nearest NUMA node. */
        public Builder numaNode(int node) {
            values.numaNode(node);
            return this;
        }

        /** Sets the nearest CPUs. */
        public Builder cpuAffinity(String cpus) {
            values.cpuAffinity(cpus);
            return this;
        }

        /** Makes this device a MIG slice of {@code parent}, which is thereby in MIG mode. */
        public Builder sliceOf(Accelerator parent, String profile) {
            values.parent(parent.toBuilder().migEnabled(true).build()).migProfile(profile);
            return this;
        }

        /** Appends nearest network adapters. */
        public Builder addNearestNics(String... names) {
            values.addNearestNics(names);
            return this;
        }

        /** Sets a cell of the tool's query. It changes no other value. */
        public Builder putProperty(String field, String text) {
            values.putProperties(field, text);
            return this;
        }

        /**
         * Builds the device.
         *
         * @throws InvalidValueException if a number is out of range, or the UUID is not valid in a device list
         */
        public Accelerator build() {
            return values.build();
        }
    }
}
