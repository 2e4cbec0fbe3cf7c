package dev.fanfleet.accelerators.internal.nvidia;

import dev.fanfleet.accelerators.Accelerator;
import dev.fanfleet.accelerators.DeviceSelector;
import dev.fanfleet.accelerators.Inventory;
import dev.fanfleet.accelerators.Link;
import dev.fanfleet.accelerators.SelectionException;
import dev.fanfleet.accelerators.internal.device.Drivers;
import dev.fanfleet.accelerators.internal.device.Health;
import dev.fanfleet.accelerators.internal.device.Labels;
import dev.fanfleet.accelerators.internal.platform.Candidates;
import dev.fanfleet.accelerators.internal.platform.Choice;
import dev.fanfleet.accelerators.internal.platform.ContainerArguments;
import dev.fanfleet.accelerators.internal.platform.Grant;
import dev.fanfleet.accelerators.internal.platform.Platform;
import dev.fanfleet.accelerators.internal.platform.Unfit;
import dev.fanfleet.core.Shell;
import dev.fanfleet.core.Size;
import dev.fanfleet.core.internal.text.Words;
import dev.fanfleet.core.internal.value.Require;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/** NVIDIA's GPUs and MIG slices. */
public final class Nvidia implements Platform {
    private static final int FIRST_DRIVER_WITH_SEVERAL_SLICES = 570;

    /** Docker reads the value as CSV, so a list needs double quotes that reach it. */
    public static List<String> gpusOption(String devices) {
        return List.of("--gpus", "\"device=" + devices + "\"");
    }

    @Override
    public String noun() {
        return "GPU";
    }

    @Override
    public Inventory discover(Shell shell, Duration timeLimit) {
        return NvidiaSmi.discover(shell, timeLimit);
    }

    @Override
    public Inventory parse(String output) {
        return NvidiaSmi.parse(output);
    }

    @Override
    public List<String> maskVariables() {
        return List.of(CudaMask.VISIBLE, CudaMask.ORDER);
    }

    @Override
    public Grant grant(Inventory inventory) {
        return CudaMask.grant(inventory);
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
    public Choice pick(Candidates candidates, int count) {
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
                    Drivers.atLeast(chosen.get(0), FIRST_DRIVER_WITH_SEVERAL_SLICES)
                            ? "One process can use only one MIG slice of each GPU instance, and NCCL cannot join slices."
                            : "Before driver 570 one process can use only one MIG slice: split the selection over ranks.");
        }
        return Choice.of(candidates.inventory(), chosen, warnings);
    }

    private static void requireLinks(Inventory inventory, List<Accelerator> group, Link least) {
        for (int i = 0; i < group.size(); i++) {
            for (Accelerator other : group.subList(i + 1, group.size())) {
                Optional<Link> link = inventory.link(group.get(i), other);
                if (link.isEmpty() || link.get().compareTo(least) < 0) {
                    throw new Unfit("in the best group that fits, the link between " + Labels.name(group.get(i))
                            + " and " + Labels.name(other) + " is "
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
    public Map<String, String> environment(Choice choice) {
        Map<String, String> variables = new LinkedHashMap<>();
        if (usesUuids(choice)) {
            variables.put(CudaMask.VISIBLE, uuids(choice));
            return variables;
        }
        if (Health.hasLostGpu(choice.inventory())
                || choice.inventory().cards().stream().anyMatch(Accelerator::migEnabled)) {
            throw new SelectionException(
                    "CUDA's indices cannot be told on a host with a lost GPU or with MIG. Name the devices by UUID.");
        }
        variables.put(CudaMask.VISIBLE, indices(choice));
        variables.put(CudaMask.ORDER, CudaMask.PCI_ORDER);
        return variables;
    }

    /** No CUDA mask goes with these: the container holds only its GPUs, and numbers them anew. */
    @Override
    public List<String> dockerArguments(Choice choice) {
        return gpusOption(usesUuids(choice) ? uuids(choice) : indices(choice));
    }

    /** {@code --nv} shows every GPU, so the mask does the selecting. */
    @Override
    public List<String> apptainerArguments(Choice choice) {
        return ContainerArguments.of(List.of("--nv"), environment(choice));
    }

    private static boolean usesUuids(Choice choice) {
        return !choice.byIndex()
                && choice.devices().stream().allMatch(device -> device.uuid().isPresent());
    }

    private static String uuids(Choice choice) {
        return choice.devices().stream().map(Accelerator::id).collect(Collectors.joining(","));
    }

    private static String indices(Choice choice) {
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
