package dev.fanfleet.accelerators.internal.device;

import dev.fanfleet.accelerators.Accelerator;
import dev.fanfleet.accelerators.Inventory;
import dev.fanfleet.accelerators.Vendor;
import dev.fanfleet.core.internal.text.Words;
import java.util.List;

/** The devices that the inherited masks leave, in the masks' order, and why the others are out. */
public record VisibleDevices(List<Accelerator> devices, String whyNot) {
    public static VisibleDevices of(List<Accelerator> devices, String variable, String mask) {
        return new VisibleDevices(devices, "outside the inherited " + variable + "=" + Words.quoted(mask));
    }

    public static VisibleDevices all(Inventory inventory, Vendor vendor) {
        return new VisibleDevices(
                inventory.devices().stream()
                        .filter(device -> device.vendor().equals(vendor))
                        .toList(),
                "");
    }
}
