package dev.fanfleet.launch.preflight.internal.engine;

import dev.fanfleet.core.internal.time.Interrupts;
import dev.fanfleet.launch.preflight.Probe;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Drives all checks: collects the next probe of each, runs them in one round, and repeats until all checks have ended.
 */
public record ProbeScheduler(HostPool pool, Duration checkTimeLimit) {
    public void run(List<CheckRun> checks) {
        try {
            Map<CheckRun, Map<String, Probe>> requests = advance(checks, new HostPool.Replies(Map.of()));
            for (int round = 1; !requests.isEmpty(); round++) {
                HostPool.Replies replies =
                        pool.ask("Round " + round, List.copyOf(requests.values()), host -> !host.lost());
                requests = advance(List.copyOf(requests.keySet()), replies);
            }
        } finally {
            WorkerThreads.stop(checks.stream().map(CheckRun::thread).toList());
            Interrupts.deferDuring(() -> cleanUp(checks));
        }
    }

    private Map<CheckRun, Map<String, Probe>> advance(List<CheckRun> checks, HostPool.Replies replies) {
        Map<CheckRun, Map<String, Probe>> requests = new LinkedHashMap<>();
        for (CheckRun check : checks) {
            check.advance(replies, checkTimeLimit).ifPresent(request -> requests.put(check, request));
        }
        return requests;
    }

    private void cleanUp(List<CheckRun> checks) {
        List<Map<String, Probe>> cleanUps =
                checks.stream().flatMap(check -> check.cleanUps().stream()).toList();
        HostPool.Replies replies = pool.ask("Clean-up", cleanUps, CheckedHost::contacted);
        checks.forEach(check -> check.cleanedUp(replies));
    }
}
