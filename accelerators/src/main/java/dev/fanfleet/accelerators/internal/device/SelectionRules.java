package dev.fanfleet.accelerators.internal.device;

import dev.fanfleet.accelerators.Accelerator;
import dev.fanfleet.accelerators.DeviceSelector;
import dev.fanfleet.accelerators.Inventory;
import dev.fanfleet.accelerators.SelectionException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;

/** The part of a vendor's profile that is code: how its devices are chosen, and how a process is restricted to them. */
public interface SelectionRules {
    /** The devices that the inherited variables allow, in their order, and the reason to give for any other device. */
    record VisibleDevices(List<Accelerator> devices, String whyNot) {}

    /** The visible devices and, among them, those that fit the selector, in order of preference. */
    record Candidates(
            DeviceSelector selector, Inventory inventory, List<Accelerator> granted, List<Accelerator> fitting) {
        /** Whether the selector lists the devices by index, UUID or module. */
        public boolean named() {
            return !selector.indices().isEmpty()
                    || !selector.uuids().isEmpty()
                    || !selector.modules().isEmpty();
        }
    }

    /** The devices that the inherited device variables allow. */
    VisibleDevices visibleDevices(Inventory inventory);

    /** Rejects criteria that do not apply to this vendor. */
    void validate(DeviceSelector selector);

    /** Takes {@code count} of the candidates, or throws {@link SelectionException} with the reason why no group works. */
    ChosenDevices pick(Candidates candidates, int count);

    /** Throws unless several ranks can use each of the devices without MPS. */
    void requireShareable(List<Accelerator> devices, int ranks);

    /** The variables that restrict a process on the host to the chosen devices. */
    Map<String, String> environment(ChosenDevices chosen);

    /** The {@link #dockerFlags} for the chosen devices, and any variables that the container needs. */
    List<String> dockerArguments(ChosenDevices chosen);

    /**
     * The flags of {@code docker run} that give a container the devices, unquoted.
     *
     * @param visible the devices as the vendor's visible-devices variable lists them
     * @param indices the same devices by their index on the host
     */
    List<String> dockerFlags(String visible, String indices);

    /** The flags, then the variables in the form that both Docker and Apptainer take. */
    static List<String> withVariables(List<String> flags, Map<String, String> variables) {
        List<String> arguments = new ArrayList<>(flags);
        variables.forEach((name, value) -> Collections.addAll(arguments, "--env", name + "=" + value));
        return List.copyOf(arguments);
    }
}
