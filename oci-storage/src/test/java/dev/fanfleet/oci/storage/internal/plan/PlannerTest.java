package dev.fanfleet.oci.storage.internal.plan;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PlannerTest {
    private static VolumeLayout plan(int nodes, int limit, Set<String> others) {
        VolumeLimits volume = new VolumeLimits(1000, 10);
        return new Planner(any -> limit, volume, limit)
                .plan(new SharePlanner.Part(
                        new VolumeUsage(
                                "dataset", volume, List.of(), others, others.isEmpty(), VolumeUsage.Cloning.NOW, 0),
                        List.of(),
                        IntStream.range(0, nodes).mapToObj(Integer::toString).toList()));
    }

    @Property(seed = "42", tries = 200)
    void everyNodeIsServedOnceOnTheFewestVolumesInTheFewestRounds(
            @ForAll @IntRange(min = 1, max = 10_000) int nodes, @ForAll @IntRange(min = 1, max = 32) int limit) {
        VolumeLayout layout = plan(nodes, limit, Set.of());
        List<VolumeLayout.PlannedVolume> volumes = layout.volumes();
        assertThat(layout.nodes()).isEqualTo(nodes);
        assertThat(volumes.stream()
                        .flatMap(volume -> volume.joining().stream())
                        .distinct()
                        .count())
                .isEqualTo(nodes);
        assertThat(volumes)
                .hasSize((nodes + limit - 1) / limit)
                .allMatch(volume -> volume.load() <= limit && volume.load() >= nodes / volumes.size());
        assertThat(Math.pow(11, layout.rounds() - 1)).isLessThan(volumes.size());
        assertThat(volumes.stream().skip(1))
                .allMatch(volume -> volumes.get(volume.parent()).round() < volume.round());
        assertThat(volumes.stream()
                        .collect(Collectors.groupingBy(
                                volume -> List.of(volume.parent(), volume.round()), Collectors.counting()))
                        .values())
                .allMatch(children -> children <= 10);
    }

    @ParameterizedTest
    @CsvSource({"1, 88, 8", "2, 968, 96", "3, 10648, 1064"})
    void roundsReachWhatTheServiceAllows(int rounds, int fromDetached, int onClonesOfAttached) {
        assertThat(plan(fromDetached, 8, Set.of()).rounds()).isEqualTo(rounds);
        assertThat(plan(fromDetached + 1, 8, Set.of()).rounds()).isEqualTo(rounds + 1);
        assertThat(plan(onClonesOfAttached, 8, Set.of("other")).rounds()).isEqualTo(rounds);
        assertThat(plan(onClonesOfAttached + 1, 8, Set.of("other")).rounds()).isEqualTo(rounds + 1);
    }

    @ParameterizedTest
    @CsvSource({
        "1000, 0, 2000, 240, 4",
        "1000, 10, 25000, 480, 8",
        "100, 10, 6000, 48, 1",
        "2000, 120, 300000, 2680, 25"
    })
    void performanceFollowsOraclesTable(int gigabytes, int vpus, long iops, double throughput, int readers) {
        VolumeLimits volume = new VolumeLimits(gigabytes, vpus);
        assertThat(volume.iops()).isEqualTo(iops);
        assertThat(volume.kilobytesPerSecond() / 1000.0).isEqualTo(throughput);
        assertThat(new CloneRules(
                                volume,
                                1,
                                OptionalInt.empty(),
                                OptionalInt.of(Math.min(60, (int) throughput)),
                                false,
                                OptionalInt.empty(),
                                OptionalLong.empty())
                        .readers(volume))
                .isEqualTo(readers);
    }
}
