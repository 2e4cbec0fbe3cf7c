package dev.fanfleet.launch.preflight.internal.engine;

import dev.fanfleet.core.internal.time.Interrupts;
import dev.fanfleet.launch.preflight.Probe;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The coordinator: collects the next probe of every check, asks the hosts once, and repeats until all have ended. */
public record Rounds(Fleet fleet, Duration checkTimeLimit) {
    public void play(List<CheckRun> checks) {
        try {
            Map<CheckRun, Map<String, Probe>> requests = advance(checks, new Fleet.Replies(Map.of()));
            for (int round = 1; !requests.isEmpty(); round++) {
                Fleet.Replies replies =
                        fleet.ask("Round " + round, List.copyOf(requests.values()), host -> !host.lost());
                requests = advance(List.copyOf(requests.keySet()), replies);
            }
        } finally {
            Threads.stop(checks.stream().map(CheckRun::thread).toList());
            Interrupts.deferDuring(() -> cleanUp(checks));
        }
    }

    private Map<CheckRun, Map<String, Probe>> advance(List<CheckRun> checks, Fleet.Replies replies) {
        Map<CheckRun, Map<String, Probe>> requests = new LinkedHashMap<>();
        for (CheckRun check : checks) {
            check.advance(replies, checkTimeLimit).ifPresent(request -> requests.put(check, request));
        }
        return requests;
    }

    private void cleanUp(List<CheckRun> checks) {
        List<Map<String, Probe>> cleanUps =
                checks.stream().flatMap(check -> check.cleanUps().stream()).toList();
        Fleet.Replies replies = fleet.ask("Clean-up", cleanUps, Host::touched);
        checks.forEach(check -> check.cleanedUp(replies));
    }
}
