package dev.fanfleet.launch.internal.search;

import dev.fanfleet.core.FanfleetException;
import dev.fanfleet.core.InvalidValueException;
import dev.fanfleet.core.internal.text.MessageText;
import dev.fanfleet.core.internal.time.Deadline;
import dev.fanfleet.core.internal.time.Interrupts;
import dev.fanfleet.core.internal.time.Timekeeper;
import dev.fanfleet.launch.Job;
import dev.fanfleet.launch.JobState;
import dev.fanfleet.launch.JobStatus;
import dev.fanfleet.launch.Launch;
import dev.fanfleet.launch.Launcher;
import dev.fanfleet.launch.NcclCheck;
import dev.fanfleet.launch.NcclSearch;
import dev.fanfleet.launch.Slurm;
import dev.fanfleet.launch.internal.job.JobWaiter;
import dev.fanfleet.launch.internal.search.Trial.Outcome;
import dev.fanfleet.launch.internal.slurm.SlurmClient;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs one round of a search: a job for each pair, side by side. It cancels every job that it stops waiting for. */
public final class PairJobs {
    private static final Logger log = LoggerFactory.getLogger(PairJobs.class);
    private static final Duration POLL_INTERVAL = Duration.ofSeconds(10);

    private final NcclSearch search;
    private final NcclCheck check;
    private final Function<Pair, Launch> launches;
    private final Launcher launcher;
    private final Timekeeper time;
    private final Map<Pair, Job> jobs = new LinkedHashMap<>();
    private final Map<Pair, Deadline> running = new HashMap<>();
    private final List<Trial> trials = new ArrayList<>();

    /** Starts again whenever a job is seen to run or end, since a site may run only a few at a time. */
    private Deadline patience;

    public PairJobs(NcclSearch search, Function<Pair, Launch> launches, Launcher launcher, Timekeeper time) {
        this.search = search;
        this.check = search.check().toBuilder().nodes(2).build();
        this.launches = launches;
        this.launcher = launcher;
        this.time = time;
        this.patience = time.deadline(search.waitLimit());
    }

    public List<Trial> run(List<Pair> pairs) {
        log.info("Checking the fabric on {}", MessageText.count(pairs.size(), "pair"));
        Deque<Pair> waiting = new ArrayDeque<>(pairs);
        try {
            new JobWaiter(time, POLL_INTERVAL).poller().until(JobWaiter.NO_LIMIT, () -> {
                while (!waiting.isEmpty() && jobs.size() < search.parallelism()) {
                    Pair pair = waiting.remove();
                    jobs.put(pair, launcher.submit(launches.apply(pair)));
                    patience = time.deadline(search.waitLimit());
                }
                poll();
                return jobs.isEmpty() && waiting.isEmpty();
            });
            return trials;
        } finally {
            Interrupts.deferDuring(() -> jobs.values().forEach(PairJobs::cancel));
        }
    }

    private void poll() {
        List<Pair> pairs = List.copyOf(jobs.keySet());
        List<Job> open = List.copyOf(jobs.values());
        try {
            List<JobStatus> statuses = launcher instanceof Slurm slurm
                    ? slurm.statuses(open)
                    : open.stream().map(Job::status).toList();
            boolean stalled = statuses.stream().allMatch(PairJobs::waits);
            for (int i = 0; i < pairs.size(); i++) {
                judge(pairs.get(i), open.get(i), statuses.get(i), stalled).ifPresent(trial -> {
                    trials.add(trial);
                    jobs.remove(trial.pair());
                });
            }
            if (!stalled) {
                patience = time.deadline(search.waitLimit());
            }
        } catch (SlurmClient.TransientException e) {
            if (patience.passed()) {
                throw e;
            }
            log.debug("Slurm did not answer", e);
        }
    }

    /** A job counts as running while its nodes boot, or while it gives way to another. Neither is a hang. */
    private static boolean waits(JobStatus status) {
        return status.state() == JobState.PENDING
                || status.schedulerState().orElse("").matches("CONFIGURING|SUSPENDED");
    }

    /** Empty while the job may go on. */
    private Optional<Trial> judge(Pair pair, Job job, JobStatus status, boolean stalled) {
        if (waits(status)) {
            running.remove(pair);
            String why = status.reason()
                    .or(status::schedulerState)
                    .map(reason -> " (" + reason + ")")
                    .orElse("");
            return giveUpIf(
                    stalled && patience.passed(),
                    job,
                    new Trial(pair, Outcome.NOT_RUN, "job " + job.id() + " did not start" + why));
        }
        if (status.state() == JobState.RUNNING) {
            String hung = "job " + job.id() + " did not end within " + MessageText.duration(search.pairTimeLimit());
            return giveUpIf(
                    running.computeIfAbsent(pair, unused -> time.deadline(search.pairTimeLimit()))
                            .passed(),
                    job,
                    new Trial(pair, Outcome.FAILED, hung));
        }
        if (status.state() == JobState.SUCCEEDED) {
            List<String> problems = problems(job.output());
            return Optional.of(
                    new Trial(pair, problems.isEmpty() ? Outcome.PASSED : Outcome.FAILED, String.join(" ", problems)));
        }
        boolean failed = status.state() == JobState.FAILED || status.state() == JobState.TIMED_OUT;
        return Optional.of(new Trial(pair, failed ? Outcome.FAILED : Outcome.NOT_RUN, status.toString()));
    }

    private static Optional<Trial> giveUpIf(boolean late, Job job, Trial trial) {
        if (!late) {
            return Optional.empty();
        }
        job.cancel();
        return Optional.of(trial);
    }

    private List<String> problems(String output) {
        try {
            return check.judge(output).problems();
        } catch (InvalidValueException e) {
            return List.of(String.valueOf(e.getMessage()));
        }
    }

    /** Only logs a failure, so that the other jobs are cancelled too, and the caller sees the first error. */
    private static void cancel(Job job) {
        try {
            job.cancel();
        } catch (FanfleetException e) {
            log.warn("Job {} of a fabric search could not be cancelled", job.id(), e);
        }
    }
}
