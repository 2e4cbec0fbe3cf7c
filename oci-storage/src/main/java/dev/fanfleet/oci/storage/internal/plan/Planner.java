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
    public static Layout plan(Standing dataset, List<Standing> clones, List<String> unplaced, int limit) {
        List<Standing> used = new ArrayList<>(List.of(dataset));
        List<Standing> idle = new ArrayList<>();
        for (Standing clone : clones) {
            if (!clone.readers().isEmpty()) {
                used.add(clone);
            } else if (clone.open() && clone.others().isEmpty()) {
                idle.add(clone);
            }
        }
        Set<String> restricted = new HashSet<>();
        used.forEach(volume -> restricted.addAll(volume.others()));
        List<String> choosyFirst = unplaced.stream()
                .sorted(Comparator.comparing(node -> !restricted.contains(node)))
                .toList();

        int room = used.stream()
                .filter(Standing::open)
                .mapToInt(volume -> Math.max(0, limit - volume.load()))
                .sum();
        for (int extra = Math.max(0, unplaced.size() - room + limit - 1) / limit; ; extra++) {
            List<Standing> existing = new ArrayList<>(used);
            existing.addAll(idle.subList(0, Math.min(extra, idle.size())));
            List<Seat> seats = new ArrayList<>();
            for (int index = 0; index < used.size() + extra; index++) {
                seats.add(new Seat(index, index < existing.size() ? existing.get(index) : Seat.NEW));
            }
            if (spread(seats, choosyFirst, limit)) {
                return layout(existing, seats, clones);
            }
        }
    }

    /** Gives each node the least loaded volume that it can take. False if one finds none. */
    private static boolean spread(List<Seat> seats, List<String> nodes, int limit) {
        TreeSet<Seat> byLoad = new TreeSet<>(Comparator.comparingInt(Seat::load).thenComparingInt(Seat::index));
        seats.stream()
                .filter(seat -> seat.volume().open() && seat.load() < limit)
                .forEach(byLoad::add);
        for (String node : nodes) {
            Optional<Seat> found = byLoad.stream()
                    .filter(seat -> !seat.volume().others().contains(node))
                    .findFirst();
            if (found.isEmpty()) {
                return false;
            }
            Seat seat = found.get();
            byLoad.remove(seat);
            seat.joining().add(node);
            if (seat.load() < limit) {
                byLoad.add(seat);
            }
        }
        return true;
    }

    private static Layout layout(List<Standing> existing, List<Seat> seats, List<Standing> clones) {
        List<CloneTree.Branch> branches = CloneTree.grow(existing, seats.size() - existing.size());
        List<Layout.Part> parts = new ArrayList<>();
        for (Seat seat : seats) {
            Standing volume = seat.volume();
            boolean exists = seat.index() < existing.size();
            CloneTree.Branch branch =
                    exists ? new CloneTree.Branch(0, 0) : branches.get(seat.index() - existing.size());
            parts.add(new Layout.Part(
                    exists ? volume.id() : null,
                    branch.parent(),
                    branch.round(),
                    volume.readers(),
                    List.copyOf(seat.joining()),
                    volume.others().size()));
        }
        Set<String> kept = existing.stream().map(Standing::id).collect(Collectors.toSet());
        return new Layout(
                List.copyOf(parts),
                clones.stream()
                        .map(Standing::id)
                        .filter(id -> !kept.contains(id))
                        .toList());
    }

    private record Seat(int index, Standing volume, List<String> joining) {
        static final Standing NEW = new Standing("", List.of(), Set.of(), true, Standing.Feed.ONCE_HYDRATED, 0);

        Seat(int index, Standing volume) {
            this(index, volume, new ArrayList<>());
        }

        int load() {
            return volume.load() + joining.size();
        }
    }
}
