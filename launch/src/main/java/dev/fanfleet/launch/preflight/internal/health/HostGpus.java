package dev.fanfleet.launch.preflight.internal.health;

import dev.fanfleet.accelerators.Accelerator;
import dev.fanfleet.accelerators.Inventory;
import dev.fanfleet.accelerators.Link;
import dev.fanfleet.accelerators.Vendor;
import dev.fanfleet.accelerators.internal.profile.VendorCli;
import dev.fanfleet.core.internal.text.MessageText;
import dev.fanfleet.launch.preflight.Check;
import dev.fanfleet.launch.preflight.Probe;
import dev.fanfleet.launch.preflight.Status;
import dev.fanfleet.launch.preflight.Verdict;
import dev.fanfleet.launch.preflight.internal.accelerator.DeviceProbeReader;
import dev.fanfleet.launch.preflight.internal.probe.ProbeFields;
import dev.fanfleet.launch.preflight.internal.probe.ProbeScript;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Function;

/**
 * One host's GPUs, as a health check's probe listed them.
 *
 * @param unseen the signs that there are further GPUs, which did not answer
 */
record HostGpus(ProbeFields fields, List<Accelerator> cards, Map<Vendor, Inventory> inventories, List<String> unseen) {
    private static final List<Vendor> VENDORS = List.of(Vendor.NVIDIA, Vendor.AMD);

    /**
     * Each check has its own probe, so that a field which an old nvidia-smi rejects costs no other check its result.
     * The probes run side by side.
     *
     * @param fields what to ask nvidia-smi for, oldest field first
     * @param commands further commands, whose tables are added to the GPUs' properties
     */
    static Probe probe(String fields, String... commands) {
        return DeviceProbeReader.probe(
                VENDORS,
                cli -> new VendorCli(cli.query(), "index,uuid,name,pci.bus_id", fields, List.of(commands), ""));
    }

    /** A check that judges each GPU by what its own host reports. */
    static Check check(String name, String wanted, Probe probe, BiFunction<HostGpus, Accelerator, Verdict> judge) {
        return ProbeScript.check(name, wanted, probe, fields -> {
            HostGpus host = read(fields);
            return host.judge(gpu -> judge.apply(host, gpu));
        });
    }

    static HostGpus read(ProbeFields fields) {
        List<Accelerator> cards = new ArrayList<>();
        Map<Vendor, Inventory> inventories = new HashMap<>();
        List<String> unseen = new ArrayList<>();
        DeviceProbeReader reader = new DeviceProbeReader(fields);
        for (Vendor vendor : reader.vendors()) {
            Inventory inventory = reader.inventory(vendor);
            inventories.put(vendor, inventory);
            cards.addAll(inventory.cards());
            inventory.faults().stream()
                    .filter(fault -> fault.pciAddress().isEmpty()
                            || inventory.cards().stream()
                                    .noneMatch(card -> card.pciAddress().equals(fault.pciAddress())))
                    .forEach(fault -> unseen.add(fault.toString()));
            if (inventory.cards().isEmpty() && fields.all("on-bus").contains(vendor.name())) {
                unseen.add("no " + vendor + " card on the PCI bus answers");
            }
        }
        return new HostGpus(fields, cards, inventories, unseen);
    }

    Optional<Link> link(Accelerator one, Accelerator other) {
        return Optional.ofNullable(inventories.get(one.vendor())).flatMap(inventory -> inventory.link(one, other));
    }

    /** The GPUs of this one's model, itself included. */
    List<Accelerator> like(Accelerator gpu) {
        return cards.stream()
                .filter(other ->
                        other.vendor().equals(gpu.vendor()) && other.model().equals(gpu.model()))
                .toList();
    }

    /** Names each GPU that has a problem. A pass says how many GPUs it holds for, unless that is all. */
    Verdict judge(Function<Accelerator, Verdict> judge) {
        List<Verdict> problems = new ArrayList<>();
        List<Verdict> passes = new ArrayList<>();
        List<Verdict> others = new ArrayList<>();
        for (Accelerator gpu : cards) {
            Verdict verdict = judge.apply(gpu);
            if (Verdicts.isProblem(verdict)) {
                problems.add(Verdicts.about(name(gpu), verdict));
            } else {
                (verdict.status() == Status.PASS ? passes : others).add(verdict);
            }
        }
        unseen.forEach(sign -> problems.add(Verdict.couldNotCheck(sign)));
        if (!problems.isEmpty()) {
            return Verdicts.join(problems);
        }
        if (passes.isEmpty()) {
            return others.isEmpty() ? Verdict.notApplicable("no GPU") : Verdicts.join(others);
        }
        Verdict pass = Verdicts.join(passes);
        return others.isEmpty()
                ? pass
                : Verdict.pass(pass.found() + " on " + passes.size() + " of " + MessageText.count(cards.size(), "GPU")
                        + "; on the others, " + Verdicts.join(others).found());
    }

    private static String name(Accelerator gpu) {
        return "GPU " + gpu.index().orElse(0)
                + gpu.pciAddress().map(address -> " at " + address).orElse("");
    }
}
