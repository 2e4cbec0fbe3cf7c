package dev.fanfleet.accelerators;

import dev.fanfleet.accelerators.internal.device.PciAddresses;
import dev.fanfleet.core.InvalidValueException;
import dev.fanfleet.core.internal.value.ValueStyle;
import java.util.Optional;
import org.immutables.value.Value;

/** A problem with a device, or with a vendor's tool. A device at a fault's address is never selected. Immutable. */
@Value.Immutable
@ValueStyle
public abstract class DeviceFault {
    DeviceFault() {}

    /** A fault that names no device. */
    public static DeviceFault of(Vendor vendor, String message) {
        return new ImmutableDeviceFault.Builder()
                .vendor(vendor)
                .message(message)
                .build();
    }

    /**
     * A fault of the device at a PCI address.
     *
     * @throws InvalidValueException if the address is not of the form {@code 0000:18:00.0}
     */
    public static DeviceFault at(Vendor vendor, String pciAddress, String message) {
        return new ImmutableDeviceFault.Builder()
                .vendor(vendor)
                .pciAddress(PciAddresses.require(pciAddress))
                .message(message)
                .build();
    }

    /** The vendor of the device or tool. */
    public abstract Vendor vendor();

    /** The device's address, in the form of {@link Accelerator#pciAddress()}. */
    public abstract Optional<String> pciAddress();

    /** The tool's error message. */
    public abstract String message();

    @Override
    public String toString() {
        return vendor() + pciAddress().map(address -> " device at " + address).orElse("") + ": " + message();
    }
}
