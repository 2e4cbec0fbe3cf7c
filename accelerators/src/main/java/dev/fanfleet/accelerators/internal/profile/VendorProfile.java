package dev.fanfleet.accelerators.internal.profile;

import dev.fanfleet.accelerators.Accelerator;
import dev.fanfleet.accelerators.Inventory;
import dev.fanfleet.accelerators.Selection;
import dev.fanfleet.accelerators.Vendor;
import dev.fanfleet.accelerators.internal.device.DeviceNames;
import dev.fanfleet.accelerators.internal.device.DeviceNouns;
import dev.fanfleet.accelerators.internal.device.SelectionRules;
import dev.fanfleet.core.Size;
import dev.fanfleet.core.internal.value.ValueStyle;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import org.immutables.value.Value;

/**
 * Everything that differs between accelerator vendors. Discovery, selection, the launchers and preflight ask the
 * profile instead of testing which vendor they have. The values are in {@link VendorRegistry}.
 */
@Value.Immutable
@ValueStyle
public interface VendorProfile {
    static VendorProfile of(Vendor vendor) {
        return Objects.requireNonNull(VendorRegistry.PROFILES.get(vendor));
    }

    /** The {@link #deviceVariables()} of all vendors. */
    static List<String> allDeviceVariables() {
        return Vendor.values().stream()
                .flatMap(vendor -> of(vendor).deviceVariables().stream())
                .distinct()
                .toList();
    }

    // Discovery

    /** The tool that lists the devices, unless {@link #script()} does. */
    Optional<VendorCli> cli();

    /** A POSIX shell script that lists the devices from the kernel's files. It prints nothing without their driver. */
    Optional<String> script();

    /** How the cards' {@code vendor:class} ids on the PCI bus begin, in hex, such as {@code 10de:03}. */
    String pciPrefix();

    /** Parses any mix of the outputs of the commands in {@link #cli()}, or that of {@link #script()}. */
    Function<String, Inventory> parser();

    DeviceNouns nouns();

    // Selection

    SelectionRules rules();

    /** The most memory that an idle device reports as used. */
    Size idleMemory();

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

    /** The variables that a task unsets, because they would filter {@link #visibleDevicesVariable()} again. */
    List<String> secondMasks();

    /** Variables that every task with these devices gets, always with the same value. */
    Map<String, String> fixedEnvironment();

    /** The prefixes of the vendor's variables, such as {@code CUDA_}. A container must be given these. */
    List<String> variablePrefixes();

    /**
     * Whether Docker is given the devices' files, in {@link Selection#dockerArguments()}, in place of {@link #dockerFlags}.
     * A container then numbers them from 0, in the host's order.
     */
    @Value.Default
    default boolean dockerTakesFiles() {
        return false;
    }

    /** The numbers that these devices have in a container that was given their files. */
    default List<Integer> numbersInContainer(List<Accelerator> devices) {
        List<Accelerator> inOrder =
                devices.stream().sorted(DeviceNames.BY_INDEX).toList();
        return devices.stream().map(inOrder::indexOf).toList();
    }

    /**
     * The flags of {@code docker run} that give a container the devices, unquoted.
     *
     * @param visible the devices as {@link #visibleDevicesVariable()} lists them
     * @param indices the same devices by their index on the host
     */
    default List<String> dockerFlags(String visible, String indices) {
        return rules().dockerFlags(visible, indices);
    }

    /** The flags of {@code apptainer exec}. They expose all devices, so the variables must still restrict them. */
    List<String> apptainerFlags();

    /** The name of Slurm's generic resource (GRES) for the devices, unless the launch gives another. */
    String slurmResource();

    /** Whether the devices can be shared with CUDA MPS, within {@link MpsLimits}. */
    boolean supportsMps();
}
