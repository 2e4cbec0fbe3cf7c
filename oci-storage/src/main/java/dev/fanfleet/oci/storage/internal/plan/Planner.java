package dev.fanfleet.oci.storage.internal.plan;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.ToIntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Places nodes on the fewest volumes, as evenly as it can without moving a node that has one.
 *
 * @param limit the most readers of a volume that exists; {@code newLimit} is that of each {@code newClone}
 */
record Planner(ToIntFunction<VolumeLimits> limit, VolumeLimits newClone, int newLimit) {
    /** How many of the part's unplaced nodes find no room on the volumes that exist. */
    static int waiting(SharePlanner.Part part, ToIntFunction<VolumeLimits> limit) {
        List<Placement> placements = new ArrayList<>();
        for (VolumeUsage volume : existing(part, limit)) {
            placements.add(new Placement(placements.size(), volume, limit.applyAsInt(volume.limits())));
        }
        return spread(placements, restrictedFirst(part));
    }

    /** Each unplaced node gets a volume, and no volume gets a reader beyond its limit. */
    VolumeLayout plan(SharePlanner.Part part) {
        List<VolumeUsage> used = used(part);
        List<VolumeUsage> existing = existing(part, limit);
        List<String> restrictedFirst = restrictedFirst(part);
        int count = 0;
        for (int room = 0; count < used.size() || room < restrictedFirst.size(); count++) {
            room += placement(existing, count).room();
        }
        for (; ; count++) {
            List<Placement> placements = IntStream.range(0, count)
                    .mapToObj(index -> placement(existing, index))
                    .toList();
            if (spread(placements, restrictedFirst) == 0) {
                return layout(existing.subList(0, Math.min(count, existing.size())), placements, part.clones());
            }
        }
    }

    /** The unplaced nodes, starting with those that hold one of the volumes already, as through another share. */
    private static List<String> restrictedFirst(SharePlanner.Part part) {
        Set<String> restricted = new HashSet<>();
        used(part).forEach(volume -> restricted.addAll(volume.others()));
        return part.unplaced().stream()
                .sorted(Comparator.comparing(node -> !restricted.contains(node)))
                .toList();
    }

    private static List<VolumeUsage> existing(SharePlanner.Part part, ToIntFunction<VolumeLimits> limit) {
        return Stream.concat(used(part).stream(), idle(part, limit).stream()).toList();
    }

    /** The volumes that stay in any case. */
    private static List<VolumeUsage> used(SharePlanner.Part part) {
        return Stream.concat(
                        Stream.of(part.dataset()),
                        part.clones().stream().filter(clone -> !clone.readers().isEmpty()))
                .toList();
    }

    /** The clones that nobody reads, and that are used before a new one is made. */
    private static List<VolumeUsage> idle(SharePlanner.Part part, ToIntFunction<VolumeLimits> limit) {
        return part.clones().stream()
                .filter(clone -> clone.load() == 0 && clone.open() && limit.applyAsInt(clone.limits()) > 0)
                .toList();
    }

    /** For the volume at this index, which is a new clone if so many do not exist. */
    private Placement placement(List<VolumeUsage> existing, int index) {
        if (index < existing.size()) {
            return new Placement(
                    index,
                    existing.get(index),
                    limit.applyAsInt(existing.get(index).limits()));
        }
        return new Placement(
                index,
                new VolumeUsage("", newClone, List.of(), Set.of(), true, VolumeUsage.Cloning.ONCE_HYDRATED, 0),
                newLimit);
    }

    /** Gives each node the least loaded volume that it can take. Returns how many find none. */
    private static int spread(List<Placement> placements, List<String> nodes) {
        TreeSet<Placement> byLoad =
                new TreeSet<>(Comparator.comparingInt(Placement::load).thenComparingInt(Placement::index));
        placements.stream().filter(placement -> placement.room() > 0).forEach(byLoad::add);
        int left = nodes.size();
        for (int next = 0; next < nodes.size() && !byLoad.isEmpty(); next++) {
            String node = nodes.get(next);
            Optional<Placement> found = byLoad.stream()
                    .filter(placement -> !placement.volume().others().contains(node))
                    .findFirst();
            if (found.isPresent()) {
                Placement placement = found.get();
                byLoad.remove(placement);
                placement.joining().add(node);
                left--;
                if (placement.room() > 0) {
                    byLoad.add(placement);
                }
            }
        }
        return left;
    }

    private VolumeLayout layout(List<VolumeUsage> existing, List<Placement> placements, List<VolumeUsage> clones) {
        List<CloneTree.Branch> branches =
                CloneTree.grow(existing, placements.size() - existing.size(), newClone.sizeGb());
        List<VolumeLayout.PlannedVolume> volumes = new ArrayList<>();
        for (Placement placement : placements) {
            VolumeUsage volume = placement.volume();
            boolean exists = placement.index() < existing.size();
            CloneTree.Branch branch =
                    exists ? new CloneTree.Branch(0, 0) : branches.get(placement.index() - existing.size());
            volumes.add(new VolumeLayout.PlannedVolume(
                    exists ? volume.id() : null,
                    volume.limits(),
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

    private record Placement(int index, VolumeUsage volume, int limit, List<String> joining) {
        Placement(int index, VolumeUsage volume, int limit) {
            this(index, volume, limit, new ArrayList<>());
        }

        int load() {
            return volume.load() + joining.size();
        }

        int room() {
            return volume.open() ? Math.max(0, limit - load()) : 0;
        }
    }
}
