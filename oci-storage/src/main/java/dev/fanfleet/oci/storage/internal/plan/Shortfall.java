package dev.fanfleet.oci.storage.internal.plan;

import dev.fanfleet.core.Size;
import dev.fanfleet.oci.storage.internal.cloud.Capacity;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.OptionalInt;
import java.util.OptionalLong;

/** Words the refusal of a throughput that tuning cannot reach: the best that can be had, and what stands in the way. */
record Shortfall(SharePlanner planner, List<SharePlanner.Part> parts) {
    static String capacityLeft(Capacity capacity) {
        return "The service limits and quotas leave " + capacity + " in the availability domain."
                + " Free some, or ask for more (Console: Limits, Quotas and Usage).";
    }

    String explain() {
        CloneRules rules = planner.rules();
        int wanted = rules.minThroughput().orElseThrow();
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
            sentences.addAll(limitsOfVolumes(rules.withThroughput(reachable)));
        }
        return String.join(" ", sentences);
    }

    private int best(int atMost) {
        int low = 0;
        for (int high = atMost; low < high; ) {
            int middle = high - (high - low) / 2;
            if (canServe(planner.rules().withThroughput(middle), planner.capacity(), planner.nodeLimits())) {
                low = middle;
            } else {
                high = middle - 1;
            }
        }
        return low;
    }

    /** Lifts all limits, and then names each one that is in the way when it is put back. */
    private List<String> limitsOfVolumes(CloneRules rules) {
        int throughput = rules.minThroughput().orElseThrow();
        CloneRules free = new CloneRules(
                rules.dataset(),
                rules.parts(),
                rules.readersPerVolume(),
                rules.minThroughput(),
                true,
                OptionalInt.empty(),
                OptionalLong.empty());
        if (!canServe(free, Capacity.UNKNOWN, NodeLimits.NONE)) {
            VolumeLimits fastest = new VolumeLimits(VolumeLimits.LARGEST_GB, VolumeLimits.HIGHEST_VPUS);
            return List.of(String.format(
                            Locale.ROOT, "One volume gives at most %,d MB/s.", fastest.kilobytesPerSecond() / 1000)
                    + advice(throughput));
        }
        List<String> found = new ArrayList<>();
        if (!canServe(rules, Capacity.UNKNOWN, NodeLimits.NONE)) {
            found.add("More takes other clones than cloneSize and cloneVpusPerGb ask for.");
        }
        if (!canServe(free, Capacity.UNKNOWN, planner.nodeLimits())) {
            found.add("More takes Ultra High Performance, and so multipath, but "
                    + planner.nodeLimits().singlePath().orElseThrow() + advice(throughput));
        }
        if (found.isEmpty() || !canServe(free, planner.capacity(), NodeLimits.NONE)) {
            found.add(capacityLeft(planner.capacity()));
        }
        return found;
    }

    private String advice(int throughput) {
        CloneRules rules = planner.rules();
        Size size = Size.gibibytes(rules.dataset().sizeGb() * rules.parts());
        int nodes = parts.get(0).unplaced().size();
        return PartsAdvice.best(size, rules.dataset().vpusPerGb(), nodes, throughput, planner.prices())
                .filter(advised -> advised.parts() > rules.parts())
                .map(advised -> " Load the dataset with parts(" + advised.parts()
                        + "), so that each node reads several volumes.")
                .orElse("");
    }

    private boolean canServe(CloneRules rules, Capacity capacity, NodeLimits nodeLimits) {
        return new SharePlanner(rules, planner.prices(), capacity, nodeLimits).canServe(parts);
    }
}
