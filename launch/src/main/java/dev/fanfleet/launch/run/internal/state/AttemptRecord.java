package dev.fanfleet.launch.run.internal.state;

import dev.fanfleet.launch.HostList;
import java.util.List;

/**
 * One start of a run's job.
 *
 * @param restart how often the job had been requeued before this start
 * @param end its outcome is {@code RUNNING} until the attempt has ended
 */
public record AttemptRecord(int number, JobRecord job, int restart, List<String> hosts, AttemptEnd end) {
    public AttemptRecord withEnd(AttemptEnd known) {
        return new AttemptRecord(number, job, restart, hosts, known);
    }

    public AttemptRecord withJob(JobRecord started) {
        return new AttemptRecord(number, started, restart, hosts, end);
    }

    @Override
    public String toString() {
        return "Attempt " + number + " (job " + job.id() + (hosts.isEmpty() ? "" : " on " + HostList.compress(hosts))
                + "): " + AttemptEnd.word(end.outcome()) + (end.reason().isEmpty() ? "" : ": " + end.reason());
    }
}
