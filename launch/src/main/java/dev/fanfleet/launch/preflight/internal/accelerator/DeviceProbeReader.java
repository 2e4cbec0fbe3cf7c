package dev.fanfleet.launch.preflight.internal.accelerator;

import dev.fanfleet.accelerators.Accelerator;
import dev.fanfleet.accelerators.Inventory;
import dev.fanfleet.accelerators.Vendor;
import dev.fanfleet.accelerators.internal.profile.VendorCli;
import dev.fanfleet.accelerators.internal.profile.VendorProfile;
import dev.fanfleet.core.FanfleetException;
import dev.fanfleet.core.internal.text.MessageText;
import dev.fanfleet.launch.preflight.Check;
import dev.fanfleet.launch.preflight.Probe;
import dev.fanfleet.launch.preflight.Verdict;
import dev.fanfleet.launch.preflight.internal.probe.ProbeFields;
import dev.fanfleet.launch.preflight.internal.probe.ProbeScript;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Builds inventories from one host's output of the device probe. All device checks share that probe, so the tools run
 * once.
 */
public record DeviceProbeReader(ProbeFields fields) {
    static final ProbeScript SCRIPT = new ProbeScript(DeviceProbeReader.class, "devices.sh");
    static final Probe PROBE = probe(Vendor.values(), UnaryOperator.identity());

    /** A probe that lists the vendors' cards with other fields or commands than discovery uses. */
    public static Probe probe(List<Vendor> vendors, UnaryOperator<VendorCli> commands) {
        return SCRIPT.call(
                "inventory",
                String.join(" ", VendorProfile.allDeviceVariables()),
                VendorCli.FIELD_REJECTED,
                vendors.stream()
                        .flatMap(vendor -> vendorArguments(vendor, commands))
                        .toList());
    }

    /** The arguments of {@code inventory_of_vendor} in devices.sh. */
    private static Stream<String> vendorArguments(Vendor vendor, UnaryOperator<VendorCli> commands) {
        VendorProfile profile = VendorProfile.of(vendor);
        VendorCli cli = profile.cli().map(commands).orElse(new VendorCli("", "", "", List.of(), ""));
        return Stream.of(
                vendor.name(),
                profile.pciPrefix(),
                cli.query(),
                cli.fields(),
                cli.newerFields(),
                String.join("\n", cli.listings()),
                profile.script().orElse(""));
    }

    /** Judges each host by the vendor's inventory. Where the vendor's tool failed, the result is "could not check". */
    static Check checkInventory(String name, String wanted, Vendor vendor, Function<Inventory, Verdict> judge) {
        return ProbeScript.check(
                name, wanted, PROBE, fields -> judge.apply(new DeviceProbeReader(fields).inventory(vendor)));
    }

    /** Like {@link #checkInventory}, but judges only the hosts that have cards of the vendor. */
    static Check checkCards(String name, String wanted, Vendor vendor, Function<List<Accelerator>, Verdict> judge) {
        return checkInventory(name, wanted, vendor, inventory -> {
            if (!inventory.cards().isEmpty()) {
                return judge.apply(inventory.cards());
            }
            return inventory.faults().isEmpty()
                    ? Verdict.notApplicable("no " + vendor + " device")
                    : Verdict.couldNotCheck("no " + vendor + " device answers");
        });
    }

    /** The vendors whose cards count. An AMD GPU beside another vendor's cards is taken for the CPU's own graphics. */
    public List<Vendor> vendors() {
        List<Vendor> others = Vendor.values().stream()
                .filter(vendor -> !vendor.equals(Vendor.AMD))
                .toList();
        boolean graphics = !fields.all("on-bus").contains(Vendor.AMD.name())
                && others.stream().anyMatch(vendor -> fields.all("on-bus").contains(vendor.name()));
        return graphics ? others : Vendor.values();
    }

    /** The cards of all {@link #vendors()}. */
    List<Accelerator> cards() {
        return vendors().stream()
                .flatMap(vendor -> inventory(vendor).cards().stream())
                .toList();
    }

    /** Throws if the vendor's tool failed, or is missing on a host that has its cards. */
    public Inventory inventory(Vendor vendor) {
        List<String> output = fields.all(vendor.name());
        if (output.isEmpty() && fields.all("on-bus").contains(vendor.name())) {
            throw new FanfleetException(vendor + " cards are on the PCI bus, but their driver"
                    + (hasTool(vendor) ? "'s tool is not on the PATH" : " is not loaded"));
        }
        Inventory.Builder inventory =
                output.isEmpty() ? Inventory.builder() : Inventory.parse(vendor, String.join("\n", output)).toBuilder();
        Map<String, String> masks = fields.all("mask").stream()
                .map(mask -> mask.split("=", 2))
                .collect(Collectors.toMap(mask -> mask[0], mask -> mask[1]));
        return inventory.putInheritedEnvironment(masks).build();
    }

    /** The faults that the vendors' tools and the PCI bus show. */
    List<String> faults() {
        List<String> faults = new ArrayList<>();
        fields.all("fallen").forEach(address -> faults.add("the device at " + address + " has fallen off the bus"));
        for (Vendor vendor : vendors()) {
            try {
                Inventory inventory = inventory(vendor);
                inventory.faults().forEach(fault -> faults.add(fault.toString()));
                // The tools also fail when there is no device. That is a fault only if the PCI bus shows one.
                boolean expected =
                        !inventory.cards().isEmpty() || fields.all("on-bus").contains(vendor.name());
                if (inventory.faults().isEmpty() && expected) {
                    fields.find(vendor.name() + "-exit-code")
                            .ifPresent(code -> faults.add("the " + vendor + " tool ended with exit code " + code));
                }
            } catch (FanfleetException e) {
                faults.add(String.valueOf(e.getMessage()));
            }
        }
        return faults;
    }

    /**
     * The vendors whose tool lists fewer cards than the PCI bus has. A tool silently omits a card that failed to start,
     * but also one that a job was not granted, so this is skipped when a device variable is set.
     */
    List<String> unlisted() {
        if (fields.has("mask")) {
            return List.of();
        }
        List<String> unlisted = new ArrayList<>();
        for (Vendor vendor : vendors()) {
            int onBus = Collections.frequency(fields.all("on-bus"), vendor.name());
            int listed = inventory(vendor).cards().size();
            if (listed < onBus) {
                unlisted.add("the " + vendor + (hasTool(vendor) ? " tool" : " driver") + " lists " + listed + " of the "
                        + MessageText.count(onBus, "card") + " on the PCI bus");
            }
        }
        return unlisted;
    }

    private static boolean hasTool(Vendor vendor) {
        return VendorProfile.of(vendor).cli().isPresent();
    }
}
