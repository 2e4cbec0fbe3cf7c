package dev.fanfleet.launch.internal.slurm;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toList;

import dev.fanfleet.core.CommandResult;
import dev.fanfleet.core.FanfleetException;
import dev.fanfleet.core.OperationInterruptedException;
import dev.fanfleet.core.internal.text.Words;
import dev.fanfleet.core.internal.value.Require;
import dev.fanfleet.launch.Job;
import dev.fanfleet.launch.JobResult;
import dev.fanfleet.launch.JobState;
import dev.fanfleet.launch.JobStatus;
import dev.fanfleet.launch.internal.job.JobLog;
import dev.fanfleet.launch.internal.job.LogFollower;
import dev.fanfleet.launch.internal.job.LogPattern;
import dev.fanfleet.launch.internal.job.ShellLog;
import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** A job, an array or an element of one, on Slurm. */
public final class SlurmJob implements Job {
    private final SlurmClient client;
    private final SlurmJobHandle handle;

    /** Kept once it is seen, because Slurm will forget it. */
    private volatile @Nullable JobStatus end;

    public SlurmJob(SlurmClient client, SlurmJobHandle handle) {
        this.client = client;
        this.handle = handle;
    }

    /** Each job is asked about through its own client, since the caller's may be that of another cluster. */
    public static List<JobStatus> statuses(SlurmClient caller, List<SlurmJob> jobs) {
        Map<SlurmClient, Map<SlurmJobHandle, JobStatus>> fresh = new HashMap<>();
        jobs.stream()
                .filter(job -> job.end == null)
                .collect(groupingBy(job -> job.client, mapping(job -> job.handle, toList())))
                .forEach((own, handles) -> fresh.put(own, ask(own, caller, handles)));
        return jobs.stream()
                .map(job -> job.settle(fresh.getOrDefault(job.client, Map.of())))
                .toList();
    }

    /** The caller may have closed the jobs' shell and opened a new one, which will do if it finds these very jobs. */
    private static Map<SlurmJobHandle, JobStatus> ask(
            SlurmClient own, SlurmClient caller, List<SlurmJobHandle> handles) {
        try {
            return StatusQuery.run(own, handles);
        } catch (FanfleetException e) {
            if (own.equals(caller) || e instanceof OperationInterruptedException) {
                throw e;
            }
            Map<SlurmJobHandle, JobStatus> statuses = StatusQuery.run(caller, handles);
            if (statuses.values().stream().anyMatch(status -> status.state() == JobState.UNKNOWN)) {
                throw e;
            }
            return statuses;
        }
    }

    private JobStatus settle(Map<SlurmJobHandle, JobStatus> fresh) {
        JobStatus status = Objects.requireNonNullElse(end, fresh.get(handle));
        if (status.state().ended() && status.state() != JobState.UNKNOWN) {
            end = status;
        }
        return status;
    }

    @Override
    public String id() {
        return handle.id();
    }

    @Override
    public String handle() {
        return handle.text();
    }

    @Override
    public JobStatus status() {
        return statuses(client, List.of(this)).get(0);
    }

    @Override
    public void cancel() {
        // By now the id of a job that has ended may be another's.
        if (status().state().ended()) {
            return;
        }
        CommandResult result = client.slurm("scancel", handle.cluster(), handle.id());
        if (!result.succeeded()) {
            throw client.failure("scancel " + handle.id(), result);
        }
        ResultStore.noteCancel(client, handle);
    }

    @Override
    public String output() {
        return log(handle.output()).tail();
    }

    @Override
    public String errorOutput() {
        return handle.error().map(pattern -> log(pattern).tail()).orElse("");
    }

    @Override
    public Map<Integer, Job> elements() {
        Map<Integer, Job> elements = new TreeMap<>();
        handle.indices().forEach(index -> elements.put(index, new SlurmJob(client, handle.element(index))));
        return Collections.unmodifiableMap(elements);
    }

    @Override
    public JobResult await(Duration waitLimit) {
        return SlurmJobPoller.await(client, List.of(this), UnaryOperator.identity(), waitLimit)
                .get(0);
    }

    @Override
    public JobResult follow(Consumer<String> lines, Duration waitLimit) {
        Require.that(
                handle.array().isEmpty(), "a job to follow", this, "must not be an array: follow one of elements()");
        return SlurmJobPoller.await(
                        client, List.of(this), new LogFollower(log(handle.output()), lines)::catchUp, waitLimit)
                .get(0);
    }

    private JobLog log(LogPattern pattern) {
        return new ShellLog(
                client.shell(), handle.unitIds().stream().map(pattern::path).toList(), client.timeLimit());
    }

    @Override
    public String toString() {
        return "Slurm job " + id()
                + handle.array().map(indices -> "_[" + indices + "]").orElse("") + " " + Words.quoted(handle.name())
                + handle.cluster().map(cluster -> " on " + cluster).orElse("");
    }
}
