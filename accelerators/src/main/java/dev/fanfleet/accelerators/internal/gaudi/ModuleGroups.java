package dev.fanfleet.accelerators.internal.gaudi;

import dev.fanfleet.accelerators.Accelerator;
import dev.fanfleet.accelerators.Inventory;
import dev.fanfleet.accelerators.SelectionException;
import dev.fanfleet.accelerators.Vendor;
import dev.fanfleet.accelerators.internal.device.ChosenDevices;
import dev.fanfleet.accelerators.internal.device.DeviceNames;
import dev.fanfleet.accelerators.internal.device.SelectionRules.Candidates;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** Intel's rule for using part of a node: take 1, 2 or 4 cards, preferably modules 0-1, 2-3, 4-5, 6-7 or 0-3, 4-7. */
final class ModuleGroups {
    private static final int NODE = 8;
    private static final String GROUPS = "0-1, 2-3, 4-5, 6-7 or 0-3, 4-7";

    private ModuleGroups() {}

    static boolean isSupported(int count) {
        return count == 1 || count == 2 || count == 4 || count >= NODE;
    }

    static ChosenDevices pick(Candidates candidates, int count) {
        Inventory inventory = candidates.inventory();
        int shown = DeviceNames.devices(inventory, Vendor.GAUDI).size();
        if (!isSupported(count) && count < shown) {
            throw new SelectionException("part of a Gaudi node must be 1, 2 or 4 cards, not " + count + " of " + shown);
        }
        List<Accelerator> fitting = candidates.named() ? candidates.fitting() : byModule(candidates.fitting());
        Optional<List<Accelerator>> group = count == fitting.size() && candidates.named()
                ? Optional.of(fitting)
                : groups(fitting, count).stream().min(leastHarm(fitting));
        // Accept other modules only if the user named them, or if the visible cards contain no recommended group.
        if (group.isEmpty()
                && !candidates.named()
                && !groups(candidates.granted(), count).isEmpty()) {
            throw new SelectionException(
                    "the cards that fit make up none of the groups " + GROUPS + "; name modules to take others");
        }
        List<Accelerator> chosen = group.orElse(fitting.subList(0, count));
        return ChosenDevices.of(inventory, chosen, warnings(chosen));
    }

    private static List<String> warnings(List<Accelerator> chosen) {
        if (chosen.stream().anyMatch(card -> card.moduleId().isEmpty())) {
            return List.of("hl-smi gave no module ids, so the recommended groups could not be checked.");
        }
        if (chosen.size() >= NODE || !groups(chosen, chosen.size()).isEmpty()) {
            return List.of();
        }
        return List.of("Modules " + chosen.stream().map(ModuleGroups::module).toList()
                + " are none of the recommended groups " + GROUPS + ", and may be slower.");
    }

    /** The recommended groups of this size whose cards are all in the list. */
    private static List<List<Accelerator>> groups(List<Accelerator> cards, int size) {
        Map<Integer, List<Accelerator>> blocks = byModule(cards).stream()
                .filter(card -> card.moduleId().isPresent())
                .collect(Collectors.groupingBy(card -> module(card) / size, TreeMap::new, Collectors.toList()));
        return blocks.values().stream()
                .filter(block -> block.size() == size && isSupported(size))
                .toList();
    }

    /**
     * Prefers the group that leaves the most groups of four free, then the most pairs, then has the lowest module id.
     */
    private static Comparator<List<Accelerator>> leastHarm(List<Accelerator> free) {
        return Comparator.comparing((List<Accelerator> group) -> -groupsLeft(free, group, 4))
                .thenComparing(group -> -groupsLeft(free, group, 2))
                .thenComparing(group -> module(group.get(0)));
    }

    private static int groupsLeft(List<Accelerator> free, List<Accelerator> taken, int size) {
        return groups(free.stream().filter(card -> !taken.contains(card)).toList(), size)
                .size();
    }

    private static List<Accelerator> byModule(List<Accelerator> cards) {
        return cards.stream().sorted(Comparator.comparing(ModuleGroups::module)).toList();
    }

    private static int module(Accelerator card) {
        return card.moduleId().orElse(Integer.MAX_VALUE);
    }
}
