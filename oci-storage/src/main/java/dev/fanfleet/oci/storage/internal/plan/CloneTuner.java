package dev.fanfleet.oci.storage.internal.plan;

import dev.fanfleet.oci.storage.Prices;
import dev.fanfleet.oci.storage.internal.cloud.Capacity;
import java.math.BigDecimal;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Chooses the level and the size of new clones, at the least cost. All new clones are alike, since a clone cannot be smaller
 * than the one that it is made from.
 *
 * @param multipath whether the nodes can have the multipath that Ultra High Performance needs
 */
record CloneTuner(CloneRules rules, Prices prices, Capacity capacity, boolean multipath) {
    /** So many clones of one kind. */
    record Choice(VolumeLimits volume, long count) {
        BigDecimal costPerMonth(Prices prices) {
            return volume.costPerMonth(prices).multiply(BigDecimal.valueOf(count));
        }
    }

    /** {@code waiting} is, for each part, how many nodes no existing volume has room for. Empty if nothing fits. */
    Optional<Choice> cheapest(List<Integer> waiting) {
        return levels().boxed()
                .flatMap(this::sizes)
                .filter(volume -> rules.readers(volume) > 0)
                .map(volume -> new Choice(volume, count(waiting, rules.readers(volume))))
                .filter(choice -> capacity.holds(choice.count(), choice.volume().sizeGb()))
                .min(Comparator.comparing((Choice choice) -> choice.costPerMonth(prices))
                        .thenComparing(choice -> choice.volume().vpusPerGb())
                        .thenComparing(Choice::count)
                        .thenComparing(choice -> choice.volume().sizeGb()));
    }

    private IntStream levels() {
        return rules.vpusPerGb().isPresent()
                ? rules.vpusPerGb().stream()
                : IntStream.iterate(0, vpus -> vpus <= VolumeLimits.HIGHEST_VPUS, vpus -> vpus + VolumeLimits.VPU_STEP)
                        .filter(vpus -> multipath || vpus < VolumeLimits.ULTRA_HIGH_VPUS);
    }

    /** The smallest volume of this level for each number of readers. No size in between serves more. */
    private Stream<VolumeLimits> sizes(int vpus) {
        long perReader = 1000L * rules.minThroughput().orElseThrow();
        return IntStream.rangeClosed(1, Math.min(rules.readerCap(), new VolumeLimits(0, vpus).mostReaders()))
                .mapToLong(readers ->
                        VolumeLimits.sizeGbFor((readers * perReader + rules.parts() - 1) / rules.parts(), vpus))
                .map(gigabytes -> Math.max(
                        rules.sizeGb().orElse(gigabytes), rules.dataset().sizeGb()))
                .filter(gigabytes -> gigabytes <= VolumeLimits.LARGEST_GB)
                .mapToObj(gigabytes -> new VolumeLimits(gigabytes, vpus));
    }

    private static long count(List<Integer> waiting, int readers) {
        return waiting.stream()
                .mapToLong(nodes -> (nodes + readers - 1) / readers)
                .sum();
    }
}
