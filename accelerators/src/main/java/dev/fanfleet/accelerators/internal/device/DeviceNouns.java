package dev.fanfleet.accelerators.internal.device;

import dev.fanfleet.accelerators.Accelerator;
import java.util.Optional;

/**
 * A vendor's words for its devices.
 *
 * @param card precedes a card's index, as "GPU" does
 * @param split names the splitting of a card, and precedes a slice's numbers, as "MIG" does
 * @param slice what a part of a card is called, such as "MIG slice"
 */
public record DeviceNouns(String card, String split, String slice) {
    /** "GPU 1", "MIG 0:2", "module 5". */
    public String name(Accelerator device) {
        Optional<String> index = DeviceNames.text(device.index());
        if (device.parent().isPresent()) {
            return split + " " + DeviceNames.text(device.parent().get().index()).orElse("?") + ":" + index.orElse("?");
        }
        return DeviceNames.text(device.moduleId())
                .map(module -> "module " + module)
                .orElseGet(() -> card + " " + index.or(device::uuid).orElse("?"));
    }
}
