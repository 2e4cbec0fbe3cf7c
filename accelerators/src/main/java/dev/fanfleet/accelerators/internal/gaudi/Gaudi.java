package dev.fanfleet.accelerators.internal.gaudi;

import dev.fanfleet.accelerators.Accelerator;
import dev.fanfleet.accelerators.DeviceSelector;
import dev.fanfleet.accelerators.Inventory;
import dev.fanfleet.accelerators.SelectionException;
import dev.fanfleet.accelerators.Vendor;
import dev.fanfleet.accelerators.internal.device.Labels;
import dev.fanfleet.accelerators.internal.platform.Candidates;
import dev.fanfleet.accelerators.internal.platform.Choice;
import dev.fanfleet.accelerators.internal.platform.ContainerArguments;
import dev.fanfleet.accelerators.internal.platform.Grant;
import dev.fanfleet.accelerators.internal.platform.Platform;
import dev.fanfleet.core.Shell;
import dev.fanfleet.core.Size;
import dev.fanfleet.core.internal.text.Words;
import dev.fanfleet.core.internal.value.Require;
import java.time.Duration;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;

/** Intel's Gaudi cards. A process is given modules; a container runtime is given indices. */
public final class Gaudi implements Platform {
    private static final String DEVICES = "HABANA_VISIBLE_DEVICES";
    private static final String MODULES = "HABANA_VISIBLE_MODULES";
    private static final String MODULE = "HLS_MODULE_ID";

    @Override
    public String noun() {
        return "card";
    }

    @Override
    public Inventory discover(Shell shell, Duration timeLimit) {
        return HlSmi.discover(shell, timeLimit);
    }

    @Override
    public Inventory parse(String output) {
        return HlSmi.parse(output);
    }

    @Override
    public List<String> maskVariables() {
        return List.of(DEVICES, MODULES, MODULE);
    }

    @Override
    public Grant grant(Inventory inventory) {
        List<Accelerator> cards = Grant.all(inventory, Vendor.GAUDI).devices();
        Map<String, String> masks = new TreeMap<>(inventory.inheritedEnvironment());
        masks.keySet().retainAll(maskVariables());
        if (masks.containsKey(MODULE)) {
            masks.remove(MODULES);
        }
        // In a container the runtime has applied the indices already, and they are the host's, not those shown here.
        masks.computeIfPresent(
                DEVICES,
                (name, mask) -> mask.strip().equals("all") || entries(mask).size() >= cards.size() ? null : mask);
        List<Accelerator> granted = cards.stream()
                .filter(card -> masks.entrySet().stream()
                        .allMatch(mask -> Labels.text(mask.getKey().equals(DEVICES) ? card.index() : card.moduleId())
                                .filter(entries(mask.getValue())::contains)
                                .isPresent()))
                .toList();
        return new Grant(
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
    public Choice pick(Candidates candidates, int count) {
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
    public Map<String, String> environment(Choice choice) {
        Map<String, String> variables = variables(choice);
        if (!variables.containsKey(MODULES)
                && choice.devices().size()
                        < Grant.all(choice.inventory(), Vendor.GAUDI).devices().size()) {
            throw new SelectionException("The module ids of " + choice.devices()
                    + " are unknown or repeated, and only they confine a process on the host. "
                    + "Query module_id, or use a Docker container.");
        }
        return variables;
    }

    @Override
    public List<String> dockerArguments(Choice choice) {
        Map<String, String> variables = variables(choice);
        if (!variables.containsKey(DEVICES)) {
            throw new SelectionException(
                    "The indices of " + choice.devices() + " are unknown, and Docker needs them. Query index.");
        }
        return ContainerArguments.of(List.of("--runtime=habana"), variables);
    }

    /** Apptainer shows all of {@code /dev}, so the variables do the selecting. */
    @Override
    public List<String> apptainerArguments(Choice choice) {
        return ContainerArguments.of(List.of(), environment(choice));
    }

    private static Map<String, String> variables(Choice choice) {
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
        long holders = Labels.cards(inventory, Vendor.GAUDI).stream()
                .filter(other -> other.moduleId().equals(card.moduleId()))
                .count();
        return holders == 1 ? card.moduleId() : OptionalInt.empty();
    }

    private static Optional<String> list(List<Accelerator> cards, Function<Accelerator, OptionalInt> number) {
        List<String> numbers = cards.stream()
                .flatMap(card -> Labels.text(number.apply(card)).stream())
                .toList();
        return numbers.size() == cards.size() ? Optional.of(String.join(",", numbers)) : Optional.empty();
    }
}
