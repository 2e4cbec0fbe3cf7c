package dev.fanfleet.launch.internal.slurm;

import dev.fanfleet.core.FanfleetException;
import dev.fanfleet.core.HostUnreachableException;
import dev.fanfleet.core.OperationInterruptedException;
import dev.fanfleet.core.OutcomeUnknownException;
import dev.fanfleet.core.internal.text.MessageText;
import dev.fanfleet.core.internal.time.Deadline;
import dev.fanfleet.core.internal.time.Poller;
import dev.fanfleet.core.internal.time.Timekeeper;
import dev.fanfleet.launch.JobResult;
import dev.fanfleet.launch.JobState;
import dev.fanfleet.launch.JobStatus;
import dev.fanfleet.launch.internal.job.JobWaiter;
import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Gets the statuses of jobs, once or until they end.
 *
 * @param outageLimit how long a wait continues while the controller is down or the connection is lost
 */
public record SlurmJobPoller(
        SlurmClient client,
        Timekeeper time,
        Duration interval,
        Duration outageLimit,
        QueryThrottle throttle,
        EndWatcher watcher) {
    /** For the search of the queue after a lost reply. */
    public Poller searchPoller() {
        return Poller.every(time, Collections.max(List.of(Duration.ofSeconds(2), throttle.interval())));
    }

    /** Each job is queried through the client that it came from, since this one may be for another cluster. */
    public List<JobStatus> statuses(List<SlurmJob> jobs) {
        Map<SlurmJob, JobStatus> fresh = new HashMap<>();
        List<SlurmJob> live = jobs.stream().filter(job -> !job.isSettled()).toList();
        live.stream().collect(Collectors.groupingBy(SlurmJob::client)).forEach((own, group) -> {
            Map<SlurmJobHandle, JobStatus> statuses =
                    query(own, group.stream().map(SlurmJob::identity).toList());
            group.forEach(job -> fresh.put(job, statuses.get(job.identity())));
        });
        return jobs.stream()
                .map(job -> job.report(job.remember(fresh.get(job))))
                .toList();
    }

    public List<JobResult> await(List<SlurmJob> jobs, UnaryOperator<JobStatus> onEachPoll, Duration limit) {
        Polls polls = polls();
        return throttle.during(jobs, () -> await(jobs, () -> polls.next(jobs, onEachPoll), time.deadline(limit)));
    }

    static boolean isOutage(@Nullable Throwable error) {
        return error instanceof SlurmClient.TransientException
                || error instanceof HostUnreachableException
                || error instanceof OutcomeUnknownException;
    }

    Polls polls() {
        return new Polls(this);
    }

    /** The polls of one wait, which go on through an outage. Not thread-safe. */
    static final class Polls {
        private final SlurmJobPoller poller;
        private @Nullable Deadline outage;

        private Polls(SlurmJobPoller poller) {
            this.poller = poller;
        }

        List<JobStatus> next(List<SlurmJob> jobs, UnaryOperator<JobStatus> onEachPoll) {
            Deadline earlier = outage;
            outage = null;
            try {
                return poller.throttle.statuses(jobs, poller::statuses).stream()
                        .map(onEachPoll)
                        .toList();
            } catch (FanfleetException e) {
                if (!isOutage(e)) {
                    throw e;
                }
                Deadline current = earlier == null ? poller.time.deadline(poller.outageLimit) : earlier;
                outage = current.passed() ? null : current;
                return poller.duringOutage(jobs, current, e);
            }
        }
    }

    /** A result file that is not yet visible is awaited too, though the wait's limit is then no error. */
    private List<JobResult> await(List<SlurmJob> jobs, Supplier<List<JobStatus>> poll, Deadline deadline) {
        JobWaiter waiter = new JobWaiter(time, interval);
        List<JobResult> results = waiter.awaitAll(deadline.limit(), poll);
        if (results.stream().map(JobResult::status).anyMatch(StatusRules::lacksResultFile)) {
            waiter.poller()
                    .until(
                            Collections.min(List.of(deadline.remaining(), SlurmJob.FILE_DELAY)),
                            () -> poll.get().stream().noneMatch(StatusRules::lacksResultFile)
                                    || jobs.stream().allMatch(SlurmJob::isSettled));
        }
        return IntStream.range(0, jobs.size())
                .mapToObj(i -> JobResult.of(
                        jobs.get(i).finalStatus().orElse(results.get(i).status())))
                .toList();
    }

    private List<JobStatus> duringOutage(List<SlurmJob> jobs, Deadline outage, FanfleetException cause) {
        if (outage.passed()) {
            String message =
                    "Cannot get the status of job " + jobs.get(0).id() + " for " + MessageText.duration(outageLimit);
            throw new FanfleetException(message + "; it may still be running. " + cause.getMessage(), cause);
        }
        String reason = "presumably, since " + cause.getMessage();
        return jobs.stream()
                .map(job -> JobStatus.builder(job.id(), JobState.RUNNING)
                        .reason(reason)
                        .build())
                .toList();
    }

    /** The caller may have closed the jobs' shell and opened a new one. That one is used if it finds all of the jobs. */
    private Map<SlurmJobHandle, JobStatus> query(SlurmClient own, List<SlurmJobHandle> jobs) {
        try {
            return StatusSources.query(own, jobs);
        } catch (FanfleetException e) {
            if (own.equals(client) || e instanceof OperationInterruptedException) {
                throw e;
            }
            Map<SlurmJobHandle, JobStatus> statuses = StatusSources.query(client, jobs);
            if (statuses.values().stream().anyMatch(status -> status.state() == JobState.UNKNOWN)) {
                throw e;
            }
            return statuses;
        }
    }
}
