package dev.fanfleet.accelerators.internal.profile;

import dev.fanfleet.accelerators.Accelerator;
import dev.fanfleet.accelerators.DeviceSelector;
import dev.fanfleet.accelerators.Inventory;
import dev.fanfleet.accelerators.Link;
import dev.fanfleet.accelerators.SelectionException;
import dev.fanfleet.accelerators.internal.device.Candidates;
import dev.fanfleet.accelerators.internal.device.ChosenDevices;
import dev.fanfleet.accelerators.internal.device.DeviceNames;
import dev.fanfleet.accelerators.internal.device.VisibleDevices;
import dev.fanfleet.accelerators.internal.nvidia.BestGroup;
import dev.fanfleet.accelerators.internal.nvidia.CudaMask;
import dev.fanfleet.accelerators.internal.nvidia.NvidiaSmi;
import dev.fanfleet.accelerators.internal.parse.DeviceHealth;
import dev.fanfleet.core.Size;
import dev.fanfleet.core.internal.text.Words;
import dev.fanfleet.core.internal.value.Require;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** The rules for NVIDIA GPUs and their MIG slices. */
final class NvidiaProfile implements VendorProfile {
    private static final int FIRST_DRIVER_WITH_SEVERAL_SLICES = 570;
    private static final Pattern DRIVER_RELEASE = Pattern.compile("^\\d{1,6}");

    /** Only {@code -L} shows MIG slices. It also lists the healthy GPUs when the query stops at a lost one. */
    private static final VendorCli CLI = new VendorCli(
            "nvidia-smi --query-gpu=%s --format=csv",
            "index,uuid,name,pci.bus_id,driver_version,memory.total,memory.free,memory.used,utilization.gpu,"
                    + "compute_mode,persistence_mode",
            "mig.mode.current,compute_cap,gpu_recovery_action",
            List.of("nvidia-smi -L"),
            "nvidia-smi topo -m");

    @Override
    public VendorCli cli() {
        return CLI;
    }

    /** Class 03 is display controllers. It leaves out NVSwitches. */
    @Override
    public String pciPrefix() {
        return "10de:03";
    }

    @Override
    public Inventory parse(String output) {
        return NvidiaSmi.parse(output);
    }

    @Override
    public String name(Accelerator device) {
        return DeviceNames.name(device, "GPU");
    }

    @Override
    public VisibleDevices visibleDevices(Inventory inventory) {
        return CudaMask.visibleDevices(inventory);
    }

    @Override
    public void validate(DeviceSelector selector) {
        Require.that(selector.modules().isEmpty(), "modules", selector.modules(), "must be empty for NVIDIA devices");
    }

    @Override
    public Size idleMemory() {
        return Size.mebibytes(128);
    }

    @Override
    public ChosenDevices pick(Candidates candidates, int count) {
        List<Accelerator> fitting = candidates.fitting();
        List<Accelerator> chosen = fitting.subList(0, count);
        List<String> warnings = new ArrayList<>();
        Optional<Link> minLink = candidates.selector().minLink();
        if ((candidates.selector().bestConnected() || minLink.isPresent()) && count < fitting.size()) {
            chosen = new BestGroup(candidates.inventory(), fitting).of(count);
            if (count > 1 && !BestGroup.linksKnown(candidates.inventory(), fitting)) {
                warnings.add("Some links between the GPUs are unknown, so the group may not be the best connected.");
            }
        }
        if (minLink.isPresent()) {
            requireLinks(candidates.inventory(), chosen, minLink.get());
        }
        if (count > 1 && chosen.stream().anyMatch(device -> device.parent().isPresent())) {
            warnings.add(
                    driverAtLeast(chosen.get(0), FIRST_DRIVER_WITH_SEVERAL_SLICES)
                            ? "One process can use only one MIG slice of each GPU instance, and NCCL cannot join slices."
                            : "Before driver 570 one process can use only one MIG slice: split the selection over ranks.");
        }
        return ChosenDevices.of(candidates.inventory(), chosen, warnings);
    }

    private void requireLinks(Inventory inventory, List<Accelerator> group, Link least) {
        for (int i = 0; i < group.size(); i++) {
            for (Accelerator other : group.subList(i + 1, group.size())) {
                Optional<Link> link = inventory.link(group.get(i), other);
                if (link.isEmpty() || link.get().compareTo(least) < 0) {
                    throw new SelectionException("in the best group that fits, the link between " + name(group.get(i))
                            + " and " + name(other) + " is "
                            + link.map(Link::toString).orElse("unknown"));
                }
            }
        }
    }

    @Override
    public void requireShareable(List<Accelerator> devices, int ranks) {
        for (Accelerator gpu : devices) {
            Require.that(
                    gpu.computeMode()
                            .filter(mode -> mode.startsWith("Exclusive"))
                            .isEmpty(),
                    "ranks",
                    ranks,
                    "must not exceed the " + Words.count(devices.size(), "device") + " without MPS, as " + gpu
                            + " is in exclusive mode");
        }
    }

    @Override
    public Map<String, String> environment(ChosenDevices choice) {
        Map<String, String> variables = new LinkedHashMap<>();
        if (usesUuids(choice)) {
            variables.put(CudaMask.VISIBLE, uuids(choice));
            return variables;
        }
        if (DeviceHealth.hasLostGpu(choice.inventory())
                || choice.inventory().cards().stream().anyMatch(Accelerator::migEnabled)) {
            throw new SelectionException(
                    "CUDA's indices cannot be determined on a host with a lost GPU or with MIG. Name the devices by UUID.");
        }
        variables.put(CudaMask.VISIBLE, indices(choice));
        variables.putAll(fixedEnvironment());
        return variables;
    }

    /** Sets no {@code CUDA_VISIBLE_DEVICES}: the container sees only its own GPUs, and renumbers them. */
    @Override
    public List<String> dockerArguments(ChosenDevices choice) {
        return dockerFlags(usesUuids(choice) ? uuids(choice) : indices(choice), "");
    }

    @Override
    public List<String> deviceVariables() {
        return List.of(CudaMask.VISIBLE, CudaMask.ORDER);
    }

    @Override
    public String visibleDevicesVariable() {
        return CudaMask.VISIBLE;
    }

    @Override
    public Optional<String> ownDeviceVariable() {
        return Optional.empty();
    }

    /** Makes CUDA number the GPUs as nvidia-smi does. */
    @Override
    public Map<String, String> fixedEnvironment() {
        return Map.of(CudaMask.ORDER, CudaMask.PCI_ORDER);
    }

    @Override
    public String variablePrefix() {
        return "CUDA_";
    }

    /** Docker parses the value as CSV, so the double quotes around the list must reach it. */
    @Override
    public List<String> dockerFlags(String visible, String indices) {
        return List.of("--gpus", "\"device=" + visible + "\"");
    }

    @Override
    public List<String> apptainerFlags() {
        return List.of("--nv");
    }

    @Override
    public String slurmResource() {
        return "gpu";
    }

    @Override
    public boolean supportsMps() {
        return true;
    }

    /** False if the driver's version is unknown. */
    static boolean driverAtLeast(Accelerator gpu, int release) {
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
