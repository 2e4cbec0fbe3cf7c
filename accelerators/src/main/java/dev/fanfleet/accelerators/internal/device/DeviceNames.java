package dev.fanfleet.accelerators.internal.device;

import dev.fanfleet.accelerators.Accelerator;
import dev.fanfleet.accelerators.Inventory;
import dev.fanfleet.accelerators.Vendor;
import dev.fanfleet.core.internal.value.Require;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.regex.Pattern;

/** The names and identities of devices. */
public final class DeviceNames {
    /** By the card's index, and then by the slice's. */
    public static final Comparator<Accelerator> BY_INDEX = Comparator.comparingInt(
                    (Accelerator device) -> card(device).index().orElse(0))
            .thenComparingInt(device -> device.index().orElse(0));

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
