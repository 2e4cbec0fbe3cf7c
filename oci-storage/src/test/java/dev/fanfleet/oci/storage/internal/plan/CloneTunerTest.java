package dev.fanfleet.oci.storage.internal.plan;

import static org.assertj.core.api.Assertions.assertThat;

import dev.fanfleet.oci.storage.Prices;
import dev.fanfleet.oci.storage.internal.cloud.Capacity;
import java.math.BigDecimal;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.OptionalLong;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;

/** Holds the planner against a search of every level, size and number of readers, with Oracle's formulas written anew. */
class CloneTunerTest {
    @Property(seed = "14", tries = 300)
    void noLayoutOfEqualClonesIsCheaper(
            @ForAll @IntRange(min = 1, max = 200) int nodes,
            @ForAll @IntRange(min = 1, max = 6) int parts,
            @ForAll @IntRange(min = 50, max = 2200) int datasetGb,
            @ForAll @IntRange(max = 12) int datasetLevel,
            @ForAll @IntRange(min = 1, max = 3000) int throughputOfAPart,
            @ForAll @IntRange(min = 1, max = 32) int cap,
            @ForAll @IntRange(max = 3000) int roomPerVolume,
            @ForAll boolean multipath) {
        int throughput = throughputOfAPart * parts;
        long room = (long) roomPerVolume * nodes * parts;
        CloneRules rules = new CloneRules(
                new VolumeLimits(datasetGb, 10 * datasetLevel),
                parts,
                OptionalInt.of(cap),
                OptionalInt.of(throughput),
                true,
                OptionalInt.empty(),
                OptionalLong.empty());
        NodeLimits limits = new NodeLimits(Optional.empty(), false, multipath ? Optional.empty() : Optional.of("No."));

        ShareLayout layout = new SharePlanner(
                        rules, Prices.list(), new Capacity(OptionalLong.of(room), OptionalLong.empty()), limits)
                .plan(nodes);

        int onDataset =
                multipath || datasetLevel < 3 ? readers(datasetGb, 10 * datasetLevel, throughputOfAPart, cap) : 0;
        OptionalLong least =
                search(Math.max(0, nodes - onDataset), parts, datasetGb, throughputOfAPart, cap, room, multipath);
        assertThat(layout.obstacle().isEmpty()).isEqualTo(least.isPresent());
        if (least.isPresent()) {
            assertThat(layout.newClones().stream()
                            .map(clone -> clone.costPerMonth(Prices.list()))
                            .reduce(BigDecimal.ZERO, BigDecimal::add))
                    .isEqualByComparingTo(BigDecimal.valueOf(least.getAsLong(), 4));
            assertThat(layout.throughputPerNode()).isGreaterThanOrEqualTo(throughput);
            assertThat(layout.parts()).allMatch(part -> part.nodes() == nodes);
            assertThat(layout.volumes()).allMatch(volume -> volume.load() <= cap);
        }
    }

    /** In hundredths of a cent a month. No level gains anything past 2,000 GB. */
    private static OptionalLong search(
            int nodes, int parts, int datasetGb, int throughput, int cap, long room, boolean multipath) {
        long least = nodes == 0 ? 0 : Long.MAX_VALUE;
        for (int vpus = 0; vpus <= (multipath ? 120 : 20); vpus += 10) {
            for (int gigabytes = datasetGb; gigabytes <= 2200; gigabytes++) {
                for (int readers = readers(gigabytes, vpus, throughput, cap); readers > 0; readers--) {
                    long total = (long) parts * ((nodes + readers - 1) / readers) * gigabytes;
                    if (total <= room) {
                        least = Math.min(least, total * (255 + 17L * vpus));
                    }
                }
            }
        }
        return least == Long.MAX_VALUE ? OptionalLong.empty() : OptionalLong.of(least);
    }

    private static int readers(int gigabytes, int vpus, int throughput, int cap) {
        int kilobytes = vpus == 0
                ? Math.min(240 * gigabytes, 480_000)
                : Math.min(gigabytes * (12 * vpus + 360), 1000 * (20 * vpus + 280));
        return Math.min(kilobytes / (1000 * throughput), Math.min(cap, vpus < 30 ? 32 : 25));
    }
}
