package dev.fanfleet.launch.preflight.internal.throughput;

import dev.fanfleet.launch.preflight.internal.engine.ClockOffset;
import dev.fanfleet.launch.preflight.internal.probe.ProbeFields;

/**
 * What one host read. It was reading from {@code began} to {@code ended}, and counted {@code bytes} between {@code from}
 * and {@code to}. The times are milliseconds on its own clock.
 */
public record Reading(long began, long from, long to, long ended, long bytes, ClockOffset clock) {
    public static Reading of(ProbeFields log, Readers readers, ClockOffset clock) {
        long bytes = readers.bytes(log.number("runs"));
        return new Reading(
                log.number("began"), log.number("from"), log.number("to"), log.number("ended"), bytes, clock);
    }

    public double megabytesPerSecond() {
        return bytes / 1e3 / (to - from);
    }

    /** Whether the other host was reading all through this one's count, wherever the clocks are within their bounds. */
    public boolean coveredBy(Reading other) {
        return other.began - other.clock.least() <= from - clock.most()
                && to - clock.least() <= other.ended - other.clock.most();
    }
}
