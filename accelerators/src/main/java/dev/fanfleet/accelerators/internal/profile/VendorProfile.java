package dev.fanfleet.accelerators.internal.profile;

import dev.fanfleet.accelerators.Inventory;
import dev.fanfleet.accelerators.Vendor;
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
                .toList();
    }

    // Discovery

    VendorCli cli();

    /** How the cards' {@code vendor:class} ids on the PCI bus begin, in hex, such as {@code 10de:03}. */
    String pciPrefix();

    /** Parses any mix of the outputs of the commands in {@link #cli()}. */
    Function<String, Inventory> parser();

    /** What precedes a card's index in messages, such as "GPU". */
    String noun();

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
