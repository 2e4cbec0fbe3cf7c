package dev.fanfleet.accelerators;

import dev.fanfleet.accelerators.internal.device.DeviceNames;
import dev.fanfleet.accelerators.internal.parse.InventoryAssembler;
import dev.fanfleet.accelerators.internal.profile.VendorProfile;
import dev.fanfleet.accelerators.internal.view.DeviceView;
import dev.fanfleet.core.HostUnreachableException;
import dev.fanfleet.core.InvalidValueException;
import dev.fanfleet.core.Renderable;
import dev.fanfleet.core.Shell;
import dev.fanfleet.core.internal.value.Require;
import dev.fanfleet.core.internal.value.ValueStyle;
import java.time.Duration;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.immutables.value.Value;

/**
 * The accelerators of one host, their links and faults, and which of them the process may use.
 *
 * <p>An inventory without devices or faults means that the host has none. If that cannot be determined, discovery
 * throws a {@link DiscoveryException}. Immutable.
 */
@Value.Immutable
@ValueStyle
public abstract class Inventory implements Renderable {
    Inventory() {}

    /** As {@link #discover(Shell, Duration)}, allowing each call of a tool 30 seconds. */
    public static Inventory discover(Shell shell) {
        return discover(shell, Discovery.TIME_LIMIT);
    }

    /**
     * Runs each vendor's tool on the shell's host, and reads the variables that restrict devices (masks), such as
     * {@code CUDA_VISIBLE_DEVICES}, from the shell's environment. If a tool is not on the {@code PATH}, the host has no devices of that vendor. AMD GPUs need no tool: they are
     * read from the kernel's files. If one vendor's tool fails while another finds devices, the failure is a {@linkplain
     * #faults() fault}.
     *
     * @param timeLimit how long each call of a tool may take
     * @throws DiscoveryException if a tool failed or hung and no device was found
     * @throws HostUnreachableException if the shell cannot reach its host
     */
    public static Inventory discover(Shell shell, Duration timeLimit) {
        return Discovery.discover(shell, Vendor.values(), timeLimit);
    }

    /**
     * Reads what a vendor's tool printed on one host: any mix of CSV queries with their headers, {@code nvidia-smi -L},
     * {@code nvidia-smi topo -m}, {@code hl-smi topo -c -N} and error messages. Other lines are ignored. For AMD, it is the lines of
     * the KFD topology's files, each after its path, as {@code grep -H} prints them.
     * For a query
     * that was printed with {@code noheader}, pass its fields first: {@code parse(vendor, "index,uuid", output)}.
     * The label that {@code srun}, {@code mpirun}, {@code torchrun} or {@code pdsh} puts before each line is removed.
     *
     * @throws DiscoveryException if the text reports a failure, is cut off, holds nothing that can be read, has the
     *     labels of several hosts or tasks, or is past a limit: 4,194,304 characters, 50,000 lines, 65,536 characters in
     *     a line, 512 cards and slices, or 1,024 fields
     */
    public static Inventory parse(Vendor vendor, String... outputs) {
        return VendorProfile.of(vendor).parser().apply(InventoryAssembler.join(outputs));
    }

    /** Starts an empty inventory, for tests and what-if work. */
    public static Builder builder() {
        return new Builder();
    }

    /** Cards and slices in the order they were added; a slice's parent need not be among them. */
    abstract List<Accelerator> listed();

    /** Keyed by the ids of the two cards. */
    abstract Map<Set<String>, Link> links();

    /** The problems found with devices or tools. */
    public abstract List<DeviceFault> faults();

    /** The inherited variables that restrict devices, such as {@code CUDA_VISIBLE_DEVICES}. */
    public abstract Map<String, String> inheritedEnvironment();

    /** The devices that can run work: whole GPUs, slices and Gaudi cards, but no GPU that is split into slices. */
    @Value.Lazy
    public List<Accelerator> devices() {
        Set<String> split = listed().stream()
                .flatMap(device -> device.parent().stream())
                .map(Accelerator::id)
                .collect(Collectors.toSet());
        return listed().stream()
                .filter(device -> !device.migEnabled() && !split.contains(device.id()))
                .toList();
    }

    /** The physical cards, whether in MIG mode or not. */
    @Value.Lazy
    public List<Accelerator> cards() {
        Set<String> seen = new HashSet<>();
        return listed().stream()
                .map(DeviceNames::card)
                .filter(card -> !DeviceNames.identified(card) || seen.add(card.id()))
                .toList();
    }

    /** The link between two cards, or between the parents of slices; empty if it is not known. */
    public Optional<Link> link(Accelerator one, Accelerator other) {
        return Optional.ofNullable(links().get(pair(one, other)));
    }

    /** A builder that starts from this inventory. */
    public Builder toBuilder() {
        return new Builder().addAll(this);
    }

    @Value.Check
    void check() {
        Set<String> seen = new HashSet<>();
        listed().stream()
                .filter(DeviceNames::identified)
                .forEach(device ->
                        Require.that(seen.add(device.id()), "the id of each device", device.id(), "must be unique"));
        Set<String> cards =
                listed().stream().map(device -> DeviceNames.card(device).id()).collect(Collectors.toSet());
        links().keySet().stream()
                .flatMap(Set::stream)
                .forEach(end ->
                        Require.that(cards.contains(end), "each end of a link", end, "must be one of the cards"));
    }

    private static Set<String> pair(Accelerator one, Accelerator other) {
        return Set.copyOf(
                List.of(DeviceNames.card(one).id(), DeviceNames.card(other).id()));
    }

    /** A table of the devices, then the masks and the faults. */
    @Override
    public String toString() {
        return DeviceView.of(this).toText();
    }

    /** The table, and a picture of the cards by NUMA node with their links. */
    @Override
    public String toHtml() {
        return DeviceView.of(this).toHtml();
    }

    /** Builds an {@link Inventory}. Not thread-safe. */
    public static final class Builder {
        private final ImmutableInventory.Builder values = new ImmutableInventory.Builder();
        private final Map<Set<String>, Link> links = new LinkedHashMap<>();
        private final Map<String, String> environment = new TreeMap<>();

        private Builder() {}

        Builder addAll(Inventory other) {
            values.addAllListed(other.listed()).addAllFaults(other.faults());
            links.putAll(other.links());
            environment.putAll(other.inheritedEnvironment());
            return this;
        }

        /** Appends cards or slices. A slice brings its parent. */
        public Builder addDevices(Accelerator... devices) {
            values.addListed(devices);
            return this;
        }

        /** Appends cards or slices. A slice brings its parent. */
        public Builder addDevices(Iterable<Accelerator> devices) {
            values.addAllListed(devices);
            return this;
        }

        /** Appends faults. */
        public Builder addFaults(DeviceFault... faults) {
            values.addFaults(faults);
            return this;
        }

        /** Sets the link between two different cards, in both directions. */
        public Builder putLink(Accelerator one, Accelerator other, Link link) {
            Require.that(pair(one, other).size() == 2, "the other end of a link", other, "must be another card");
            links.put(pair(one, other), link);
            return this;
        }

        /** Takes the device masks from a process's environment, such as {@code System.getenv()}, and drops the rest. */
        public Builder putInheritedEnvironment(Map<String, String> variables) {
            VendorProfile.allDeviceVariables().stream()
                    .filter(variables::containsKey)
                    .forEach(name -> environment.put(name, variables.get(name)));
            return this;
        }

        /**
         * Builds the inventory.
         *
         * @throws InvalidValueException if two devices have the same {@linkplain Accelerator#id() id}, or a link
         *     leads to a card that was not added
         */
        public Inventory build() {
            return values.links(links).inheritedEnvironment(environment).build();
        }
    }
}
