package dev.fanfleet.accelerators.internal.nvidia;

import dev.fanfleet.accelerators.Accelerator;
import dev.fanfleet.accelerators.Inventory;
import dev.fanfleet.accelerators.Vendor;
import dev.fanfleet.accelerators.internal.device.DeviceNames;
import dev.fanfleet.accelerators.internal.device.SelectionRules.VisibleDevices;
import dev.fanfleet.accelerators.internal.parse.CellParser;
import dev.fanfleet.accelerators.internal.parse.DeviceHealth;
import dev.fanfleet.core.internal.text.MessageText;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Parses {@code CUDA_VISIBLE_DEVICES} as CUDA does: it stops at the first invalid entry, and a duplicate hides all
 * GPUs.
 */
public final class CudaMask {
    public static final String VISIBLE = "CUDA_VISIBLE_DEVICES";
    public static final String ORDER = "CUDA_DEVICE_ORDER";
    public static final String PCI_ORDER = "PCI_BUS_ID";

    private static final Pattern INDEX = Pattern.compile("\\+?(\\d{1,9})(\\D.*)?");

    private CudaMask() {}

    static VisibleDevices visibleDevices(Inventory inventory) {
        List<Accelerator> all = DeviceNames.devices(inventory, Vendor.NVIDIA);
        String mask = inventory.inheritedEnvironment().get(VISIBLE);
        if (mask == null) {
            return new VisibleDevices(all, "");
        }
        String inherited = "the inherited " + VISIBLE + "=" + MessageText.quoted(mask);
        List<Accelerator> cards = DeviceNames.cards(inventory, Vendor.NVIDIA);
        List<String> entries =
                Arrays.stream(mask.split(",", -1)).map(String::strip).toList();
        boolean byIndex = INDEX.matcher(entries.get(0)).matches();
        List<Accelerator> known =
                Stream.concat(cards.stream(), all.stream()).distinct().toList();
        List<Accelerator> named = new ArrayList<>();
        for (String entry : entries) {
            List<Accelerator> found = byIndex ? withIndex(cards, entry) : withUuid(known, entry);
            if (found.size() != 1) {
                break;
            }
            if (named.contains(found.get(0))) {
                return new VisibleDevices(List.of(), "hidden, as " + inherited + " repeats a device");
            }
            named.add(found.get(0));
        }
        boolean ambiguous = byIndex && (named.size() < cards.size() || DeviceHealth.hasLostGpu(inventory));
        Optional<String> mismatch = ambiguous ? mismatch(inventory) : Optional.empty();
        if (mismatch.isPresent()) {
            return new VisibleDevices(List.of(), "cannot be matched to " + inherited + ": " + mismatch.get());
        }
        List<Accelerator> granted = named.stream()
                .flatMap(entry -> all.stream().filter(device -> DeviceNames.overlap(entry, device)))
                .distinct()
                .toList();
        return new VisibleDevices(granted, "outside " + inherited);
    }

    /** Why CUDA's indices may differ from those of nvidia-smi, if there is a reason. */
    private static Optional<String> mismatch(Inventory inventory) {
        if (DeviceHealth.hasLostGpu(inventory)) {
            return Optional.of("a lost GPU may have shifted CUDA's numbers; name the GPUs by UUID");
        }
        long models = DeviceNames.cards(inventory, Vendor.NVIDIA).stream()
                .map(Accelerator::model)
                .distinct()
                .count();
        if (models > 1 && !PCI_ORDER.equals(inventory.inheritedEnvironment().get(ORDER))) {
            String remedy = "set " + ORDER + "=" + PCI_ORDER + " or name the GPUs by UUID";
            return Optional.of("CUDA numbers different models fastest first; " + remedy);
        }
        return Optional.empty();
    }

    private static List<Accelerator> withIndex(List<Accelerator> cards, String entry) {
        return CellParser.match(INDEX, entry).map(index -> OptionalInt.of(Integer.parseInt(index.group(1)))).stream()
                .flatMap(index -> cards.stream().filter(card -> card.index().equals(index)))
                .toList();
    }

    private static List<Accelerator> withUuid(List<Accelerator> devices, String entry) {
        if (!entry.startsWith("GPU-") && !entry.startsWith("MIG-")) {
            return List.of();
        }
        List<Accelerator> exact = devices.stream()
                .filter(device -> entry.equalsIgnoreCase(device.id()))
                .toList();
        return exact.isEmpty()
                ? devices.stream()
                        .filter(device -> device.id().regionMatches(true, 0, entry, 0, entry.length()))
                        .toList()
                : exact;
    }
}
