package dev.fanfleet.accelerators.internal.gaudi;

import dev.fanfleet.accelerators.Accelerator;
import dev.fanfleet.accelerators.DeviceSelector;
import dev.fanfleet.accelerators.Inventory;
import dev.fanfleet.accelerators.SelectionException;
import dev.fanfleet.accelerators.Vendor;
import dev.fanfleet.accelerators.internal.device.ChosenDevices;
import dev.fanfleet.accelerators.internal.device.DeviceNames;
import dev.fanfleet.accelerators.internal.device.SelectionRules;
import dev.fanfleet.core.internal.text.MessageText;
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
public final class GaudiRules implements SelectionRules {
    public static final String DEVICES = "HABANA_VISIBLE_DEVICES";
    public static final String MODULES = "HABANA_VISIBLE_MODULES";
    public static final String MODULE = "HLS_MODULE_ID";
    public static final List<String> VARIABLES = List.of(DEVICES, MODULES, MODULE);

    @Override
    public VisibleDevices visibleDevices(Inventory inventory) {
        List<Accelerator> cards = DeviceNames.devices(inventory, Vendor.GAUDI);
        Map<String, String> masks = new TreeMap<>(inventory.inheritedEnvironment());
        masks.keySet().retainAll(VARIABLES);
        if (masks.containsKey(MODULE)) {
            masks.remove(MODULES);
        }
        // Inside a container the runtime has already applied this variable, and its indices are the host's, not those
        // that hl-smi shows there.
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
                        .map(mask -> mask.getKey() + "=" + MessageText.quoted(mask.getValue()))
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
        selector.migProfile().ifPresent(value -> reject("migProfile", value));
        selector.minComputeCapability().ifPresent(value -> reject("minComputeCapability", value));
        selector.minLink().ifPresent(value -> reject("minLink", value));
    }

    private static void reject(String criterion, Object value) {
        throw Require.refusal(criterion, value, "must not be set for Gaudi");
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
                "must not exceed the " + MessageText.count(devices.size(), "card")
                        + ", as a Gaudi card runs one process");
    }

    @Override
    public Map<String, String> environment(ChosenDevices choice) {
        Map<String, String> variables = variables(choice);
        if (!variables.containsKey(MODULES)
                && choice.devices().size()
                        < DeviceNames.devices(choice.inventory(), Vendor.GAUDI).size()) {
            throw new SelectionException("The module ids of " + choice.devices()
                    + " are unknown or repeated, and only module ids can restrict a process on the host. "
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
        return SelectionRules.withVariables(dockerFlags("", indices), variables);
    }

    @Override
    public List<String> dockerFlags(String visible, String indices) {
        return List.of("--runtime=habana", "--env", DEVICES + "=" + indices);
    }

    private static Map<String, String> variables(ChosenDevices choice) {
        // Local rank n uses entry n of the list, so ranks with one card each all get the whole job's list.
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

    /** Empty if another card reports the same module id, because a process could then get either card. */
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
