package dev.fanfleet.launch.run.internal.jobs;

import dev.fanfleet.core.Shell;
import dev.fanfleet.launch.JobStatus;
import dev.fanfleet.launch.Launch;
import dev.fanfleet.launch.run.internal.state.HostExclusions;
import dev.fanfleet.launch.run.internal.state.JobRecord;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/**
 * The jobs of one run, on one launcher. A job that has been granted its hosts reports them, and starts its tasks only after
 * a go-ahead. Every call but {@link #submit} is safe to repeat.
 */
public interface RunJobs {
    String ATTEMPT_VARIABLE = "FANFLEET_ATTEMPT";

    /**
     * The latest start of a job.
     *
     * @param restart how often the job had been requeued before it
     * @param ownRequeues how often the job has requeued itself after a warning of its time limit
     * @param preempted whether the job's script has noted a pre-emption since then
     */
    record Start(int restart, List<String> hosts, boolean hasGoAhead, int ownRequeues, boolean preempted) {}

    /** Whether the jobs outlive the JVM, so that another process can carry on. */
    boolean outliveRunner();

    /** Refuses a launch that the launcher cannot honour. Runs nothing. */
    void check(Launch launch);

    JobRecord submit(Launch launch, String tag, HostExclusions exclusions);

    JobStatus status(JobRecord job);

    /** The pause between two status queries, by the time for which the job has been in its state. */
    Duration statusInterval(Duration waited);

    /** Costs the scheduler nothing. Empty until the job has first reported its hosts. */
    Optional<Start> latestStart(JobRecord job);

    /** Shells inside the job's allocation, named after its hosts. */
    List<Shell> shells(JobRecord job);

    /** Lets the tasks start, and returns the job as it is known from then on. */
    JobRecord goAhead(JobRecord job, int restart, int attempt);

    long logBytes(JobRecord job);

    /** Those of the hosts that the scheduler knows to be down. */
    List<String> downHosts(JobRecord job, List<String> hosts);

    void setHold(JobRecord job, boolean held);

    /** Cancels this job and any other with the run's id in its tag, and returns whether all have left their hosts. */
    boolean stopAll(String runId, Optional<JobRecord> latest);

    /** Cancels the run's other jobs. A busy controller may queue one long after its submission seemed lost. */
    void stopOthers(String runId, JobRecord kept);
}
