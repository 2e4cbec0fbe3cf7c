package dev.fanfleet.launch.preflight.internal.throughput;

import dev.fanfleet.launch.preflight.Probe;
import dev.fanfleet.launch.preflight.internal.probe.ProbeScript;
import java.time.Duration;
import java.util.List;

/**
 * The readers on one host. Each has one request in flight, and moves to a random offset after every run of a few.
 *
 * @param fileSystem how many MiB of the device, from its start, are read
 * @param request in MiB
 */
public record Readers(String device, long fileSystem, int count, int request) {
    public static final ProbeScript SCRIPT = new ProbeScript(Readers.class, "read.sh");

    /** Reads before and after the window are not counted. They keep the load on for hosts that are early or late. */
    private static final Duration MARGIN = Duration.ofSeconds(3);

    private static final Duration WINDOW = Duration.ofSeconds(10);
    public static final Duration READING_TIME = WINDOW.plus(MARGIN.multipliedBy(2));

    private static final int MEBIBYTE = 1 << 20;
    private static final int REQUESTS_IN_A_RUN = 4;
    private static final int MOST_READERS = 32;
    private static final int LARGEST_REQUEST = 32;
    /** The planned figure can be reached as long as a request takes no longer than this. */
    private static final double LATENCY_SECONDS = 0.04;

    /** Enough readers for the planned MB/s, and no more, so that the runs in flight are a small part of the count. */
    public static Readers of(String device, long fileSystem, double planned) {
        double inFlight = Math.max(2, Math.ceil(planned * 1e6 * LATENCY_SECONDS / MEBIBYTE));
        int count = (int) Math.min(inFlight, MOST_READERS);
        double largest = Math.min(LARGEST_REQUEST, (double) fileSystem / REQUESTS_IN_A_RUN);
        return new Readers(device, fileSystem, count, (int) Math.min(Math.ceil(inFlight / count), largest));
    }

    /**
     * Starts readers that wait for their time.
     *
     * @param start in milliseconds on the host's clock
     * @param lead the longest that they may have to wait
     */
    public Probe schedule(String log, long start, Duration lead) {
        long limit = lead.plus(READING_TIME).plus(MARGIN).toSeconds() + 1;
        long lastOffset = fileSystem / request - REQUESTS_IN_A_RUN;
        List<Long> times = List.of(limit, start, MARGIN.toMillis(), WINDOW.toMillis());
        return SCRIPT.call("schedule", log, times, device, count, request, REQUESTS_IN_A_RUN, lastOffset);
    }

    public long bytes(long runs) {
        return runs * REQUESTS_IN_A_RUN * request * MEBIBYTE;
    }
}
