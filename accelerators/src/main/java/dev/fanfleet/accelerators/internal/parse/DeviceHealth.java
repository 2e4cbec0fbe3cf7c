package dev.fanfleet.accelerators.internal.parse;

import dev.fanfleet.accelerators.Accelerator;
import dev.fanfleet.accelerators.DeviceFault;
import dev.fanfleet.accelerators.Inventory;
import dev.fanfleet.accelerators.Vendor;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;

/** Which cards are out of order. */
public final class DeviceHealth {
    private static final Pattern BROKEN = Pattern.compile("(?i)\\[GPU (is lost|requires reset)]");

    /** The ways in which nvidia-smi tells of a GPU that CUDA may no longer count. */
    private static final Pattern LOST = Pattern.compile("(?i)is lost|requires reset|device handle|exit code 15\\b");

    private DeviceHealth() {}

    /** What the cells of a card's row say is wrong with it. */
    public static Optional<String> faultInRow(Map<String, String> cells) {
        return cells.values().stream()
                .filter(BROKEN.asMatchPredicate())
                .findFirst()
                .or(() -> Optional.ofNullable(cells.get("gpu_recovery_action"))
                        .filter(action -> CellParser.known(action) && !action.equalsIgnoreCase("None"))
                        .map(action -> "the driver asks for recovery: " + action));
    }

    /** A broken card may not tell its address, so its own row counts as well as the faults. */
    public static boolean isFaulty(Inventory inventory, Accelerator card) {
        return faultInRow(card.properties()).isPresent()
                || inventory.faults().stream().anyMatch(fault -> isAt(fault, card));
    }

    /** Whether a GPU has dropped out, be it still listed or not. */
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
