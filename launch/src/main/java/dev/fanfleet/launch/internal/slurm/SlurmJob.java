package dev.fanfleet.launch.internal.slurm;

import dev.fanfleet.core.internal.text.MessageText;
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
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** A Slurm job, a job array, or one element of an array. */
public final class SlurmJob implements Job {
    private final SlurmJobPoller poller;
    private final SlurmJobHandle handle;

    /** The final status, which is kept because Slurm will forget it. */
    private volatile @Nullable JobStatus end;

    public SlurmJob(SlurmJobPoller poller, SlurmJobHandle handle) {
        this.poller = poller;
        this.handle = handle;
    }

    SlurmClient client() {
        return poller.client();
    }

    SlurmJobHandle identity() {
        return handle;
    }

    boolean hasEnded() {
        return end != null;
    }

    /** Returns the final status if that is known, and otherwise the fresh one. */
    JobStatus remember(@Nullable JobStatus fresh) {
        JobStatus status = Objects.requireNonNullElse(end, fresh);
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
        return poller.statuses(List.of(this)).get(0);
    }

    @Override
    public void cancel() {
        // Slurm may already have given the id of an ended job to another.
        if (!status().state().ended()) {
            client().cancel(handle.cluster(), handle.id());
            ResultStore.markCancelled(client(), handle);
        }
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
        handle.indices().forEach(index -> elements.put(index, new SlurmJob(poller, handle.element(index))));
        return Collections.unmodifiableMap(elements);
    }

    @Override
    public JobResult await(Duration waitLimit) {
        return poller.await(List.of(this), UnaryOperator.identity(), waitLimit).get(0);
    }

    @Override
    public JobResult follow(Consumer<String> lines, Duration waitLimit) {
        Require.that(
                handle.array().isEmpty(), "a job to follow", this, "must not be an array: follow one of elements()");
        LogFollower follower = new LogFollower(log(handle.output()), lines);
        return poller.await(List.of(this), follower::catchUp, waitLimit).get(0);
    }

    private JobLog log(LogPattern pattern) {
        List<String> paths = handle.ids().stream().map(pattern::path).toList();
        return new ShellLog(client().shell(), paths, client().timeLimit());
    }

    @Override
    public String toString() {
        return "Slurm job " + id()
                + handle.array().map(indices -> "_[" + indices + "]").orElse("") + " "
                + MessageText.quoted(handle.name())
                + handle.cluster().map(cluster -> " on " + cluster).orElse("");
    }
}
