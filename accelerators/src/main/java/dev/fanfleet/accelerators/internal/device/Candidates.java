package dev.fanfleet.accelerators.internal.device;

import dev.fanfleet.accelerators.Accelerator;
import dev.fanfleet.accelerators.DeviceSelector;
import dev.fanfleet.accelerators.Inventory;
import java.util.List;

/** The devices that the process may use and, of those, the ones that fit the selector, in order of preference. */
public record Candidates(
        DeviceSelector selector, Inventory inventory, List<Accelerator> granted, List<Accelerator> fitting) {
    /** Whether the user, and not the library, said which devices these are. */
    public boolean named() {
        return !selector.indices().isEmpty()
                || !selector.uuids().isEmpty()
                || !selector.modules().isEmpty();
    }
}
