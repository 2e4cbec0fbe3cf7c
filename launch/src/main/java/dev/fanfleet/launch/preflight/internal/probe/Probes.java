package dev.fanfleet.launch.preflight.internal.probe;

import dev.fanfleet.launch.preflight.Inspection;
import dev.fanfleet.launch.preflight.Probe;
import dev.fanfleet.launch.preflight.Verdict;
import dev.fanfleet.launch.preflight.internal.engine.CheckRun;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Helpers for checks that probe or judge each host separately. */
public final class Probes {
    private Probes() {}

    public static Map<String, Probe> each(Collection<String> hosts, Function<String, Probe> probe) {
        return hosts.stream().collect(Collectors.toMap(host -> host, probe));
    }

    /** Runs the probe everywhere and handles each output. If that throws, only that host is "could not check". */
    public static void forEachHost(Inspection inspection, Probe probe, BiConsumer<String, String> handler) {
        inspection.probe(probe).forEach((host, output) -> {
            try {
                handler.accept(host, output);
            } catch (RuntimeException e) {
                inspection.report(host, Verdict.couldNotCheck(CheckRun.reason(e)));
            }
        });
    }

    /**
     * Up to {@code count} items after {@code index}, wrapping around at the end, and never the item at {@code index}.
     */
    public static <T> List<T> following(List<T> ring, int index, int count) {
        return IntStream.rangeClosed(1, Math.min(count, ring.size() - 1))
                .mapToObj(step -> ring.get((index + step) % ring.size()))
                .toList();
    }
}
