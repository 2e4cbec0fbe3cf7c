package dev.fanfleet.accelerators.internal.amd;

import dev.fanfleet.accelerators.Accelerator;
import dev.fanfleet.accelerators.DeviceSelector;
import dev.fanfleet.accelerators.Inventory;
import dev.fanfleet.accelerators.SelectionException;
import dev.fanfleet.accelerators.internal.device.BestGroup;
import dev.fanfleet.accelerators.internal.device.ChosenDevices;
import dev.fanfleet.accelerators.internal.device.DeviceNames;
import dev.fanfleet.accelerators.internal.device.DeviceNouns;
import dev.fanfleet.accelerators.internal.device.SelectionRules;
import dev.fanfleet.accelerators.internal.device.SelectionRules.Candidates;
import dev.fanfleet.accelerators.internal.device.SelectionRules.VisibleDevices;
import dev.fanfleet.core.internal.value.Require;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** The rules for AMD GPUs and their partitions. */
public final class AmdRules implements SelectionRules {
    public static final DeviceNouns NOUNS = new DeviceNouns("GPU", "partition", "partition");

    /** The modes that split a card in two, three, four, and one partition for each die. */
    static final List<String> MODES = List.of("DPX", "TPX", "QPX", "CPX");

    /** The property that lists the groups which own the host's device files. */
    static final String GROUPS = "device_groups";

    @Override
    public VisibleDevices visibleDevices(Inventory inventory) {
        return RocmMasks.visibleDevices(inventory);
    }

    @Override
    public void validate(DeviceSelector selector) {
        Require.that(selector.modules().isEmpty(), "modules", selector.modules(), "must be empty for AMD devices");
        selector.minComputeCapability().ifPresent(value -> {
            throw Require.refusal("minComputeCapability", value, "must not be set for AMD devices");
        });
        selector.minLink()
                .ifPresent(link ->
                        Require.that(link.nvLinks() == 0, "minLink", link, "must be xGMI or PCIe for AMD devices"));
        selector.migProfile()
                .ifPresent(mode -> Require.that(
                        MODES.contains(mode.toUpperCase(Locale.ROOT)),
                        "migProfile",
                        mode,
                        "must be one of the partition modes " + MODES + " for AMD devices"));
    }

    @Override
    public ChosenDevices pick(Candidates candidates, int count) {
        ChosenDevices chosen = BestGroup.pick(candidates, count);
        // Partitions of one card are closer than any link.
        List<Accelerator> cards =
                chosen.devices().stream().map(DeviceNames::card).distinct().toList();
        BestGroup.requireLinks(candidates, cards, NOUNS);
        return chosen;
    }

    @Override
    public void requireShareable(List<Accelerator> devices, int ranks) {
        // An AMD GPU has no exclusive mode.
    }

    /** A map cannot unset a variable, so each inherited one that would filter again is set to let all through. */
    @Override
    public Map<String, String> environment(ChosenDevices choice) {
        Map<String, String> variables = new LinkedHashMap<>();
        variables.put(RocmMasks.ROCR, RocmMasks.list(choice));
        String all = IntStream.range(0, choice.devices().size())
                .mapToObj(Integer::toString)
                .collect(Collectors.joining(","));
        RocmMasks.SECOND.stream()
                .filter(choice.inventory().inheritedEnvironment()::containsKey)
                .forEach(name -> variables.put(name, all));
        return variables;
    }

    /** Sets no variable: the container sees only its own devices, and renumbers them. */
    @Override
    public List<String> dockerArguments(ChosenDevices choice) {
        List<String> arguments = new ArrayList<>(List.of("--device", "/dev/kfd"));
        choice.devices().forEach(device -> Collections.addAll(arguments, "--device", renderNode(device)));
        // An image has other numbers for video and render, or lacks them. Root's group would grant far more than GPUs.
        Arrays.stream(choice.devices()
                        .get(0)
                        .properties()
                        .getOrDefault(GROUPS, "video")
                        .split(",", -1))
                .filter(group -> group.matches("video|[1-9]\\d*"))
                .forEach(group -> Collections.addAll(arguments, "--group-add", group));
        return List.copyOf(arguments);
    }

    private static String renderNode(Accelerator device) {
        String minor = device.properties().getOrDefault("drm_render_minor", "");
        if (!minor.matches("[1-9]\\d*")) {
            throw new SelectionException("The drm_render_minor of " + device + " is unknown, and Docker needs it.");
        }
        return "/dev/dri/renderD" + minor;
    }

    /** None: only {@link #dockerArguments} knows the devices' files. */
    @Override
    public List<String> dockerFlags(String visible, String indices) {
        return List.of();
    }
}
