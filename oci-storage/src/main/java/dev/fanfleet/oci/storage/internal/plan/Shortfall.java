package dev.fanfleet.oci.storage.internal.plan;

import dev.fanfleet.core.Size;
import dev.fanfleet.oci.storage.internal.cloud.Capacity;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;

/** Words the refusal of a throughput that tuning cannot reach: the best that can be had, and what stands in the way. */
record Shortfall(SharePlanner planner, List<SharePlanner.Part> parts) {
    private enum Limit {
        FIXED_CLONES,
        SINGLE_PATH,
        CAPACITY
    }

    /** Every choice of limits to lift: one, two, or all. */
    private static final List<List<Set<Limit>>> FEWEST_FIRST = List.of(
            List.of(Set.of(Limit.FIXED_CLONES), Set.of(Limit.SINGLE_PATH), Set.of(Limit.CAPACITY)),
            List.of(
                    Set.of(Limit.FIXED_CLONES, Limit.SINGLE_PATH),
                    Set.of(Limit.FIXED_CLONES, Limit.CAPACITY),
                    Set.of(Limit.SINGLE_PATH, Limit.CAPACITY)),
            List.of(Set.of(Limit.values())));

    static String capacityLeft(Capacity capacity) {
        return "The service limits and quotas leave " + capacity + " in the availability domain."
                + " Free some, or ask for more (Console: Limits, Quotas and Usage).";
    }

    String explain() {
        int wanted = planner.rules().minThroughput().orElseThrow();
        int best = best(Math.min(wanted, planner.nodeLimits().ceiling()));
        List<String> sentences = new ArrayList<>();
        sentences.add(String.format(Locale.ROOT, "minThroughputPerNode is %,d, and ", wanted)
                + (best == 0
                        ? "no throughput can be had for every node."
                        : String.format(Locale.ROOT, "the most that each node can get is %,d MB/s.", best)));
        if (wanted > planner.nodeLimits().ceiling()) {
            sentences.add(planner.nodeLimits().slowest().orElseThrow().toString());
        }
        int reachable = Math.min(wanted, planner.nodeLimits().ceiling());
        if (best < reachable) {
            sentences.addAll(limitsOfVolumes(reachable));
        }
        return String.join(" ", sentences);
    }

    private int best(int atMost) {
        int low = 0;
        for (int high = atMost; low < high; ) {
            int middle = high - (high - low) / 2;
            if (canServe(middle, Set.of())) {
                low = middle;
            } else {
                high = middle - 1;
            }
        }
        return low;
    }

    /** Names the fewest limits without which the throughput could be had. Where there is a choice, it names them all. */
    private List<String> limitsOfVolumes(int throughput) {
        for (List<Set<Limit>> choices : FEWEST_FIRST) {
            List<String> found = choices.stream()
                    .filter(lifted -> canServe(throughput, lifted))
                    .flatMap(Set::stream)
                    .distinct()
                    .sorted()
                    .map(limit -> describe(limit, throughput))
                    .toList();
            if (!found.isEmpty()) {
                return found;
            }
        }
        VolumeLimits fastest = new VolumeLimits(VolumeLimits.LARGEST_GB, VolumeLimits.HIGHEST_VPUS);
        return List.of(
                String.format(Locale.ROOT, "One volume gives at most %,d MB/s.", fastest.kilobytesPerSecond() / 1000)
                        + advice(throughput));
    }

    private String describe(Limit limit, int throughput) {
        return switch (limit) {
            case FIXED_CLONES -> "More takes other clones than cloneSize and cloneVpusPerGb ask for.";
            case SINGLE_PATH ->
                "More takes Ultra High Performance, and so multipath, but "
                        + planner.nodeLimits().singlePath().orElseThrow() + advice(throughput);
            case CAPACITY -> capacityLeft(planner.capacity());
        };
    }

    private String advice(int throughput) {
        CloneRules rules = planner.rules();
        Size size = Size.gibibytes(rules.dataset().sizeGb() * rules.parts());
        int nodes = parts.get(0).unplaced().size();
        return PartsAdvice.best(
                        size, rules.dataset().vpusPerGb(), nodes, throughput, planner.prices(), planner.nodeLimits())
                .map(CloneRules::parts)
                .filter(count -> count > rules.parts())
                .map(count -> {
                    Size least = Size.gibibytes(count * VolumeLimits.SMALLEST_GB);
                    return " Load the dataset with parts(" + count + ")"
                            + (size.compareTo(least) < 0 ? " and a size of " + least : "")
                            + ", so that each node reads several volumes.";
                })
                .orElse("");
    }

    private boolean canServe(int throughput, Set<Limit> lifted) {
        CloneRules rules = planner.rules().withThroughput(throughput);
        return new SharePlanner(
                        lifted.contains(Limit.FIXED_CLONES) ? rules.withAnyLevelAndSize() : rules,
                        planner.prices(),
                        lifted.contains(Limit.CAPACITY) ? Capacity.UNKNOWN : planner.capacity(),
                        lifted.contains(Limit.SINGLE_PATH) ? NodeLimits.NONE : planner.nodeLimits())
                .canServe(parts);
    }
}
