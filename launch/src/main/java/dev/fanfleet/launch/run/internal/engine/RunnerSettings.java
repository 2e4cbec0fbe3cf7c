package dev.fanfleet.launch.run.internal.engine;

import dev.fanfleet.core.internal.event.Events;
import dev.fanfleet.core.internal.time.Timekeeper;
import java.time.Duration;

/** A runner's clock, listener and limits. {@code Runner.Builder} describes the limits. */
public record RunnerSettings(
        Timekeeper time,
        Events events,
        Duration goAheadLimit,
        Duration stopLimit,
        Duration outageLimit,
        Duration leaseTime) {
    /** The same settings, whose events name this run. */
    public RunnerSettings of(String run) {
        Events labelled = events.of("run").with(event -> event.run(run));
        return new RunnerSettings(time, labelled, goAheadLimit, stopLimit, outageLimit, leaseTime);
    }
}
