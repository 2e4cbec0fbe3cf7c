package dev.fanfleet.accelerators.internal.device;

import dev.fanfleet.accelerators.Accelerator;
import dev.fanfleet.accelerators.Inventory;
import dev.fanfleet.accelerators.Vendor;
import dev.fanfleet.core.internal.value.Require;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.regex.Pattern;

/** The names and identities of devices. */
public final class DeviceNames {
    private static final Pattern UUID_TEXT = Pattern.compile("[A-Za-z0-9][A-Za-z0-9_./-]{0,99}");

    private DeviceNames() {}

    /** The physical card: the device itself, or a slice's parent. */
    public static Accelerator card(Accelerator device) {
        return device.parent().orElse(device);
    }

    public static List<Accelerator> cards(Inventory inventory, Vendor vendor) {
        return inventory.cards().stream()
                .filter(card -> card.vendor().equals(vendor))
                .toList();
    }

    public static List<Accelerator> devices(Inventory inventory, Vendor vendor) {
        return inventory.devices().stream()
                .filter(device -> device.vendor().equals(vendor))
                .toList();
    }

    /** False if the device has no UUID, module id, PCI address or index, because the query asked for none of them. */
    public static boolean identified(Accelerator device) {
        return device.uuid().isPresent() || place(device).isPresent();
    }

    public static String id(Accelerator device) {
        String owner =
                device.parent().map(Accelerator::id).orElse(device.vendor().name());
        return device.uuid().orElseGet(() -> owner + "-" + place(device).orElse("unknown"));
    }

    private static Optional<String> place(Accelerator device) {
        return text(device.moduleId())
                .map(module -> "module-" + module)
                .or(() -> device.pciAddress().map(address -> "pci-" + address))
                .or(() -> text(device.index()).map(index -> "index-" + index));
    }

    /** "GPU 1", "MIG 0:2", "module 5". */
    public static String name(Accelerator device, String noun) {
        if (device.parent().isPresent()) {
            return "MIG " + text(card(device).index()).orElse("?") + ":"
                    + text(device.index()).orElse("?");
        }
        return text(device.moduleId())
                .map(module -> "module " + module)
                .orElseGet(
                        () -> noun + " " + text(device.index()).or(device::uuid).orElse("?"));
    }

    /** Whether the devices are the same, or one is a slice of the other. Two slices of one GPU do not overlap. */
    public static boolean overlap(Accelerator one, Accelerator other) {
        return one.id().equals(other.id())
                || one.id().equals(card(other).id())
                || card(one).id().equals(other.id());
    }

    public static Optional<String> text(OptionalInt number) {
        return number.stream().mapToObj(Integer::toString).findFirst();
    }

    public static boolean isUuid(String text) {
        return UUID_TEXT.matcher(text).matches();
    }

    public static void requireUuid(String field, String text) {
        Require.that(isUuid(text), field, text, "must be up to 100 letters, digits and the signs - _ . /");
    }
}
