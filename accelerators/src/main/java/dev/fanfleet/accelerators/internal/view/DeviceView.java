package dev.fanfleet.accelerators.internal.view;

import dev.fanfleet.accelerators.Accelerator;
import dev.fanfleet.accelerators.Inventory;
import dev.fanfleet.accelerators.Vendor;
import dev.fanfleet.accelerators.internal.device.ChosenDevices;
import dev.fanfleet.accelerators.internal.device.DeviceNames;
import dev.fanfleet.accelerators.internal.device.VisibleDevices;
import dev.fanfleet.accelerators.internal.profile.VendorProfile;
import dev.fanfleet.core.Size;
import dev.fanfleet.core.internal.text.Html;
import dev.fanfleet.core.internal.text.Table;
import dev.fanfleet.core.internal.text.Words;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What an inventory and a selection both show: a title, a table and notes. */
public record DeviceView(
        String title, Inventory inventory, List<Accelerator> rows, List<Accelerator> marked, List<String> notes) {
    private static final String UNKNOWN = "?";

    public static DeviceView of(Inventory inventory) {
        List<Accelerator> rows = inventory.cards().stream()
                .flatMap(card -> Stream.concat(Stream.of(card), TopologyPicture.slices(inventory, card).stream()))
                .toList();
        List<String> notes = new ArrayList<>();
        inventory.inheritedEnvironment().forEach((name, value) -> notes.add("Inherited: " + name + "=" + value));
        inventory.faults().forEach(fault -> notes.add("Fault: " + fault));
        String devices = inventory.devices().isEmpty()
                ? "No devices"
                : Words.count(inventory.devices().size(), "device");
        String cards = rows.size() == inventory.devices().size()
                ? ""
                : " on " + Words.count(inventory.cards().size(), "card");
        String faults = inventory.faults().isEmpty()
                ? ""
                : ", " + Words.count(inventory.faults().size(), "fault");
        return new DeviceView(devices + cards + faults, inventory, rows, List.of(), notes);
    }

    public static DeviceView of(ChosenDevices choice) {
        Vendor vendor = choice.devices().get(0).vendor();
        String title = choice.devices().size() + " of "
                + Words.count(
                        VisibleDevices.all(choice.inventory(), vendor).devices().size(), vendor + " device")
                + " selected";
        return new DeviceView(
                title,
                choice.inventory(),
                choice.devices(),
                choice.devices(),
                choice.warnings().stream().map(warning -> "Warning: " + warning).toList());
    }

    public String toText() {
        return Stream.of(Stream.of(title), table().map(Table::toString).stream(), notes.stream())
                .flatMap(Function.identity())
                .collect(Collectors.joining("\n"));
    }

    public String toHtml() {
        return Html.card(
                title,
                new TopologyPicture(inventory, marked).toHtml()
                        + table().map(Table::toHtml).orElse("")
                        + notes.stream()
                                .map(note -> Html.element("p", "", note))
                                .collect(Collectors.joining()));
    }

    private Optional<Table> table() {
        Table table = new Table("Device", "Index", "Model", "Memory", "Free", "NUMA", "UUID").alignRight(1, 3, 4, 5);
        for (Accelerator device : rows) {
            table.row(
                    VendorProfile.of(device.vendor()).name(device),
                    DeviceNames.text(device.index()).orElse(UNKNOWN),
                    device.migProfile().or(device::model).orElse(UNKNOWN) + (device.migEnabled() ? " (MIG)" : ""),
                    device.totalMemory().map(Size::toString).orElse(UNKNOWN),
                    device.freeMemory().map(Size::toString).orElse(UNKNOWN),
                    DeviceNames.text(device.numaNode()).orElse(UNKNOWN),
                    device.uuid().orElse(UNKNOWN));
        }
        return rows.isEmpty() ? Optional.empty() : Optional.of(table);
    }
}
