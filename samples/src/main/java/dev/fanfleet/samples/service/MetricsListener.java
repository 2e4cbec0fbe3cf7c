package dev.fanfleet.samples.service;

import dev.fanfleet.core.Event;
import dev.fanfleet.core.Listener;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/** Feeds Micrometer with a count of events, and the time that each step took. Listeners of several sources may share it. */
public final class MetricsListener implements Listener {
    private static final int MOST_OPEN_STEPS = 10_000;

    private final MeterRegistry registry;

    /** A step that fails never finishes, so the oldest make room. */
    private final Map<List<Object>, Instant> started = new LinkedHashMap<>();

    public MetricsListener(MeterRegistry registry) {
        this.registry = registry;
    }

    /** Names of shares, jobs and runs tell steps apart, but are no tags: each value of a tag is a time series. */
    @Override
    public synchronized void onEvent(Event event) {
        Tags tags = Tags.of("operation", event.operation().orElse("none"), "step", event.step());
        registry.counter("fanfleet.events", tags.and("kind", event.kind().name().toLowerCase(Locale.ROOT)))
                .increment();

        List<Object> step = List.of(tags, event.dataset(), event.share(), event.job(), event.run());
        if (event.kind() == Event.Kind.STARTED) {
            started.put(step, event.time());
            if (started.size() > MOST_OPEN_STEPS) {
                started.remove(started.keySet().iterator().next());
            }
        } else if (event.kind() == Event.Kind.FINISHED) {
            Optional.ofNullable(started.remove(step))
                    .ifPresent(start ->
                            registry.timer("fanfleet.step", tags).record(Duration.between(start, event.time())));
        }
    }
}
