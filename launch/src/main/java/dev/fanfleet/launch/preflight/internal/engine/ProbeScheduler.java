package dev.fanfleet.launch.preflight.internal.engine;

import dev.fanfleet.core.internal.time.Interrupts;
import dev.fanfleet.launch.preflight.Probe;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Drives all checks: collects the next probe of each, runs them in one round, and repeats until all checks have ended.
 * Checks that need the hosts to themselves follow, one after another.
 */
public record ProbeScheduler(HostPool pool, Duration checkTimeLimit) {
    private static final Duration NO_LIMIT = Duration.ofNanos(Long.MAX_VALUE);

    public void run(List<CheckRun> checks) {
        try {
            int round = rounds(checks, 1, checkTimeLimit);
            for (CheckRun check : checks) {
                if (check.wantsToBeAlone()) {
                    round = rounds(List.of(check), round, NO_LIMIT);
                }
            }
        } finally {
            WorkerThreads.stop(checks.stream().map(CheckRun::thread).toList());
            Interrupts.deferDuring(() -> cleanUp(checks));
        }
    }

    /** Returns the number of the next round. */
    private int rounds(List<CheckRun> checks, int first, Duration limit) {
        int round = first;
        Map<CheckRun, Map<String, Probe>> requests = advance(checks, new HostPool.Replies(Map.of()), limit);
        while (!requests.isEmpty()) {
            HostPool.Replies replies =
                    pool.ask("Round " + round++, List.copyOf(requests.values()), host -> !host.lost());
            requests = advance(List.copyOf(requests.keySet()), replies, limit);
        }
        return round;
    }

    private static Map<CheckRun, Map<String, Probe>> advance(
            List<CheckRun> checks, HostPool.Replies replies, Duration limit) {
        Map<CheckRun, Map<String, Probe>> requests = new LinkedHashMap<>();
        for (CheckRun check : checks) {
            check.advance(replies, limit).ifPresent(request -> requests.put(check, request));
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
