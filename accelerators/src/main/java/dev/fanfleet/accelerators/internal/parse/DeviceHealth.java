package dev.fanfleet.accelerators.internal.parse;

import dev.fanfleet.accelerators.Accelerator;
import dev.fanfleet.accelerators.DeviceFault;
import dev.fanfleet.accelerators.Inventory;
import dev.fanfleet.accelerators.Vendor;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;

/** Interprets the tools' fault reports. */
public final class DeviceHealth {
    private static final Pattern BROKEN = Pattern.compile("(?i)\\[GPU (is lost|requires reset)]");

    /** Matches nvidia-smi's messages for a GPU that CUDA may no longer count. */
    private static final Pattern LOST = Pattern.compile("(?i)is lost|requires reset|device handle|exit code 15\\b");

    private DeviceHealth() {}

    /** The fault that a card's row reports, if any. */
    public static Optional<String> faultInRow(Map<String, String> cells) {
        return cells.values().stream()
                .filter(BROKEN.asMatchPredicate())
                .findFirst()
                .or(() -> Optional.ofNullable(cells.get("gpu_recovery_action"))
                        .filter(action -> CellParser.known(action) && !action.equalsIgnoreCase("None"))
                        .map(action -> "the driver asks for recovery: " + action));
    }

    /** Checks the card's own row as well as the faults, because a broken card may not report its address. */
    public static boolean isFaulty(Inventory inventory, Accelerator card) {
        return faultInRow(card.properties()).isPresent()
                || inventory.faults().stream().anyMatch(fault -> isAt(fault, card));
    }

    /** Whether a GPU has been lost, whether or not the tool still lists it. */
    public static boolean hasLostGpu(Inventory inventory) {
        return inventory.faults().stream()
                .filter(fault -> fault.vendor().equals(Vendor.NVIDIA))
                .anyMatch(fault -> LOST.matcher(fault.message()).find()
                        || (fault.pciAddress().isPresent()
                                && inventory.cards().stream().noneMatch(card -> isAt(fault, card))));
    }

    public static boolean isAt(DeviceFault fault, Accelerator card) {
        return card.pciAddress().isPresent() && card.pciAddress().equals(fault.pciAddress());
    }
}
