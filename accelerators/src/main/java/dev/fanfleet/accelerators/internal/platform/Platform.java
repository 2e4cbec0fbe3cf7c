package dev.fanfleet.accelerators.internal.platform;

import dev.fanfleet.accelerators.Accelerator;
import dev.fanfleet.accelerators.DeviceSelector;
import dev.fanfleet.accelerators.Inventory;
import dev.fanfleet.accelerators.Vendor;
import dev.fanfleet.accelerators.internal.gaudi.Gaudi;
import dev.fanfleet.accelerators.internal.nvidia.Nvidia;
import dev.fanfleet.core.Shell;
import dev.fanfleet.core.Size;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** All that differs between vendors. A new vendor is a constant in {@link Vendor} and an implementation of this. */
public interface Platform {
    static Platform of(Vendor vendor) {
        return Objects.requireNonNull(
                Map.of(Vendor.NVIDIA, new Nvidia(), Vendor.GAUDI, new Gaudi()).get(vendor));
    }

    static List<String> allMaskVariables() {
        return Vendor.values().stream()
                .flatMap(vendor -> of(vendor).maskVariables().stream())
                .toList();
    }

    /** What goes before a card's index in its name. */
    String noun();

    /** Empty if the tool is not installed. */
    Inventory discover(Shell shell, Duration timeLimit);

    Inventory parse(String output);

    /** The inherited variables that {@link #grant} reads. */
    List<String> maskVariables();

    Grant grant(Inventory inventory);

    /** Refuses criteria that mean nothing for this vendor. */
    void validate(DeviceSelector selector);

    /** The most memory that an idle device shows as used. */
    Size idleMemory();

    /** Takes {@code count} of the devices that fit, or throws {@link Unfit}. */
    Choice pick(Candidates candidates, int count);

    void requireShareable(List<Accelerator> devices, int ranks);

    Map<String, String> environment(Choice choice);

    List<String> dockerArguments(Choice choice);

    List<String> apptainerArguments(Choice choice);
}
