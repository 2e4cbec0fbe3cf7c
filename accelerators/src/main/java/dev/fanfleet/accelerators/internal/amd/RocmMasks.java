package dev.fanfleet.accelerators.internal.amd;

import dev.fanfleet.accelerators.Accelerator;
import dev.fanfleet.accelerators.Inventory;
import dev.fanfleet.accelerators.Vendor;
import dev.fanfleet.accelerators.internal.device.ChosenDevices;
import dev.fanfleet.accelerators.internal.device.DeviceNames;
import dev.fanfleet.accelerators.internal.device.SelectionRules.VisibleDevices;
import dev.fanfleet.core.internal.text.MessageText;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.ToIntFunction;
import java.util.stream.Collectors;

/**
 * The variables that restrict a ROCm process. The runtime applies {@link #ROCR} first. HIP then applies the first of
 * {@link #SECOND} that is set to what is left.
 */
public final class RocmMasks {
    public static final String ROCR = "ROCR_VISIBLE_DEVICES";

    /** The variables that are applied after {@link #ROCR}. The last is OpenCL's. */
    public static final List<String> SECOND =
            List.of("HIP_VISIBLE_DEVICES", "CUDA_VISIBLE_DEVICES", "GPU_DEVICE_ORDINAL");

    private RocmMasks() {}

    static VisibleDevices visibleDevices(Inventory inventory) {
        Map<String, String> inherited = inventory.inheritedEnvironment();
        List<Accelerator> devices = inOrder(inventory);
        List<String> applied = new ArrayList<>();
        String first = inherited.get(ROCR);
        if (first != null) {
            List<Accelerator> all = devices;
            devices = apply(first, all, device -> ordinal(all, device));
            applied.add(ROCR + "=" + MessageText.quoted(first));
        }
        String name = SECOND.stream().filter(inherited::containsKey).findFirst().orElse(SECOND.get(0));
        String second = inherited.get(name);
        // Slurm may put one grant in both variables. Applied twice, 2,3 would leave nothing.
        if (second != null && !second.equals(first)) {
            List<Accelerator> left = devices;
            devices = apply(second, left, first == null ? device -> ordinal(left, device) : left::indexOf);
            applied.add(name + "=" + MessageText.quoted(second));
        }
        return new VisibleDevices(devices, "outside the inherited " + String.join(" and ", applied));
    }

    /** A list ends at the first entry that names no device, or several. An id may be cut short. */
    private static List<Accelerator> apply(String mask, List<Accelerator> devices, ToIntFunction<Accelerator> number) {
        return Arrays.stream(mask.split(",", -1))
                .map(String::strip)
                .map(entry -> devices.stream()
                        .filter(device -> entry.equals("" + number.applyAsInt(device)) || hasId(device, entry))
                        .toList())
                .takeWhile(named -> named.size() == 1)
                .map(named -> named.get(0))
                .distinct()
                .toList();
    }

    private static boolean hasId(Accelerator device, String start) {
        return start.length() > "GPU-".length()
                && id(device).orElse("").regionMatches(true, 0, start, 0, start.length());
    }

    /** The id that the runtime gives a device. A partition without its own has the card's. */
    private static Optional<String> id(Accelerator device) {
        return device.uuid().or(DeviceNames.card(device)::uuid);
    }

    /** The value of {@link #ROCR}: ids if each names one device alone, and otherwise the runtime's numbers. */
    static String list(ChosenDevices choice) {
        List<Accelerator> all = inOrder(choice.inventory());
        List<Optional<String>> ids = all.stream().map(RocmMasks::id).toList();
        boolean byId = !choice.byIndex()
                && choice.devices().stream()
                        .map(RocmMasks::id)
                        .allMatch(id -> id.isPresent() && Collections.frequency(ids, id) == 1);
        return choice.devices().stream()
                .map(device -> byId ? id(device).orElseThrow() : "" + ordinal(all, device))
                .collect(Collectors.joining(","));
    }

    private static List<Accelerator> inOrder(Inventory inventory) {
        return DeviceNames.devices(inventory, Vendor.AMD).stream()
                .sorted(DeviceNames.BY_INDEX)
                .toList();
    }

    /** The runtime numbers whole GPUs and partitions in one row. */
    private static int ordinal(List<Accelerator> all, Accelerator device) {
        boolean whole = all.stream().allMatch(other -> other.parent().isEmpty());
        return whole && device.index().isPresent() ? device.index().getAsInt() : all.indexOf(device);
    }
}
