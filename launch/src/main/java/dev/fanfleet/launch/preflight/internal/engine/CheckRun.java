package dev.fanfleet.launch.preflight.internal.engine;

import dev.fanfleet.core.FanfleetException;
import dev.fanfleet.core.internal.text.MessageText;
import dev.fanfleet.core.internal.text.ShellWords;
import dev.fanfleet.launch.preflight.Probe;
import dev.fanfleet.launch.preflight.Verdict;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The state of one check during one run. The check works like a coroutine: it has its own thread, but runs only while
 * {@link ProbeScheduler} waits in {@link #advance}, and gives control back by asking for a probe or by ending.
 */
public final class CheckRun {
    private static final Logger log = LoggerFactory.getLogger(CheckRun.class);
    private static final int MOST_STEPS = 20;

    private final BlockingQueue<Optional<Map<String, Probe>>> requests = new LinkedBlockingQueue<>();
    private final BlockingQueue<HostPool.Replies> replies = new LinkedBlockingQueue<>();
    private final Map<String, Verdict> verdicts = new HashMap<>();
    private final Set<String> droppedHosts = new HashSet<>();
    private final List<Map<String, Probe>> cleanUps = new ArrayList<>();
    private final Map<String, List<Probe>> failedCleanUps = new HashMap<>();
    private final Thread thread;
    private @Nullable Verdict abort;
    private int steps;
    private volatile boolean alone;

    public CheckRun(Consumer<CheckRun> body) {
        this.thread = WorkerThreads.create("fanfleet-preflight-check", () -> compute(body));
    }

    public Map<String, String> probe(Map<String, Probe> probes) {
        if (!Thread.currentThread().equals(thread)) {
            throw new FanfleetException("A check may probe only inside inspect, on the thread that called it.");
        }
        if (++steps > MOST_STEPS) {
            throw new FanfleetException("A check may take " + MOST_STEPS + " steps at most.");
        }
        Map<String, Probe> request = new LinkedHashMap<>(probes);
        request.keySet().removeAll(droppedHosts);
        HostPool.Replies round = exchange(Optional.of(request));

        Map<String, String> outputs = new LinkedHashMap<>();
        request.forEach((host, probe) -> {
            ProbeResult answer = round.result(host, probe);
            if (answer.succeeded()) {
                outputs.put(host, answer.text());
            } else {
                droppedHosts.add(host);
                report(host, Verdict.couldNotCheck(answer.text()));
            }
        });
        return Collections.unmodifiableMap(outputs);
    }

    /** Waits until no other check is running. From then on the check may sleep, so it must bound its own time. */
    public void waitUntilAlone() {
        alone = true;
        exchange(Optional.empty());
    }

    boolean wantsToBeAlone() {
        return alone;
    }

    private HostPool.Replies exchange(Optional<Map<String, Probe>> request) {
        requests.add(request);
        try {
            return replies.take();
        } catch (InterruptedException e) {
            throw WorkerThreads.interrupted(e);
        }
    }

    public synchronized void report(String host, Verdict verdict) {
        verdicts.merge(host, verdict, CheckRun::worse);
    }

    public synchronized void cleanUpWith(Map<String, Probe> probes) {
        cleanUps.add(probes);
    }

    /** Resumes the check, and returns the probes that it asks for next; empty if it has ended or waits to be alone. */
    Optional<Map<String, Probe>> advance(HostPool.Replies lastRound, Duration limit) {
        if (thread.getState() == Thread.State.NEW) {
            thread.start();
        } else {
            replies.add(lastRound);
        }
        try {
            Optional<Map<String, Probe>> request = requests.poll(limit.toNanos(), TimeUnit.NANOSECONDS);
            if (request == null) {
                abort("the check's own code ran for more than " + MessageText.duration(limit));
                thread.interrupt();
                return Optional.empty();
            }
            return request;
        } catch (InterruptedException e) {
            throw WorkerThreads.interrupted(e);
        }
    }

    private void compute(Consumer<CheckRun> body) {
        try {
            body.accept(this);
        } catch (Throwable e) { // even a failed assertion in one check must not stop the others
            log.debug("A check threw", e);
            abort(reason(e));
        } finally {
            requests.add(Optional.empty());
        }
    }

    /** The reason to report. Fanfleet's own errors have a complete message; any other also needs its type. */
    public static String reason(Throwable error) {
        return error instanceof FanfleetException ? String.valueOf(error.getMessage()) : "the check threw " + error;
    }

    private synchronized void abort(String reason) {
        if (abort == null) {
            abort = Verdict.couldNotCheck(reason);
        }
    }

    Thread thread() {
        return thread;
    }

    synchronized List<Map<String, Probe>> cleanUps() {
        return List.copyOf(cleanUps);
    }

    synchronized void cleanedUp(HostPool.Replies round) {
        cleanUps.forEach(cleanUp -> cleanUp.forEach((host, probe) -> {
            ProbeResult answer = round.result(host, probe);
            if (round.asked(host) && !answer.succeeded()) {
                log.warn("A preflight may have left something on {}: {}", host, answer.text());
                failedCleanUps
                        .computeIfAbsent(host, unused -> new ArrayList<>())
                        .add(probe);
            }
        }));
    }

    /** The final verdict. If the check was aborted, its passes may be premature, so they become "could not check". */
    public synchronized Verdict verdict(CheckedHost host) {
        Verdict verdict = verdicts.get(host.name());
        if (abort != null) {
            verdict = verdict == null ? abort : worse(verdict, abort);
        }
        if (verdict == null) {
            verdict = Verdict.couldNotCheck(host.lost() ? CheckedHost.SILENT : "the check gave no verdict");
        }
        for (Probe cleanUp : failedCleanUps.getOrDefault(host.name(), List.of())) {
            verdict = worse(verdict, Verdict.warn(verdict.found() + ", but the clean-up failed"))
                    .withRemedy("bash -c " + ShellWords.quote(ProbeBatch.text(cleanUp)));
        }
        return verdict;
    }

    private static Verdict worse(Verdict first, Verdict second) {
        return second.status().compareTo(first.status()) > 0 ? second : first;
    }
}
