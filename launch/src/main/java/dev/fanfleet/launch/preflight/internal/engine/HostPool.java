package dev.fanfleet.launch.preflight.internal.engine;

import dev.fanfleet.core.Event;
import dev.fanfleet.core.internal.event.Events;
import dev.fanfleet.core.internal.text.MessageText;
import dev.fanfleet.launch.preflight.Probe;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The hosts of a run. Each round sends one command to each host, from a bounded number of threads that end with the
 * round.
 */
public record HostPool(List<CheckedHost> hosts, int parallelism, Duration probeTimeLimit, Events events) {
    private static final String STEP = "preflight";

    /** The answers of one round. */
    record Replies(Map<String, Map<Probe, ProbeResult>> byHost) {
        boolean asked(String host) {
            return byHost.containsKey(host);
        }

        ProbeResult result(String host, Probe probe) {
            return byHost.getOrDefault(host, Map.of()).getOrDefault(probe, ProbeResult.failure(CheckedHost.SILENT));
        }
    }

    Replies ask(String title, List<Map<String, Probe>> requests, Predicate<CheckedHost> include) {
        Map<String, Set<Probe>> probes = new HashMap<>();
        requests.forEach(request -> request.forEach((host, probe) ->
                probes.computeIfAbsent(host, unused -> new LinkedHashSet<>()).add(probe)));
        Queue<CheckedHost> waiting = new ConcurrentLinkedQueue<>(hosts.stream()
                .filter(host -> probes.containsKey(host.name()) && include.test(host))
                .toList());
        int total = waiting.size();
        Map<String, Map<Probe, ProbeResult>> answers = new ConcurrentHashMap<>();
        if (total > 0) {
            events.started(STEP, title + " on " + MessageText.count(total, "host"));
            inParallel(Math.min(parallelism, total), () -> {
                for (CheckedHost host = next(waiting); host != null; host = next(waiting)) {
                    List<Probe> distinct = List.copyOf(probes.getOrDefault(host.name(), Set.of()));
                    answers.put(host.name(), host.ask(new ProbeBatch(distinct, probeTimeLimit)));
                    progress(title, host, answers, total);
                }
            });
            events.finished(STEP, title + " done");
        }
        return new Replies(answers);
    }

    private static @Nullable CheckedHost next(Queue<CheckedHost> waiting) {
        return Thread.currentThread().isInterrupted() ? null : waiting.poll();
    }

    private synchronized void progress(String title, CheckedHost host, Map<String, ?> done, int total) {
        int completed = done.size();
        Event.Builder event = host.lost()
                ? Event.builder(Event.Kind.WARNING, STEP, host.name() + " did not answer")
                : Event.builder(Event.Kind.PROGRESS, STEP, title + ": " + completed + " of " + total);
        events.emit(event.subject(host.name()).completed(completed).total(total).build());
    }

    private static void inParallel(int threads, Runnable work) {
        List<Thread> workers = Stream.generate(() -> WorkerThreads.create("fanfleet-preflight-host", work))
                .limit(threads)
                .toList();
        try {
            workers.forEach(Thread::start);
            for (Thread worker : workers) {
                worker.join(); // every command has a time limit
            }
        } catch (InterruptedException e) {
            throw WorkerThreads.interrupted(e);
        } finally {
            WorkerThreads.stop(workers);
        }
    }
}
