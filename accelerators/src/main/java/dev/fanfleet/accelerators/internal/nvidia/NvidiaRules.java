package dev.fanfleet.accelerators.internal.nvidia;

import dev.fanfleet.accelerators.Accelerator;
import dev.fanfleet.accelerators.DeviceSelector;
import dev.fanfleet.accelerators.Inventory;
import dev.fanfleet.accelerators.SelectionException;
import dev.fanfleet.accelerators.internal.device.BestGroup;
import dev.fanfleet.accelerators.internal.device.ChosenDevices;
import dev.fanfleet.accelerators.internal.device.DeviceNouns;
import dev.fanfleet.accelerators.internal.device.SelectionRules;
import dev.fanfleet.accelerators.internal.device.SelectionRules.Candidates;
import dev.fanfleet.accelerators.internal.device.SelectionRules.VisibleDevices;
import dev.fanfleet.accelerators.internal.parse.DeviceHealth;
import dev.fanfleet.core.internal.text.MessageText;
import dev.fanfleet.core.internal.value.Require;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** The rules for NVIDIA GPUs and their MIG slices. */
public final class NvidiaRules implements SelectionRules {
    public static final DeviceNouns NOUNS = new DeviceNouns("GPU", "MIG", "MIG slice");

    private static final int FIRST_DRIVER_WITH_SEVERAL_SLICES = 570;
    private static final Pattern DRIVER_RELEASE = Pattern.compile("^\\d{1,6}");

    @Override
    public VisibleDevices visibleDevices(Inventory inventory) {
        return CudaMask.visibleDevices(inventory);
    }

    @Override
    public void validate(DeviceSelector selector) {
        Require.that(selector.modules().isEmpty(), "modules", selector.modules(), "must be empty for NVIDIA devices");
        selector.minLink()
                .ifPresent(link -> Require.that(
                        link.xgmiHops() == 0, "minLink", link, "must be NVLink or PCIe for NVIDIA devices"));
        selector.migProfile()
                .ifPresent(profile -> Require.that(
                        profile.matches("(\\d+c\\.)?\\d+g\\.\\d+gb([+-][a-z.]+)*+"),
                        "migProfile",
                        profile,
                        "must be of the form 1g.10gb"));
    }

    @Override
    public ChosenDevices pick(Candidates candidates, int count) {
        ChosenDevices group = BestGroup.pick(candidates, count);
        List<Accelerator> chosen = group.devices();
        BestGroup.requireLinks(candidates, chosen, NOUNS);
        List<String> warnings = new ArrayList<>(group.warnings());
        if (count > 1 && chosen.stream().anyMatch(device -> device.parent().isPresent())) {
            warnings.add(
                    driverAtLeast(chosen.get(0), FIRST_DRIVER_WITH_SEVERAL_SLICES)
                            ? "One process can use only one MIG slice of each GPU instance, and NCCL cannot join slices."
                            : "Before driver 570 one process can use only one MIG slice: split the selection over ranks.");
        }
        return ChosenDevices.of(candidates.inventory(), chosen, warnings);
    }

    @Override
    public void requireShareable(List<Accelerator> devices, int ranks) {
        for (Accelerator gpu : devices) {
            if (gpu.computeMode().orElse("").startsWith("Exclusive")) {
                String limit = "must not exceed the " + MessageText.count(devices.size(), "device");
                throw Require.refusal("ranks", ranks, limit + " without MPS, as " + gpu + " is in exclusive mode");
            }
        }
    }

    @Override
    public Map<String, String> environment(ChosenDevices choice) {
        if (usesUuids(choice)) {
            return Map.of(CudaMask.VISIBLE, uuids(choice));
        }
        if (DeviceHealth.hasLostGpu(choice.inventory())
                || choice.inventory().cards().stream().anyMatch(Accelerator::migEnabled)) {
            throw new SelectionException(
                    "CUDA's indices cannot be determined on a host with a lost GPU or with MIG. Name the devices by UUID.");
        }
        Map<String, String> variables = new LinkedHashMap<>();
        variables.put(CudaMask.VISIBLE, indices(choice));
        variables.put(CudaMask.ORDER, CudaMask.PCI_ORDER);
        return variables;
    }

    /** Sets no {@code CUDA_VISIBLE_DEVICES}: the container sees only its own GPUs, and renumbers them. */
    @Override
    public List<String> dockerArguments(ChosenDevices choice) {
        return dockerFlags(usesUuids(choice) ? uuids(choice) : indices(choice), "");
    }

    /** Docker parses the value as CSV, so the double quotes around the list must reach it. */
    @Override
    public List<String> dockerFlags(String visible, String indices) {
        return List.of("--gpus", "\"device=" + visible + "\"");
    }

    /** False if the driver's version is unknown. */
    public static boolean driverAtLeast(Accelerator gpu, int release) {
        return gpu.driverVersion().stream()
                .flatMap(version -> DRIVER_RELEASE.matcher(version).results())
                .anyMatch(found -> Integer.parseInt(found.group()) >= release);
    }

    private static boolean usesUuids(ChosenDevices choice) {
        return !choice.byIndex()
                && choice.devices().stream().allMatch(device -> device.uuid().isPresent());
    }

    private static String uuids(ChosenDevices choice) {
        return choice.devices().stream().map(Accelerator::id).collect(Collectors.joining(","));
    }

    private static String indices(ChosenDevices choice) {
        return choice.devices().stream()
                .map(device ->
                        device.parent().map(parent -> index(parent) + ":").orElse("") + index(device))
                .collect(Collectors.joining(","));
    }

    private static int index(Accelerator device) {
        return device.index()
                .orElseThrow(
                        () -> new SelectionException("The index of " + device + " is unknown. Query index and uuid."));
    }
}
