package dev.fanfleet.accelerators.internal.device;

import dev.fanfleet.accelerators.Accelerator;
import dev.fanfleet.accelerators.Inventory;
import dev.fanfleet.accelerators.Link;
import dev.fanfleet.accelerators.SelectionException;
import dev.fanfleet.accelerators.internal.device.SelectionRules.Candidates;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Finds the best-connected group of GPUs. A collective runs at the speed of its worst link, so groups are compared by
 * their worst link, then by their second worst, and so on.
 */
public final class BestGroup {
    /** Up to this many devices, every group is tried. Beyond it, a group is built greedily from each device in turn. */
    private static final int MOST_FOR_FULL_SEARCH = 16;

    private final List<Accelerator> devices;
    private final int[][] quality;

    private BestGroup(Inventory inventory, List<Accelerator> devices) {
        List<Link> worstFirst = devices.stream()
                .flatMap(one -> devices.stream().flatMap(other -> inventory.link(one, other).stream()))
                .distinct()
                .sorted()
                .toList();
        this.devices = devices;
        this.quality = devices.stream()
                .map(one -> devices.stream()
                        .mapToInt(other -> quality(inventory, worstFirst, one, other))
                        .toArray())
                .toArray(int[][]::new);
    }

    /** The best-connected group if the selector asks about links, and otherwise the first devices that fit. */
    public static ChosenDevices pick(Candidates candidates, int count) {
        Inventory inventory = candidates.inventory();
        List<Accelerator> fitting = candidates.fitting();
        boolean byLinks = candidates.selector().bestConnected()
                || candidates.selector().minLink().isPresent();
        if (!byLinks || count == fitting.size()) {
            return ChosenDevices.of(inventory, fitting.subList(0, count), List.of());
        }
        List<String> warnings = count == 1 || linksKnown(inventory, fitting)
                ? List.of()
                : List.of("Some links between the GPUs are unknown, so the group may not be the best connected.");
        return ChosenDevices.of(inventory, new BestGroup(inventory, fitting).of(count), warnings);
    }

    /** Throws unless every two of the group have the selector's {@code minLink}, if it has one. */
    public static void requireLinks(Candidates candidates, List<Accelerator> group, DeviceNouns nouns) {
        candidates.selector().minLink().ifPresent(least -> {
            for (int i = 0; i < group.size(); i++) {
                for (Accelerator other : group.subList(i + 1, group.size())) {
                    Optional<Link> link = candidates.inventory().link(group.get(i), other);
                    if (link.isEmpty() || link.get().compareTo(least) < 0) {
                        throw new SelectionException("in the best group that fits, the link between "
                                + nouns.name(group.get(i)) + " and " + nouns.name(other) + " is "
                                + link.map(Link::toString).orElse("unknown"));
                    }
                }
            }
        });
    }

    private static boolean linksKnown(Inventory inventory, List<Accelerator> devices) {
        return devices.stream()
                .allMatch(one -> devices.stream()
                        .allMatch(other -> onOneCard(one, other)
                                || inventory.link(one, other).isPresent()));
    }

    private static boolean onOneCard(Accelerator one, Accelerator other) {
        return DeviceNames.card(one).id().equals(DeviceNames.card(other).id());
    }

    /** The link counts first; sharing a NUMA node decides between equal links. */
    private static int quality(Inventory inventory, List<Link> worstFirst, Accelerator one, Accelerator other) {
        if (onOneCard(one, other)) {
            return Integer.MAX_VALUE;
        }
        int link = inventory
                .link(one, other)
                .map(known -> worstFirst.indexOf(known) + 1)
                .orElse(0);
        return 2 * link + (one.numaNode().isPresent() && one.numaNode().equals(other.numaNode()) ? 1 : 0);
    }

    /** Among equally good groups, takes the first that leaves the best links for the next caller. */
    private List<Accelerator> of(int count) {
        List<Integer> all = IntStream.range(0, devices.size()).boxed().toList();
        Comparator<List<Integer>> better = Comparator.comparing(this::links, Arrays::compare);
        List<Integer> best = Collections.max(
                groups(all, count), better.thenComparing(group -> linksLeft(all, group), Arrays::compare));
        return best.stream().sorted().map(devices::get).toList();
    }

    /** The links within a group, worst first. */
    private int[] links(List<Integer> group) {
        int[] links = new int[group.size() * (group.size() - 1) / 2];
        int next = 0;
        for (int i = 0; i < group.size(); i++) {
            for (int j = 0; j < i; j++) {
                links[next++] = quality[group.get(i)][group.get(j)];
            }
        }
        Arrays.sort(links);
        return links;
    }

    /** The links among the devices that stay free, best first: keeping more good links keeps larger groups whole. */
    private int[] linksLeft(List<Integer> all, List<Integer> taken) {
        int[] links =
                links(all.stream().filter(device -> !taken.contains(device)).toList());
        return IntStream.range(0, links.length)
                .map(i -> links[links.length - 1 - i])
                .toArray();
    }

    private List<List<Integer>> groups(List<Integer> all, int count) {
        return all.size() <= MOST_FOR_FULL_SEARCH
                ? subsets(all, count).toList()
                : all.stream().map(seed -> grow(seed, all, count)).toList();
    }

    private static Stream<List<Integer>> subsets(List<Integer> pool, int count) {
        if (count == 0) {
            return Stream.of(List.of());
        }
        return IntStream.rangeClosed(0, pool.size() - count)
                .boxed()
                .flatMap(first -> subsets(pool.subList(first + 1, pool.size()), count - 1)
                        .map(rest -> Stream.concat(Stream.of(pool.get(first)), rest.stream())
                                .toList()));
    }

    private List<Integer> grow(int seed, List<Integer> all, int count) {
        List<Integer> group = new ArrayList<>(List.of(seed));
        Comparator<Integer> byLinksToGroup = Comparator.comparing(
                device -> group.stream()
                        .mapToInt(member -> quality[member][device])
                        .sorted()
                        .toArray(),
                Arrays::compare);
        while (group.size() < count) {
            group.add(all.stream()
                    .filter(device -> !group.contains(device))
                    .max(byLinksToGroup.thenComparing(Comparator.reverseOrder()))
                    .orElseThrow());
        }
        return group;
    }
}
