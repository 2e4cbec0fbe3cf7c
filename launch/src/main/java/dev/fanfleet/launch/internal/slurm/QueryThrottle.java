package dev.fanfleet.launch.internal.slurm;

import dev.fanfleet.core.FanfleetException;
import dev.fanfleet.core.OperationInterruptedException;
import dev.fanfleet.core.internal.time.Deadline;
import dev.fanfleet.core.internal.time.Timekeeper;
import dev.fanfleet.launch.JobState;
import dev.fanfleet.launch.JobStatus;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a least time between the queries of all the waits on one launcher. When that time has passed, one wait asks
 * about the jobs of all. Until the next query, every wait gets that answer, or that error. Thread-safe.
 */
public final class QueryThrottle {
    private final Timekeeper time;
    private final Duration interval;
    private final List<List<SlurmJob>> awaited = new ArrayList<>();
    private Deadline next;
    private volatile Map<SlurmJob, JobStatus> answer = Map.of();
    private volatile @Nullable FanfleetException error;

    /** An interval of zero lets each wait ask by itself. */
    public QueryThrottle(Timekeeper time, Duration interval) {
        this.time = time;
        this.interval = interval;
        this.next = time.deadline(Duration.ZERO);
    }

    public Duration interval() {
        return interval;
    }

    /** Includes these jobs in every query while the wait runs. */
    <T> T during(List<SlurmJob> jobs, Supplier<T> wait) {
        synchronized (this) {
            awaited.add(jobs);
        }
        try {
            return wait.get();
        } finally {
            synchronized (this) {
                awaited.remove(jobs);
            }
        }
    }

    List<JobStatus> statuses(List<SlurmJob> jobs, Function<List<SlurmJob>, List<JobStatus>> query) {
        if (interval.isZero() || jobs.stream().allMatch(SlurmJob::isSettled)) {
            return query.apply(jobs);
        }
        List<SlurmJob> all = takeTurn();
        if (!all.isEmpty()) {
            ask(all, query);
        }
        FanfleetException failure = error;
        if (failure != null) {
            throw failure;
        }
        Map<SlurmJob, JobStatus> latest = answer;
        return jobs.stream()
                .map(job -> job.remember(latest.getOrDefault(job, notAsked(job))))
                .toList();
    }

    /** The jobs to ask about; none if it is too early. */
    private synchronized List<SlurmJob> takeTurn() {
        if (!next.passed()) {
            return List.of();
        }
        next = time.deadline(interval);
        return awaited.stream().flatMap(List::stream).distinct().toList();
    }

    private void ask(List<SlurmJob> jobs, Function<List<SlurmJob>, List<JobStatus>> query) {
        try {
            List<JobStatus> statuses = query.apply(jobs);
            Map<SlurmJob, JobStatus> fresh = new HashMap<>();
            for (int i = 0; i < jobs.size(); i++) {
                fresh.put(jobs.get(i), statuses.get(i));
            }
            answer = fresh;
            error = null;
        } catch (OperationInterruptedException e) {
            throw e;
        } catch (FanfleetException e) {
            error = e;
        }
    }

    private static JobStatus notAsked(SlurmJob job) {
        return JobStatus.builder(job.id(), JobState.PENDING)
                .reason("presumably, since minQueryInterval has allowed no query yet")
                .build();
    }
}
