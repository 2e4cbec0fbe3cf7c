package dev.fanfleet.launch.preflight;

import dev.fanfleet.core.internal.text.MessageText;
import dev.fanfleet.launch.preflight.internal.engine.ClockOffset;
import dev.fanfleet.launch.preflight.internal.probe.NamedCheck;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Compares clocks. Each round trip gives a lower and an upper bound on a host's offset, so latency is never taken for
 * skew.
 */
record ClockSkewCheck(Duration limit) {
    private static final Probe ROUND_TRIP = Probe.of(":");
    private static final int ATTEMPTS = 3;

    Check check() {
        return new NamedCheck("clock", "within " + MessageText.duration(limit) + " of the other clocks", this::inspect);
    }

    private void inspect(Inspection inspection) {
        Map<String, Verdict> verdicts = measure(inspection);
        // The first round trip includes connecting; later ones give tighter bounds.
        for (int attempt = 1; attempt < ATTEMPTS && undecided(verdicts); attempt++) {
            verdicts = measure(inspection);
        }
        verdicts.forEach(inspection::report);
    }

    private static boolean undecided(Map<String, Verdict> verdicts) {
        return verdicts.values().stream().anyMatch(verdict -> verdict.status() == Status.COULD_NOT_CHECK);
    }

    private Map<String, Verdict> measure(Inspection inspection) {
        Set<String> hosts = inspection.probe(ROUND_TRIP).keySet();
        Function<String, ClockOffset> offset = host -> inspection.host(host).clockOffset();
        long reference = median(hosts.stream().map(offset).map(ClockOffset::nearestToZero));
        return hosts.stream()
                .collect(Collectors.toMap(
                        host -> host, host -> judge(offset.apply(host).minus(reference))));
    }

    /** The median, with this machine's clock included and preferred in a tie. That decides runs of one or two hosts. */
    private static long median(Stream<Long> offsets) {
        List<Long> sorted = Stream.concat(offsets, Stream.of(0L)).sorted().toList();
        return Stream.of(sorted.get((sorted.size() - 1) / 2), sorted.get(sorted.size() / 2))
                .min(Comparator.comparingLong(Math::abs))
                .orElseThrow();
    }

    private Verdict judge(ClockOffset skew) {
        if (Duration.ofMillis(skew.farthestFromZero()).compareTo(limit) <= 0) {
            return Verdict.pass("within " + MessageText.duration(limit));
        }
        Duration proven = Duration.ofMillis(skew.nearestToZero());
        if (proven.abs().compareTo(limit) > 0) {
            return Verdict.fail("at least " + MessageText.duration(proven.abs())
                            + (proven.isNegative() ? " behind" : " ahead"))
                    .withRemedy("systemctl enable --now chronyd || systemctl enable --now chrony", "chronyc makestep");
        }
        return Verdict.couldNotCheck("round trips are too slow to measure the skew");
    }
}
