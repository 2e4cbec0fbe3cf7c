package dev.fanfleet.accelerators.internal.profile;

import dev.fanfleet.accelerators.Accelerator;
import dev.fanfleet.accelerators.DeviceSelector;
import dev.fanfleet.accelerators.Inventory;
import dev.fanfleet.accelerators.SelectionException;
import dev.fanfleet.accelerators.Vendor;
import dev.fanfleet.accelerators.internal.device.Candidates;
import dev.fanfleet.accelerators.internal.device.ChosenDevices;
import dev.fanfleet.accelerators.internal.device.VisibleDevices;
import dev.fanfleet.core.Size;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;

/**
 * Everything that differs between accelerator vendors. Discovery, selection, the launchers and preflight ask the
 * profile instead of testing which vendor they have. No method has a default, so a new vendor cannot inherit another's
 * rules by accident.
 */
public interface VendorProfile {
    /** The registry. Each constant of {@link Vendor} needs an entry. */
    Map<Vendor, VendorProfile> PROFILES = Map.of(Vendor.NVIDIA, new NvidiaProfile(), Vendor.GAUDI, new GaudiProfile());

    static VendorProfile of(Vendor vendor) {
        return Objects.requireNonNull(PROFILES.get(vendor));
    }

    /** The {@link #deviceVariables()} of all vendors. */
    static List<String> allDeviceVariables() {
        return Vendor.values().stream()
                .flatMap(vendor -> of(vendor).deviceVariables().stream())
                .toList();
    }

    // Discovery

    VendorCli cli();

    /** How the cards' {@code vendor:class} ids on the PCI bus begin, in hex, such as {@code 10de:03}. */
    String pciPrefix();

    /** Parses any mix of the outputs of the commands in {@link #cli()}. */
    Inventory parse(String output);

    /** The device's name in messages, such as "GPU 1". */
    String name(Accelerator device);

    // Selection

    /** The devices that the inherited {@link #deviceVariables()} allow. */
    VisibleDevices visibleDevices(Inventory inventory);

    /** Rejects criteria that do not apply to this vendor. */
    void validate(DeviceSelector selector);

    /** The most memory that an idle device reports as used. */
    Size idleMemory();

    /** Takes {@code count} of the candidates, or throws {@link SelectionException} with the reason why no group works. */
    ChosenDevices pick(Candidates candidates, int count);

    /** Throws unless several ranks can use each of the devices without MPS. */
    void requireShareable(List<Accelerator> devices, int ranks);

    /** The variables that restrict a process on the host to the chosen devices. */
    Map<String, String> environment(ChosenDevices chosen);

    /** The {@link #dockerFlags} for the chosen devices, and any variables that the container needs. */
    List<String> dockerArguments(ChosenDevices chosen);

    // Launch scripts, which learn their devices only when they run

    /** Every environment variable that restricts or orders the devices of a process. */
    List<String> deviceVariables();

    /** The variable that lists the devices of a process, such as {@code CUDA_VISIBLE_DEVICES}. */
    String visibleDevicesVariable();

    /**
     * The variable that names a rank's own device when each rank has one. If there is such a variable, every rank gets
     * all of the node's devices in {@link #visibleDevicesVariable()}.
     */
    Optional<String> ownDeviceVariable();

    /** Variables that every task with these devices gets, always with the same value. */
    Map<String, String> fixedEnvironment();

    /** The prefix of the vendor's variables, such as {@code CUDA_}. A container must be given these. */
    String variablePrefix();

    /**
     * The flags of {@code docker run} that give a container the devices, unquoted.
     *
     * @param visible the devices as {@link #visibleDevicesVariable()} lists them
     * @param indices the same devices by their index on the host
     */
    List<String> dockerFlags(String visible, String indices);

    /** The flags of {@code apptainer exec}. They expose all devices, so the variables must still restrict them. */
    List<String> apptainerFlags();

    /** The name of Slurm's generic resource (GRES) for the devices, unless the launch gives another. */
    String slurmResource();

    /** Whether the devices can be shared with CUDA MPS, within {@link MpsLimits}. */
    boolean supportsMps();
}
