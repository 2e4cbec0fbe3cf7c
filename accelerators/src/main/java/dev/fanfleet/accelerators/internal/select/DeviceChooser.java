package dev.fanfleet.accelerators.internal.select;

import dev.fanfleet.accelerators.Accelerator;
import dev.fanfleet.accelerators.DeviceSelector;
import dev.fanfleet.accelerators.Inventory;
import dev.fanfleet.accelerators.SelectionException;
import dev.fanfleet.accelerators.internal.device.ChosenDevices;
import dev.fanfleet.accelerators.internal.device.DeviceNames;
import dev.fanfleet.accelerators.internal.device.DeviceNouns;
import dev.fanfleet.accelerators.internal.device.SelectionRules;
import dev.fanfleet.accelerators.internal.device.SelectionRules.Candidates;
import dev.fanfleet.accelerators.internal.device.SelectionRules.VisibleDevices;
import dev.fanfleet.accelerators.internal.parse.DeviceHealth;
import dev.fanfleet.accelerators.internal.profile.VendorProfile;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Applies a selector to an inventory. If too few devices fit, the error gives the reason for each device. */
public final class DeviceChooser {
    private final DeviceSelector selector;
    private final Inventory inventory;
    private final SelectionRules rules;
    private final DeviceNouns nouns;
    private final VisibleDevices visible;
    private final Function<Accelerator, List<String>> transientMisses;

    private DeviceChooser(
            DeviceSelector selector, Inventory inventory, Function<Accelerator, List<String>> transientMisses) {
        this.selector = selector;
        this.inventory = inventory;
        this.rules = VendorProfile.of(selector.vendor()).rules();
        this.nouns = VendorProfile.of(selector.vendor()).nouns();
        this.visible = rules.visibleDevices(inventory);
        this.transientMisses = transientMisses;
    }

    /**
     * Chooses among the devices that are not leased. {@code holders} maps the id of each leased device to its holder.
     */
    public static ChosenDevices choose(DeviceSelector selector, Inventory inventory, Map<String, String> holders) {
        Function<Accelerator, List<String>> leasedOrBusy = device -> holders.containsKey(device.id())
                ? List.of("leased by " + holders.get(device.id()))
                : SelectorCriteria.transientMisses(selector, device);
        return new DeviceChooser(selector, inventory, leasedOrBusy).choose();
    }

    /** Whether the selector would be met if every device were free and idle. */
    public static boolean couldFitLater(DeviceSelector selector, Inventory inventory) {
        try {
            new DeviceChooser(selector, inventory, device -> List.of()).choose();
            return true;
        } catch (SelectionException e) {
            return false;
        }
    }

    private ChosenDevices choose() {
        List<String> names = SelectorCriteria.names(selector);
        List<Accelerator> fitting = visible.devices().stream()
                .filter(device -> misses(device).isEmpty())
                .sorted(Comparator.comparing(device -> SelectorCriteria.names(device).stream()
                        .mapToInt(names::indexOf)
                        .max()
                        .orElse(-1)))
                .toList();
        int count = SelectorCriteria.wanted(selector) == 0 ? fitting.size() : SelectorCriteria.wanted(selector);
        if (fitting.isEmpty() || fitting.size() < count) {
            String few = "only " + fitting.size() + (fitting.size() == 1 ? " fits" : " fit");
            throw refusal(fitting.isEmpty() ? "none fits" : few);
        }
        try {
            return rules.pick(new Candidates(selector, inventory, visible.devices(), fitting), count);
        } catch (SelectionException e) {
            throw refusal(String.valueOf(e.getMessage()));
        }
    }

    private List<String> misses(Accelerator device) {
        if (!visible.devices().contains(device)) {
            return List.of(visible.whyNot());
        }
        List<String> misses = new ArrayList<>(SelectorCriteria.permanentMisses(selector, device));
        Accelerator card = DeviceNames.card(device);
        if (DeviceHealth.isFaulty(inventory, card)) {
            misses.add("has a fault");
        }
        if (card.computeMode().filter("Prohibited"::equalsIgnoreCase).isPresent()) {
            misses.add("compute mode is Prohibited");
        }
        boolean slicesWanted =
                selector.migProfile().isPresent() || !selector.uuids().isEmpty();
        if (device.parent().isPresent()
                && !slicesWanted
                && visible.devices().stream().anyMatch(other -> other.parent().isEmpty())) {
            misses.add("a " + nouns.slice() + ", and no migProfile was asked for");
        }
        misses.addAll(transientMisses.apply(device));
        return misses;
    }

    private SelectionException refusal(String reason) {
        List<Accelerator> devices = DeviceNames.devices(inventory, selector.vendor());
        List<Accelerator> cards = DeviceNames.cards(inventory, selector.vendor());
        List<String> lines = new ArrayList<>();
        cards.stream()
                .filter(Accelerator::migEnabled)
                .forEach(card -> lines.add(card + ": in " + nouns.split() + " mode, so only its slices run work"));
        devices.forEach(device ->
                lines.add(device + ": " + (misses(device).isEmpty() ? "fits" : String.join("; ", misses(device)))));
        SelectorCriteria.names(selector).stream()
                .filter(name -> Stream.concat(cards.stream(), devices.stream())
                        .noneMatch(device -> SelectorCriteria.names(device).contains(name)))
                .forEach(name -> lines.add(name + ": no such device"));
        inventory.faults().stream()
                .filter(fault -> fault.vendor().equals(selector.vendor()))
                .forEach(fault -> lines.add(fault.toString()));
        return new SelectionException("Cannot select " + selector + ": "
                + (cards.isEmpty() ? "no " + selector.vendor() + " device was found" : reason) + "."
                + lines.stream().map(line -> "\n  " + line).collect(Collectors.joining()));
    }
}
