package dev.fanfleet.launch.preflight.internal.accelerator;

import dev.fanfleet.accelerators.Accelerator;
import dev.fanfleet.accelerators.Inventory;
import dev.fanfleet.accelerators.Vendor;
import dev.fanfleet.accelerators.internal.profile.VendorCli;
import dev.fanfleet.accelerators.internal.profile.VendorProfile;
import dev.fanfleet.core.FanfleetException;
import dev.fanfleet.core.internal.text.Words;
import dev.fanfleet.launch.preflight.Check;
import dev.fanfleet.launch.preflight.Probe;
import dev.fanfleet.launch.preflight.Verdict;
import dev.fanfleet.launch.preflight.internal.probe.Facts;
import dev.fanfleet.launch.preflight.internal.probe.Script;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;

/** One host's answer to the probe that all device checks share, so that the vendors' tools run once. */
record Devices(Facts facts) {
    static final Script SCRIPT = new Script(Devices.class, "devices.sh");
    static final Probe PROBE = SCRIPT.call("inventory", inventoryArguments());

    /** See {@code inventory} in devices.sh. */
    private static List<String> inventoryArguments() {
        List<String> arguments = new ArrayList<>(
                List.of(String.join(" ", VendorProfile.allDeviceVariables()), VendorCli.FIELD_REJECTED));
        for (Vendor vendor : Vendor.values()) {
            VendorProfile profile = VendorProfile.of(vendor);
            VendorCli cli = profile.cli();
            Collections.addAll(arguments, vendor.name(), profile.pciPrefix());
            Collections.addAll(
                    arguments, cli.query(), cli.fields(), cli.newerFields(), String.join("\n", cli.listings()));
        }
        return arguments;
    }

    /** Judges each host that has cards of the vendor. Where its tool failed, nothing is known of them. */
    static Check check(String name, String wanted, Vendor vendor, Function<List<Accelerator>, Verdict> judge) {
        return Script.check(name, wanted, PROBE, facts -> new Devices(facts).judgeCards(vendor, judge));
    }

    Verdict judgeCards(Vendor vendor, Function<List<Accelerator>, Verdict> judge) {
        return judge(vendor, inventory -> {
            if (!inventory.cards().isEmpty()) {
                return judge.apply(inventory.cards());
            }
            return inventory.faults().isEmpty()
                    ? Verdict.notApplicable("no " + vendor + " device")
                    : Verdict.couldNotCheck("no " + vendor + " device answers");
        });
    }

    Verdict judge(Vendor vendor, Function<Inventory, Verdict> judge) {
        try {
            return judge.apply(inventory(vendor));
        } catch (FanfleetException e) {
            return Verdict.couldNotCheck(String.valueOf(e.getMessage()));
        }
    }

    /** Throws if the vendor's tool failed, or is missing on a host that has its cards. */
    Inventory inventory(Vendor vendor) {
        List<String> output = facts.all(vendor.name());
        if (output.isEmpty() && facts.all("on-bus").contains(vendor.name())) {
            throw new FanfleetException(
                    vendor + " cards are on the PCI bus, but their driver's tool is not on the PATH");
        }
        Inventory.Builder inventory =
                output.isEmpty() ? Inventory.builder() : Inventory.parse(vendor, String.join("\n", output)).toBuilder();
        Map<String, String> masks = facts.all("mask").stream()
                .map(mask -> mask.split("=", 2))
                .collect(Collectors.toMap(mask -> mask[0], mask -> mask[1]));
        return inventory.putInheritedEnvironment(masks).build();
    }

    /** What the tools and the bus say is out of order. */
    List<String> faults() {
        List<String> faults = new ArrayList<>();
        facts.all("fallen").forEach(address -> faults.add("the device at " + address + " has fallen off the bus"));
        for (Vendor vendor : Vendor.values()) {
            try {
                Inventory inventory = inventory(vendor);
                inventory.faults().forEach(fault -> faults.add(fault.toString()));
                // The tools also fail for having no device, which is a fault only if the bus shows some.
                boolean expected =
                        !inventory.cards().isEmpty() || facts.all("on-bus").contains(vendor.name());
                if (inventory.faults().isEmpty() && expected) {
                    facts.find(vendor.name() + "-exit-code")
                            .ifPresent(code -> faults.add("the " + vendor + " tool ended with exit code " + code));
                }
            } catch (FanfleetException e) {
                faults.add(String.valueOf(e.getMessage()));
            }
        }
        return faults;
    }

    /** A card that failed to start is left out by its tool in silence. So is one that a job was not granted. */
    List<String> unlisted() {
        if (facts.has("mask")) {
            return List.of();
        }
        List<String> unlisted = new ArrayList<>();
        for (Vendor vendor : Vendor.values()) {
            int onBus = Collections.frequency(facts.all("on-bus"), vendor.name());
            int listed = inventory(vendor).cards().size();
            if (listed < onBus) {
                unlisted.add("the " + vendor + " tool lists " + listed + " of the " + Words.count(onBus, "card")
                        + " on the PCI bus");
            }
        }
        return unlisted;
    }
}
