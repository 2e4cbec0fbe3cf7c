package dev.fanfleet.launch.run.internal.jobs;

import dev.fanfleet.core.FanfleetException;
import dev.fanfleet.core.Shell;
import dev.fanfleet.launch.Job;
import dev.fanfleet.launch.JobState;
import dev.fanfleet.launch.JobStatus;
import dev.fanfleet.launch.Launch;
import dev.fanfleet.launch.Launcher;
import dev.fanfleet.launch.internal.job.JobWithLogs;
import dev.fanfleet.launch.internal.local.LocalRules;
import dev.fanfleet.launch.run.internal.state.HostExclusions;
import dev.fanfleet.launch.run.internal.state.JobRecord;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Optional;

/** A run's jobs on this machine. Their host is known at once, so a job is only started by its go-ahead. Not thread-safe. */
public final class LocalRunJobs implements RunJobs {
    private static final String HOST = "localhost";

    private final Launcher launcher;
    private Launch waiting;
    private Optional<JobWithLogs> started = Optional.empty();

    public LocalRunJobs(Launcher launcher, Launch launch) {
        this.launcher = launcher;
        this.waiting = launch;
    }

    @Override
    public boolean outliveRunner() {
        return false;
    }

    /** Whether the launcher emulates nodes is left to its {@code submit}. */
    @Override
    public void check(Launch launch) {
        LocalRules.check(launch, true);
    }

    /** The launcher's own default log is a temporary file, which would not outlast the attempt. */
    @Override
    public JobRecord submit(Launch launch, String tag, HostExclusions exclusions) {
        if (!exclusions.unhealthy().isEmpty()) {
            throw new FanfleetException("This machine failed the preflight, and a local launcher has no other.");
        }
        waiting = launch.toBuilder()
                .outputFile(launch.outputFile().orElse("%x-%j.out"))
                .build();
        started = Optional.empty();
        return new JobRecord("local", tag, "");
    }

    /** A job that waits for its go-ahead or its devices has its host already, and was not requeued. */
    @Override
    public JobStatus status(JobRecord job) {
        JobStatus status = started.map(Job::status)
                .orElseGet(() -> JobStatus.builder(job.id(), JobState.PENDING).build());
        return status.state() == JobState.PENDING
                ? JobStatus.builder(job.id(), JobState.RUNNING)
                        .schedulerState("PENDING")
                        .build()
                : status;
    }

    @Override
    public Duration statusInterval(Duration waited) {
        return Collections.min(List.of(waited.dividedBy(2).plusMillis(50), Duration.ofSeconds(1)));
    }

    @Override
    public Optional<Start> latestStart(JobRecord job) {
        return Optional.of(new Start(0, List.of(HOST), started.isPresent(), 0, false));
    }

    @Override
    public List<Shell> shells(JobRecord job) {
        return List.of(Shell.local());
    }

    @Override
    public JobRecord goAhead(JobRecord job, int restart, int attempt) {
        Launch launch = waiting.toBuilder()
                .putEnvironment(ATTEMPT_VARIABLE, Integer.toString(attempt))
                .build();
        JobWithLogs local = (JobWithLogs) launcher.submit(launch);
        started = Optional.of(local);
        return new JobRecord(local.id(), job.handle(), local.logFile());
    }

    @Override
    public long logBytes(JobRecord job) {
        return started.map(JobWithLogs::logBytes).orElse(0L);
    }

    @Override
    public List<String> downHosts(JobRecord job, List<String> hosts) {
        return List.of();
    }

    /** A job without a go-ahead holds no device, so there is nothing to keep it from. */
    @Override
    public void setHold(JobRecord job, boolean held) {}

    @Override
    public boolean stopAll(String runId, Optional<JobRecord> latest) {
        started.ifPresent(Job::cancel);
        return started.filter(job -> !job.status().state().ended()).isEmpty();
    }

    /** No submission can be lost here. */
    @Override
    public void stopOthers(String runId, JobRecord kept) {}
}
