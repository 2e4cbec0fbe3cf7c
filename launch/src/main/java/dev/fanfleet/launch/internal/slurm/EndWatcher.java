package dev.fanfleet.launch.internal.slurm;

import dev.fanfleet.core.OperationInterruptedException;
import dev.fanfleet.core.internal.time.Deadline;
import dev.fanfleet.launch.JobResult;
import dev.fanfleet.launch.JobState;
import dev.fanfleet.launch.JobStatus;
import dev.fanfleet.launch.internal.job.JobWaiter;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Completes the futures of one launcher's jobs. One thread polls for all of them, and exists only while there are any. */
public final class EndWatcher {
    private record Wait(SlurmJob job, CompletableFuture<JobResult> future) {}

    private final Set<Wait> waits = new LinkedHashSet<>();
    private boolean watching;

    /** Set while the thread pauses, which is the only time that it may be interrupted. */
    private @Nullable Thread pausing;

    synchronized CompletableFuture<JobResult> watch(SlurmJobPoller poller, SlurmJob job) {
        CompletableFuture<JobResult> future = new CompletableFuture<>();
        if (job.isSettled()) {
            future.complete(JobResult.of(job.finalStatus().orElseThrow()));
            return future;
        }
        Wait wait = new Wait(job, future);
        waits.add(wait);
        var unused = future.whenComplete((result, error) -> forget(wait));
        if (!watching) {
            Thread thread = new Thread(() -> run(poller), "fanfleet-slurm-futures");
            thread.setDaemon(true);
            thread.start();
            watching = true;
        }
        return future;
    }

    private synchronized void forget(Wait wait) {
        waits.remove(wait);
        if (waits.isEmpty() && pausing != null) {
            pausing.interrupt();
        }
    }

    /** Once this gives none, the thread must end. */
    private synchronized List<Wait> nextRound() {
        watching = !waits.isEmpty();
        return List.copyOf(waits);
    }

    private void run(SlurmJobPoller poller) {
        SlurmJobPoller.Polls polls = poller.polls();
        Deadline clock = poller.time().deadline(JobWaiter.NO_LIMIT);
        JobWaiter waiter = new JobWaiter(poller.time(), poller.interval());
        for (List<Wait> round = nextRound(); !round.isEmpty(); round = nextRound()) {
            List<Wait> current = round;
            Duration pause = waiter.poller().pause().apply(clock.limit().minus(clock.remaining()));
            poller.throttle().during(jobs(current), () -> {
                poll(polls, current);
                pause(poller, pause);
                return true;
            });
        }
    }

    private static void poll(SlurmJobPoller.Polls polls, List<Wait> round) {
        try {
            List<JobStatus> statuses = polls.next(jobs(round), status -> status);
            for (int i = 0; i < round.size(); i++) {
                Wait wait = round.get(i);
                if (wait.job.isSettled() || statuses.get(i).state() == JobState.UNKNOWN) {
                    wait.future.complete(JobResult.of(wait.job.finalStatus().orElse(statuses.get(i))));
                }
            }
        } catch (Throwable e) {
            if (round.size() == 1 || SlurmJobPoller.isOutage(e.getCause())) {
                round.forEach(wait -> wait.future.completeExceptionally(e));
            } else { // one job's fault, such as a result file of a later release, must not fail the others
                poll(polls, round.subList(0, round.size() / 2));
                poll(polls, round.subList(round.size() / 2, round.size()));
            }
        }
    }

    private void pause(SlurmJobPoller poller, Duration pause) {
        synchronized (this) {
            if (waits.isEmpty()) {
                return;
            }
            pausing = Thread.currentThread();
        }
        try {
            poller.time().sleep(pause);
        } catch (OperationInterruptedException e) {
            // The last future was cancelled.
        } finally {
            synchronized (this) {
                pausing = null;
                Thread.interrupted();
            }
        }
    }

    private static List<SlurmJob> jobs(List<Wait> round) {
        return round.stream().map(Wait::job).toList();
    }
}
