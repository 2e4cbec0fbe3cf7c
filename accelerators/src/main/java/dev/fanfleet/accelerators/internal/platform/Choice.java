package dev.fanfleet.accelerators.internal.platform;

import dev.fanfleet.accelerators.Accelerator;
import dev.fanfleet.accelerators.Inventory;
import java.util.List;

/** Chosen devices. For one rank's part, {@code job} holds the devices of all local ranks. */
public record Choice(
        Inventory inventory, List<Accelerator> devices, List<Accelerator> job, List<String> warnings, boolean byIndex) {
    public static Choice of(Inventory inventory, List<Accelerator> devices, List<String> warnings) {
        return new Choice(inventory, List.copyOf(devices), List.copyOf(devices), List.copyOf(warnings), false);
    }

    public Choice indexed() {
        return new Choice(inventory, devices, job, warnings, true);
    }

    public Choice part(List<Accelerator> part) {
        return part.equals(devices) ? this : new Choice(inventory, List.copyOf(part), devices, warnings, byIndex);
    }
}
