package dev.fanfleet.oci.storage.internal.plan;

import dev.fanfleet.core.Size;
import dev.fanfleet.oci.storage.Prices;
import dev.fanfleet.oci.storage.internal.cloud.Capacity;
import java.math.BigDecimal;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;

/** Chooses the number of parts for a dataset that is yet to be loaded. */
public final class PartsAdvice {
    /** A node takes 32 volumes. */
    public static final int MOST_PARTS = 32;

    /** Each part takes up one of a node's volumes, which a saving of one percent is not worth. */
    private static final BigDecimal TOLERANCE = new BigDecimal("1.01");

    private PartsAdvice() {}

    /** The rules for the fewest parts that cost at most 1% more than the cheapest number. Empty if none is fast enough. */
    public static Optional<CloneRules> best(
            Size size, int vpusPerGb, int nodes, int throughput, Prices prices, NodeLimits nodeLimits) {
        Map<CloneRules, BigDecimal> costs = new LinkedHashMap<>();
        for (int parts = 1; parts <= MOST_PARTS; parts++) {
            long gigabytes = Math.max(VolumeLimits.SMALLEST_GB, VolumeLimits.partSizeGb(size, parts));
            CloneRules rules = CloneRules.tunedFor(new VolumeLimits(gigabytes, vpusPerGb), parts, throughput);
            cost(new SharePlanner(rules, prices, Capacity.UNKNOWN, nodeLimits), nodes)
                    .ifPresent(cost -> costs.put(rules, cost));
        }
        return costs.values().stream()
                .min(Comparator.naturalOrder())
                .flatMap(least -> costs.entrySet().stream()
                        .filter(entry -> entry.getValue().compareTo(least.multiply(TOLERANCE)) <= 0)
                        .map(Map.Entry::getKey)
                        .findFirst());
    }

    private static Optional<BigDecimal> cost(SharePlanner planner, int nodes) {
        CloneRules rules = planner.rules();
        BigDecimal dataset = new CloneTuner.Choice(rules.dataset(), rules.parts()).costPerMonth(planner.prices());
        int waiting = Math.max(0, nodes - planner.readers(rules.dataset()));
        return planner.tuner()
                .cheapest(Collections.nCopies(rules.parts(), waiting))
                .map(clones -> clones.costPerMonth(planner.prices()).add(dataset));
    }
}
