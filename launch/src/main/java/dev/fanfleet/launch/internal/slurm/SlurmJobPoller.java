package dev.fanfleet.launch.internal.slurm;

import dev.fanfleet.core.FanfleetException;
import dev.fanfleet.core.HostUnreachableException;
import dev.fanfleet.core.OutcomeUnknownException;
import dev.fanfleet.core.internal.text.Words;
import dev.fanfleet.core.internal.time.Deadline;
import dev.fanfleet.launch.JobResult;
import dev.fanfleet.launch.JobState;
import dev.fanfleet.launch.JobStatus;
import dev.fanfleet.launch.internal.job.JobWaiter;
import java.time.Duration;
import java.util.List;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** One wait for jobs, which rides out a restart of the controller or a dropped connection. */
public final class SlurmJobPoller {
    private final SlurmClient client;
    private final List<SlurmJob> jobs;
    private final UnaryOperator<JobStatus> onEachPoll;
    private @Nullable Deadline outage;

    private SlurmJobPoller(SlurmClient client, List<SlurmJob> jobs, UnaryOperator<JobStatus> onEachPoll) {
        this.client = client;
        this.jobs = jobs;
        this.onEachPoll = onEachPoll;
    }

    public static List<JobResult> await(
            SlurmClient client, List<SlurmJob> jobs, UnaryOperator<JobStatus> onEachPoll, Duration limit) {
        SlurmJobPoller watch = new SlurmJobPoller(client, jobs, onEachPoll);
        return new JobWaiter(client.time(), client.pollInterval()).await(watch::poll, limit);
    }

    private List<JobStatus> poll() {
        try {
            List<JobStatus> statuses =
                    SlurmJob.statuses(client, jobs).stream().map(onEachPoll).toList();
            outage = null;
            return statuses;
        } catch (SlurmClient.UnansweredException | HostUnreachableException | OutcomeUnknownException e) {
            outage = outage == null ? client.time().deadline(client.outageLimit()) : outage;
            if (outage.passed()) {
                throw new FanfleetException(
                        "No word of job " + jobs.get(0).id() + " for " + Words.duration(client.outageLimit())
                                + "; it may still be running. " + e.getMessage(),
                        e);
            }
            return jobs.stream()
                    .map(job -> JobStatus.builder(job.id(), JobState.RUNNING)
                            .reason("presumably, since " + e.getMessage())
                            .build())
                    .toList();
        }
    }
}
