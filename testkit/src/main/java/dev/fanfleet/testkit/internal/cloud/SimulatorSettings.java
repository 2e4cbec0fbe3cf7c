package dev.fanfleet.testkit.internal.cloud;

import dev.fanfleet.testkit.Quirk;
import dev.fanfleet.testkit.Transition;
import java.time.Duration;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.Map;

/** What a test can tune. */
public final class SimulatorSettings {
    public final Map<Transition, Duration> latencies = new EnumMap<>(Transition.class);
    public final Map<Quirk, Boolean> quirks = new EnumMap<>(Quirk.class);
    public final Map<String, Long> quotasInGb = new HashMap<>();
    public long capacityInGb = 100 * 1024;
    public int volumesPerDomain = 100_000;
    public int pageLimit = 1000;
    public int requestsPerSecond = Integer.MAX_VALUE;
    public Duration listLag = Duration.ZERO;
}
