package dev.fanfleet.accelerators.internal.view;

import dev.fanfleet.accelerators.Accelerator;
import dev.fanfleet.accelerators.Inventory;
import dev.fanfleet.accelerators.Vendor;
import dev.fanfleet.accelerators.internal.device.ChosenDevices;
import dev.fanfleet.accelerators.internal.device.DeviceNames;
import dev.fanfleet.accelerators.internal.profile.VendorProfile;
import dev.fanfleet.core.Size;
import dev.fanfleet.core.internal.text.Html;
import dev.fanfleet.core.internal.text.MessageText;
import dev.fanfleet.core.internal.text.Table;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** The text and HTML of an inventory or a selection: a title, a table and notes. */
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
        int devices = inventory.devices().size();
        int faults = inventory.faults().size();
        String title = (devices == 0 ? "No devices" : MessageText.count(devices, "device"))
                + (rows.size() == devices
                        ? ""
                        : " on " + MessageText.count(inventory.cards().size(), "card"))
                + (faults == 0 ? "" : ", " + MessageText.count(faults, "fault"));
        return new DeviceView(title, inventory, rows, List.of(), notes);
    }

    public static DeviceView of(ChosenDevices choice) {
        Vendor vendor = choice.devices().get(0).vendor();
        int total = DeviceNames.devices(choice.inventory(), vendor).size();
        String title = choice.devices().size() + " of " + MessageText.count(total, vendor + " device") + " selected";
        List<String> notes =
                choice.warnings().stream().map(warning -> "Warning: " + warning).toList();
        return new DeviceView(title, choice.inventory(), choice.devices(), choice.devices(), notes);
    }

    public String toText() {
        List<String> lines = new ArrayList<>(List.of(title));
        table().ifPresent(table -> lines.add(table.toString()));
        lines.addAll(notes);
        return String.join("\n", lines);
    }

    public String toHtml() {
        StringBuilder body = new StringBuilder(new TopologyPicture(inventory, marked).toHtml());
        table().ifPresent(table -> body.append(table.toHtml()));
        notes.forEach(note -> body.append(Html.element("p", "", note)));
        return Html.card(title, body.toString());
    }

    private Optional<Table> table() {
        Table table = new Table("Device", "Index", "Model", "Memory", "Free", "NUMA", "UUID").alignRight(1, 3, 4, 5);
        for (Accelerator device : rows) {
            table.row(
                    VendorProfile.of(device.vendor()).nouns().name(device),
                    DeviceNames.text(device.index()).orElse(UNKNOWN),
                    device.migProfile().or(device::model).orElse(UNKNOWN)
                            + (device.migEnabled()
                                    ? " ("
                                            + VendorProfile.of(device.vendor())
                                                    .nouns()
                                                    .split() + ")"
                                    : ""),
                    device.totalMemory().map(Size::toString).orElse(UNKNOWN),
                    device.freeMemory().map(Size::toString).orElse(UNKNOWN),
                    DeviceNames.text(device.numaNode()).orElse(UNKNOWN),
                    device.uuid().orElse(UNKNOWN));
        }
        return rows.isEmpty() ? Optional.empty() : Optional.of(table);
    }
}
