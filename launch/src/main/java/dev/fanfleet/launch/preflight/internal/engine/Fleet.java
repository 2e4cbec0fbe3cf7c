package dev.fanfleet.launch.preflight.internal.engine;

import dev.fanfleet.core.Event;
import dev.fanfleet.core.internal.event.Events;
import dev.fanfleet.core.internal.text.Words;
import dev.fanfleet.launch.preflight.Probe;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** All hosts of a run. A round asks each of them once, from a bounded number of threads that end with the round. */
public final class Fleet {
    private static final String STEP = "preflight";

    private final List<Host> hosts;
    private final int parallelism;
    private final Duration probeTimeLimit;
    private final Events events;

    public Fleet(List<Host> hosts, int parallelism, Duration probeTimeLimit, Events events) {
        this.hosts = hosts;
        this.parallelism = parallelism;
        this.probeTimeLimit = probeTimeLimit;
        this.events = events;
    }

    /** The answers of one round. */
    record Replies(Map<String, Map<Probe, Answer>> byHost) {
        boolean asked(String host) {
            return byHost.containsKey(host);
        }

        Answer to(String host, Probe probe) {
            return byHost.getOrDefault(host, Map.of()).getOrDefault(probe, Answer.failure(Host.SILENT));
        }
    }

    Replies ask(String title, List<Map<String, Probe>> requests, Predicate<Host> worthAsking) {
        Map<String, List<Probe>> probes = new HashMap<>();
        requests.forEach(request -> request.forEach((host, probe) ->
                probes.computeIfAbsent(host, unused -> new ArrayList<>()).add(probe)));
        Queue<Host> waiting = new ConcurrentLinkedQueue<>(hosts.stream()
                .filter(host -> probes.containsKey(host.name()) && worthAsking.test(host))
                .toList());
        int total = waiting.size();
        Map<String, Map<Probe, Answer>> answers = new ConcurrentHashMap<>();
        if (total > 0) {
            events.started(STEP, title + " on " + Words.count(total, "host"));
            inParallel(Math.min(parallelism, total), () -> {
                for (Host host = next(waiting); host != null; host = next(waiting)) {
                    List<Probe> distinct = probes.getOrDefault(host.name(), List.of()).stream()
                            .distinct()
                            .toList();
                    answers.put(host.name(), host.ask(new Batch(distinct, probeTimeLimit)));
                    progress(title, host, answers, total);
                }
            });
            events.finished(STEP, title + " done");
        }
        return new Replies(answers);
    }

    private static @Nullable Host next(Queue<Host> waiting) {
        return Thread.currentThread().isInterrupted() ? null : waiting.poll();
    }

    private synchronized void progress(String title, Host host, Map<String, ?> done, int total) {
        int completed = done.size();
        events.emit(Event.builder(
                        host.lost() ? Event.Kind.WARNING : Event.Kind.PROGRESS,
                        STEP,
                        host.lost() ? host.name() + " did not answer" : title + ": " + completed + " of " + total)
                .subject(host.name())
                .completed(completed)
                .total(total)
                .build());
    }

    private static void inParallel(int threads, Runnable work) {
        List<Thread> workers = Stream.generate(() -> Threads.create("fanfleet-preflight-host", work))
                .limit(threads)
                .toList();
        try {
            workers.forEach(Thread::start);
            for (Thread worker : workers) {
                worker.join(); // every command has a time limit
            }
        } catch (InterruptedException e) {
            throw Threads.interrupted(e);
        } finally {
            Threads.stop(workers);
        }
    }
}
