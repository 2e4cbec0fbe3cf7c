package dev.fanfleet.launch.run.internal.jobs;

import dev.fanfleet.core.Command;
import dev.fanfleet.core.CommandResult;
import dev.fanfleet.core.FanfleetException;
import dev.fanfleet.core.OperationInterruptedException;
import dev.fanfleet.core.Shell;
import dev.fanfleet.core.internal.text.Resources;
import dev.fanfleet.core.internal.value.Require;
import dev.fanfleet.launch.HostList;
import dev.fanfleet.launch.Job;
import dev.fanfleet.launch.JobState;
import dev.fanfleet.launch.JobStatus;
import dev.fanfleet.launch.Launch;
import dev.fanfleet.launch.Slurm;
import dev.fanfleet.launch.SlurmOptions;
import dev.fanfleet.launch.internal.job.JobWaiter;
import dev.fanfleet.launch.internal.slurm.BatchScript;
import dev.fanfleet.launch.internal.slurm.SlurmAccess;
import dev.fanfleet.launch.internal.slurm.SlurmClient;
import dev.fanfleet.launch.internal.slurm.SlurmJob;
import dev.fanfleet.launch.internal.slurm.SlurmJobHandle;
import dev.fanfleet.launch.internal.slurm.SlurmJobPoller;
import dev.fanfleet.launch.internal.slurm.Submission;
import dev.fanfleet.launch.preflight.internal.job.Allocation;
import dev.fanfleet.launch.run.Run;
import dev.fanfleet.launch.run.internal.state.HostExclusions;
import dev.fanfleet.launch.run.internal.state.JobRecord;
import dev.fanfleet.launch.run.internal.state.ShellRunStore;
import java.time.Duration;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** A run's jobs on Slurm. The script's side of the go-ahead is in {@code run.sh}, and this side in {@code start.sh}. */
public final class SlurmRunJobs implements RunJobs {
    private static final String SCRIPT = Resources.text(SlurmRunJobs.class, "start.sh");

    private final SlurmJobPoller poller;
    private final SlurmClient client;
    private final Run run;
    private final Duration goAheadLimit;

    public SlurmRunJobs(Slurm slurm, Run run, Duration goAheadLimit) {
        this.poller = SlurmAccess.poller(slurm);
        this.client = poller.client();
        this.run = run;
        this.goAheadLimit = goAheadLimit;
    }

    @Override
    public boolean outliveRunner() {
        return true;
    }

    @Override
    public void check(Launch launch) {
        BatchScript.render(launch);
        for (String option : launch.slurm().sbatchOptions()) {
            boolean unreachable = run.preflight().isPresent() && option.matches("(?s)--clusters?=.*");
            Require.that(
                    !unreachable,
                    "sbatchOptions",
                    option,
                    "must not name another cluster, whose jobs a preflight cannot enter");
        }
    }

    @Override
    public JobRecord submit(Launch launch, String tag, HostExclusions exclusions) {
        Submission submission = new Submission(client, place(launch, exclusions), tag, Optional.of(goAheadLimit));
        SlurmJob job = new SlurmJob(poller, submission.submit(poller.searchPoller()));
        return new JobRecord(job.id(), job.handle(), job.logFile());
    }

    /** Slurm's test of a job also fails while a node that it needs is out of service. Such a job can wait in the queue. */
    private Launch place(Launch launch, HostExclusions exclusions) {
        if (!exclusions.suspect().isEmpty()
                && refusalWithout(launch, exclusions.all()).isEmpty()) {
            return without(launch, exclusions.all());
        }
        List<String> unhealthy = exclusions.unhealthy();
        Optional<FanfleetException> refusal =
                unhealthy.isEmpty() ? Optional.empty() : refusalWithout(launch, unhealthy);
        if (refusal.isPresent() && unhealthy.containsAll(client.nodesOutOfService(launch.slurm()))) {
            throw new FanfleetException(
                    "Slurm cannot run the job without " + HostList.compress(unhealthy)
                            + ", which failed the preflight. " + refusal.get().getMessage(),
                    refusal.get());
        }
        return without(launch, unhealthy);
    }

    private Optional<FanfleetException> refusalWithout(Launch launch, List<String> hosts) {
        try {
            new Submission(client, without(launch, hosts)).validate();
            return Optional.empty();
        } catch (SlurmClient.TransientException | OperationInterruptedException e) {
            throw e;
        } catch (FanfleetException e) {
            return Optional.of(e);
        }
    }

    private static Launch without(Launch launch, List<String> hosts) {
        if (hosts.isEmpty()) {
            return launch;
        }
        Set<String> excluded = new LinkedHashSet<>(hosts);
        launch.slurm().excludedNodes().map(HostList::expand).ifPresent(excluded::addAll);
        SlurmOptions options = launch.slurm().toBuilder()
                .excludedNodes(HostList.compress(excluded))
                .build();
        return launch.toBuilder().slurm(options).build();
    }

    /** After the end this waits for a result file that NFS still hides. */
    @Override
    public JobStatus status(JobRecord record) {
        Job job = job(record);
        JobStatus status = job.status();
        return status.state().ended() && status.state() != JobState.UNKNOWN
                ? job.await().status()
                : status;
    }

    @Override
    public Duration statusInterval(Duration waited) {
        Duration pause =
                new JobWaiter(poller.time(), poller.interval()).poller().pause().apply(waited);
        return Collections.max(List.of(pause, poller.throttle().interval()));
    }

    @Override
    public Optional<Start> latestStart(JobRecord job) {
        List<String> lines = script(job, "print_latest_start").lines().toList();
        if (lines.isEmpty()) {
            return Optional.empty();
        }
        return Optional.of(new Start(
                Integer.parseInt(lines.get(0)),
                HostList.expand(lines.get(1)),
                lines.get(2).equals("yes"),
                Integer.parseInt(lines.get(3).strip()),
                lines.get(4).equals("yes")));
    }

    @Override
    public List<Shell> shells(JobRecord job) {
        return new Allocation(client.shell(), job.id()).shells();
    }

    @Override
    public JobRecord goAhead(JobRecord job, int restart, int attempt) {
        script(job, "write_go_ahead", Integer.toString(restart), Integer.toString(attempt));
        return job;
    }

    @Override
    public long logBytes(JobRecord job) {
        return job(job).logBytes();
    }

    @Override
    public List<String> downHosts(JobRecord job, List<String> hosts) {
        return hosts.isEmpty() ? List.of() : client.downHosts(handle(job).cluster(), hosts);
    }

    /** Slurm may have given the id of an ended job to another. */
    @Override
    public void setHold(JobRecord job, boolean held) {
        if (!job(job).status().state().ended()) {
            client.setHold(handle(job).cluster(), job.id(), held);
        }
    }

    /** The latest job is also looked for by its handle, since a site's sbatch may move the script that has the tag. */
    @Override
    public boolean stopAll(String runId, Optional<JobRecord> latest) {
        Optional<SlurmJob> live =
                latest.map(this::job).filter(job -> !job.status().state().ended());
        live.ifPresent(Job::cancel);
        List<SlurmClient.QueuedJob> listed = liveJobs(runId);
        listed.forEach(job -> client.cancel(job.cluster(), job.id()));
        return live.isEmpty() && listed.isEmpty();
    }

    @Override
    public void stopOthers(String runId, JobRecord kept) {
        liveJobs(runId).stream()
                .filter(job -> !job.id().equals(kept.id()))
                .forEach(job -> client.cancel(job.cluster(), job.id()));
    }

    private List<SlurmClient.QueuedJob> liveJobs(String runId) {
        return client.liveJobs(run.launch().slurm(), "/" + runId);
    }

    private SlurmJob job(JobRecord job) {
        return new SlurmJob(poller, handle(job));
    }

    private static SlurmJobHandle handle(JobRecord job) {
        return SlurmJobHandle.parse(job.handle());
    }

    private String script(JobRecord job, String... words) {
        CommandResult result = client.shell()
                .run(Command.builder("bash")
                        .addArguments(
                                "--norc", "-c", SCRIPT, "fanfleet", handle(job).records() + "/" + job.id())
                        .addArguments(words)
                        .timeLimit(client.timeLimit())
                        .build());
        if (!result.succeeded()) {
            throw new ShellRunStore.StoreException("Cannot use the files in "
                    + handle(job).records() + " on " + client.shell().name() + ": " + result);
        }
        return result.stdout();
    }
}
