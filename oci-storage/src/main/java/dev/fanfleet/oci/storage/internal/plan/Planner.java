package dev.fanfleet.oci.storage.internal.plan;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;

/** Places nodes on the fewest volumes, as evenly as it can without moving a node that has one. */
public final class Planner {
    private Planner() {}

    /** Each of {@code unplaced} gets a volume, and no volume gets a reader beyond {@code limit}. */
    public static VolumeLayout plan(VolumeUsage dataset, List<VolumeUsage> clones, List<String> unplaced, int limit) {
        List<VolumeUsage> used = new ArrayList<>(List.of(dataset));
        List<VolumeUsage> idle = new ArrayList<>();
        for (VolumeUsage clone : clones) {
            if (!clone.readers().isEmpty()) {
                used.add(clone);
            } else if (clone.open() && clone.others().isEmpty()) {
                idle.add(clone);
            }
        }
        Set<String> restricted = new HashSet<>();
        used.forEach(volume -> restricted.addAll(volume.others()));
        List<String> restrictedFirst = unplaced.stream()
                .sorted(Comparator.comparing(node -> !restricted.contains(node)))
                .toList();

        int room = used.stream()
                .filter(VolumeUsage::open)
                .mapToInt(volume -> Math.max(0, limit - volume.load()))
                .sum();
        for (int extra = Math.max(0, unplaced.size() - room + limit - 1) / limit; ; extra++) {
            List<VolumeUsage> existing = new ArrayList<>(used);
            existing.addAll(idle.subList(0, Math.min(extra, idle.size())));
            List<Placement> placements = new ArrayList<>();
            for (int index = 0; index < used.size() + extra; index++) {
                placements.add(new Placement(index, index < existing.size() ? existing.get(index) : Placement.NEW));
            }
            if (spread(placements, restrictedFirst, limit)) {
                return layout(existing, placements, clones);
            }
        }
    }

    /** Gives each node the least loaded volume that it can take. False if one finds none. */
    private static boolean spread(List<Placement> placements, List<String> nodes, int limit) {
        TreeSet<Placement> byLoad =
                new TreeSet<>(Comparator.comparingInt(Placement::load).thenComparingInt(Placement::index));
        placements.stream()
                .filter(placement -> placement.volume().open() && placement.load() < limit)
                .forEach(byLoad::add);
        for (String node : nodes) {
            Optional<Placement> found = byLoad.stream()
                    .filter(placement -> !placement.volume().others().contains(node))
                    .findFirst();
            if (found.isEmpty()) {
                return false;
            }
            Placement placement = found.get();
            byLoad.remove(placement);
            placement.joining().add(node);
            if (placement.load() < limit) {
                byLoad.add(placement);
            }
        }
        return true;
    }

    private static VolumeLayout layout(
            List<VolumeUsage> existing, List<Placement> placements, List<VolumeUsage> clones) {
        List<CloneTree.Branch> branches = CloneTree.grow(existing, placements.size() - existing.size());
        List<VolumeLayout.PlannedVolume> volumes = new ArrayList<>();
        for (Placement placement : placements) {
            VolumeUsage volume = placement.volume();
            boolean exists = placement.index() < existing.size();
            CloneTree.Branch branch =
                    exists ? new CloneTree.Branch(0, 0) : branches.get(placement.index() - existing.size());
            volumes.add(new VolumeLayout.PlannedVolume(
                    exists ? volume.id() : null,
                    branch.parent(),
                    branch.round(),
                    volume.readers(),
                    List.copyOf(placement.joining()),
                    volume.others().size()));
        }
        Set<String> kept = existing.stream().map(VolumeUsage::id).collect(Collectors.toSet());
        return new VolumeLayout(
                List.copyOf(volumes),
                clones.stream()
                        .map(VolumeUsage::id)
                        .filter(id -> !kept.contains(id))
                        .toList());
    }

    private record Placement(int index, VolumeUsage volume, List<String> joining) {
        static final VolumeUsage NEW =
                new VolumeUsage("", List.of(), Set.of(), true, VolumeUsage.Cloning.ONCE_HYDRATED, 0);

        Placement(int index, VolumeUsage volume) {
            this(index, volume, new ArrayList<>());
        }

        int load() {
            return volume.load() + joining.size();
        }
    }
}
