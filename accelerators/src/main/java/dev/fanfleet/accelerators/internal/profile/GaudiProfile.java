package dev.fanfleet.accelerators.internal.profile;

import dev.fanfleet.accelerators.Accelerator;
import dev.fanfleet.accelerators.DeviceSelector;
import dev.fanfleet.accelerators.Inventory;
import dev.fanfleet.accelerators.SelectionException;
import dev.fanfleet.accelerators.Vendor;
import dev.fanfleet.accelerators.internal.device.Candidates;
import dev.fanfleet.accelerators.internal.device.ChosenDevices;
import dev.fanfleet.accelerators.internal.device.DeviceNames;
import dev.fanfleet.accelerators.internal.device.VisibleDevices;
import dev.fanfleet.accelerators.internal.gaudi.HlSmi;
import dev.fanfleet.accelerators.internal.gaudi.ModuleGroups;
import dev.fanfleet.core.Size;
import dev.fanfleet.core.internal.text.Words;
import dev.fanfleet.core.internal.value.Require;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;

/** The rules for Intel Gaudi cards. A process selects cards by module id, and a container runtime by index. */
final class GaudiProfile implements VendorProfile {
    private static final String DEVICES = "HABANA_VISIBLE_DEVICES";
    private static final String MODULES = "HABANA_VISIBLE_MODULES";
    private static final String MODULE = "HLS_MODULE_ID";

    private static final VendorCli CLI = new VendorCli(
            "hl-smi -Q %s -f csv",
            "index,module_id,uuid,name,bus_id,driver_version,memory.total",
            "memory.free,memory.used,utilization.aip",
            List.of(),
            "hl-smi topo -c -N");

    @Override
    public VendorCli cli() {
        return CLI;
    }

    @Override
    public String pciPrefix() {
        return "1da3:";
    }

    @Override
    public Inventory parse(String output) {
        return HlSmi.parse(output);
    }

    @Override
    public String name(Accelerator device) {
        return DeviceNames.name(device, "card");
    }

    @Override
    public VisibleDevices visibleDevices(Inventory inventory) {
        List<Accelerator> cards = VisibleDevices.all(inventory, Vendor.GAUDI).devices();
        Map<String, String> masks = new TreeMap<>(inventory.inheritedEnvironment());
        masks.keySet().retainAll(deviceVariables());
        if (masks.containsKey(MODULE)) {
            masks.remove(MODULES);
        }
        // In a container the runtime has applied the indices already, and they are the host's, not those shown here.
        masks.computeIfPresent(
                DEVICES,
                (name, mask) -> mask.strip().equals("all") || entries(mask).size() >= cards.size() ? null : mask);
        List<Accelerator> granted = cards.stream()
                .filter(card -> masks.entrySet().stream()
                        .allMatch(
                                mask -> DeviceNames.text(mask.getKey().equals(DEVICES) ? card.index() : card.moduleId())
                                        .filter(entries(mask.getValue())::contains)
                                        .isPresent()))
                .toList();
        return new VisibleDevices(
                granted,
                masks.entrySet().stream()
                        .map(mask -> mask.getKey() + "=" + Words.quoted(mask.getValue()))
                        .collect(Collectors.joining(" and ", "outside the inherited ", "")));
    }

    private static List<String> entries(String mask) {
        return Arrays.stream(mask.split(",", -1))
                .map(String::strip)
                .filter(entry -> entry.matches("\\d+"))
                .distinct()
                .toList();
    }

    @Override
    public void validate(DeviceSelector selector) {
        refuse("migProfile", selector.migProfile());
        refuse("minComputeCapability", selector.minComputeCapability());
        refuse("minLink", selector.minLink());
    }

    private static void refuse(String criterion, Optional<?> value) {
        if (value.isPresent()) {
            throw Require.refusal(criterion, value.get(), "must not be set for Gaudi");
        }
    }

    /** An idle card shows 672 or 768 MiB. */
    @Override
    public Size idleMemory() {
        return Size.gibibytes(1);
    }

    @Override
    public ChosenDevices pick(Candidates candidates, int count) {
        return ModuleGroups.pick(candidates, count);
    }

    @Override
    public void requireShareable(List<Accelerator> devices, int ranks) {
        throw Require.refusal(
                "ranks",
                ranks,
                "must not exceed the " + Words.count(devices.size(), "card") + ", as a Gaudi card runs one process");
    }

    @Override
    public Map<String, String> environment(ChosenDevices choice) {
        Map<String, String> variables = variables(choice);
        if (!variables.containsKey(MODULES)
                && choice.devices().size()
                        < VisibleDevices.all(choice.inventory(), Vendor.GAUDI)
                                .devices()
                                .size()) {
            throw new SelectionException("The module ids of " + choice.devices()
                    + " are unknown or repeated, and only they confine a process on the host. "
                    + "Query module_id, or use a Docker container.");
        }
        return variables;
    }

    @Override
    public List<String> dockerArguments(ChosenDevices choice) {
        Map<String, String> variables = variables(choice);
        String indices = variables.remove(DEVICES);
        if (indices == null) {
            throw new SelectionException(
                    "The indices of " + choice.devices() + " are unknown, and Docker needs them. Query index.");
        }
        return ContainerArguments.of(dockerFlags("", indices), variables);
    }

    @Override
    public List<String> deviceVariables() {
        return List.of(DEVICES, MODULES, MODULE);
    }

    @Override
    public String visibleDevicesVariable() {
        return MODULES;
    }

    @Override
    public Optional<String> ownDeviceVariable() {
        return Optional.of(MODULE);
    }

    @Override
    public Map<String, String> fixedEnvironment() {
        return Map.of();
    }

    @Override
    public String variablePrefix() {
        return "HABANA_";
    }

    @Override
    public List<String> dockerFlags(String visible, String indices) {
        return List.of("--runtime=habana", "--env", DEVICES + "=" + indices);
    }

    /** None is needed: Apptainer exposes all of {@code /dev}. */
    @Override
    public List<String> apptainerFlags() {
        return List.of();
    }

    @Override
    public String slurmResource() {
        return "gpu";
    }

    @Override
    public boolean supportsMps() {
        return false;
    }

    private static Map<String, String> variables(ChosenDevices choice) {
        // Local rank n takes entry n, so ranks with one card each all get the whole job's list.
        boolean single = choice.devices().size() == 1;
        List<Accelerator> listed = single ? choice.job() : choice.devices();
        Map<String, String> variables = new LinkedHashMap<>();
        list(listed, Accelerator::index).ifPresent(indices -> variables.put(DEVICES, indices));
        Function<Accelerator, OptionalInt> module = card -> uniqueModule(choice.inventory(), card);
        list(listed, module).ifPresent(modules -> variables.put(MODULES, modules));
        if (single) {
            list(choice.devices(), module).ifPresent(own -> variables.put(MODULE, own));
        }
        return variables;
    }

    /** A module id that two cards have could lead a process to either. */
    private static OptionalInt uniqueModule(Inventory inventory, Accelerator card) {
        long holders = DeviceNames.cards(inventory, Vendor.GAUDI).stream()
                .filter(other -> other.moduleId().equals(card.moduleId()))
                .count();
        return holders == 1 ? card.moduleId() : OptionalInt.empty();
    }

    private static Optional<String> list(List<Accelerator> cards, Function<Accelerator, OptionalInt> number) {
        List<String> numbers = cards.stream()
                .flatMap(card -> DeviceNames.text(number.apply(card)).stream())
                .toList();
        return numbers.size() == cards.size() ? Optional.of(String.join(",", numbers)) : Optional.empty();
    }
}
