package dev.fanfleet.accelerators.internal.device;

import dev.fanfleet.accelerators.Accelerator;
import dev.fanfleet.accelerators.Inventory;
import java.util.List;

/**
 * The result of a selection. After a split, {@code devices} are one rank's, and {@code job} those of all local ranks.
 */
public record ChosenDevices(
        Inventory inventory, List<Accelerator> devices, List<Accelerator> job, List<String> warnings, boolean byIndex) {
    public static ChosenDevices of(Inventory inventory, List<Accelerator> devices, List<String> warnings) {
        return new ChosenDevices(inventory, List.copyOf(devices), List.copyOf(devices), List.copyOf(warnings), false);
    }

    public ChosenDevices indexed() {
        return new ChosenDevices(inventory, devices, job, warnings, true);
    }

    public ChosenDevices part(List<Accelerator> part) {
        return part.equals(devices)
                ? this
                : new ChosenDevices(inventory, List.copyOf(part), devices, warnings, byIndex);
    }
}
