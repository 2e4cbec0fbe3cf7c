package dev.fanfleet.launch.internal.slurm;

import dev.fanfleet.core.internal.event.Events;
import dev.fanfleet.core.internal.text.MessageText;
import dev.fanfleet.core.internal.time.Deadline;
import dev.fanfleet.core.internal.time.Poller;
import dev.fanfleet.core.internal.value.Require;
import dev.fanfleet.launch.Job;
import dev.fanfleet.launch.JobResult;
import dev.fanfleet.launch.JobState;
import dev.fanfleet.launch.JobStatus;
import dev.fanfleet.launch.internal.job.JobEvents;
import dev.fanfleet.launch.internal.job.JobLog;
import dev.fanfleet.launch.internal.job.JobWithLogs;
import dev.fanfleet.launch.internal.job.LogFollower;
import dev.fanfleet.launch.internal.job.LogPattern;
import dev.fanfleet.launch.internal.job.ShellLog;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A Slurm job, a job array, or one element of an array. */
public final class SlurmJob implements JobWithLogs {
    private final SlurmJobPoller poller;
    private final SlurmJobHandle handle;
    private final Consumer<JobStatus> events;

    /** NFS may hide a new file from the login node for this long. */
    static final Duration FILE_DELAY = Duration.ofMinutes(1);

    /** The final status, which is kept because Slurm will forget it, and by when the job's files must be visible. */
    private record End(JobStatus status, Deadline filesDue) {}

    private record Seen(JobStatus status, Deadline stale) {}

    private volatile @Nullable End end;
    private volatile @Nullable Seen seen;

    public SlurmJob(SlurmJobPoller poller, SlurmJobHandle handle) {
        this(poller, handle, status -> {});
    }

    private SlurmJob(SlurmJobPoller poller, SlurmJobHandle handle, Consumer<JobStatus> events) {
        this.poller = poller;
        this.handle = handle;
        this.events = events;
    }

    /** A job that has just been queued, whose changes of state are events. */
    public static SlurmJob submitted(SlurmJobPoller poller, SlurmJobHandle handle, Events events) {
        SlurmJob job = new SlurmJob(poller, handle, new JobEvents(events, handle.id())::report);
        job.report(JobStatus.builder(handle.id(), JobState.PENDING)
                .name(handle.name())
                .build());
        return job;
    }

    JobStatus report(JobStatus status) {
        Duration poll =
                Collections.max(List.of(poller.interval(), poller.throttle().interval()));
        seen = new Seen(status, poller.time().deadline(poll.multipliedBy(2)));
        events.accept(status);
        return status;
    }

    /** The status that a query gave within the last two polls. It costs no query. */
    public Optional<JobStatus> recentStatus() {
        return Optional.ofNullable(seen).filter(last -> !last.stale().passed()).map(Seen::status);
    }

    public SlurmClient client() {
        return poller.client();
    }

    SlurmJobHandle identity() {
        return handle;
    }

    /** Whether the job has ended, and no result file is still to appear. */
    boolean isSettled() {
        End known = end;
        return known != null
                && (!StatusRules.lacksResultFile(known.status())
                        || known.filesDue().passed());
    }

    Optional<JobStatus> finalStatus() {
        return Optional.ofNullable(end).map(End::status);
    }

    /** Returns the final status if that is known, and otherwise the fresh one. */
    synchronized JobStatus remember(@Nullable JobStatus fresh) {
        if (fresh != null && fresh.state().ended() && fresh.state() != JobState.UNKNOWN && !isSettled()) {
            end = new End(fresh, end == null ? poller.time().deadline(FILE_DELAY) : end.filesDue());
        }
        return end == null ? Objects.requireNonNull(fresh) : end.status();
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
        return awaitLog(handle.output()).tail();
    }

    @Override
    public String errorOutput() {
        return handle.error().map(pattern -> awaitLog(pattern).tail()).orElse("");
    }

    @Override
    public String rankOutput(int rank) {
        return log(handle.output().ofRank(rank)).tail();
    }

    @Override
    public long logBytes() {
        List<String> paths = Stream.concat(Stream.of(handle.output()), handle.error().stream())
                .flatMap(pattern -> handle.ids().stream().map(pattern::path))
                .toList();
        return new ShellLog(client().shell(), paths, client().timeLimit()).bytes();
    }

    @Override
    public String logFile() {
        return handle.output().path(handle.ids().get(0));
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
    public CompletableFuture<JobResult> awaitAsync() {
        return poller.watcher().watch(poller, this);
    }

    @Override
    public JobResult follow(Consumer<String> lines, Duration waitLimit) {
        Require.that(
                handle.array().isEmpty(), "a job to follow", this, "must not be an array: follow one of elements()");
        LogFollower follower = new LogFollower(log(handle.output()), lines);
        UnaryOperator<JobStatus> catchUp = status -> {
            awaitLog(handle.output());
            return follower.catchUp(status);
        };
        return poller.await(List.of(this), catchUp, waitLimit).get(0);
    }

    private SlurmLog log(LogPattern pattern) {
        return new SlurmLog(client(), handle, pattern);
    }

    /** Just after the end, waits for the logs of whatever Slurm says has run. */
    private JobLog awaitLog(LogPattern pattern) {
        SlurmLog log = log(pattern);
        End known = end;
        if (known != null && !known.filesDue().passed()) {
            List<String> ran = Stream.concat(Stream.of(known.status()), known.status().elements().values().stream())
                    .filter(StatusRules::ranItsScript)
                    .map(JobStatus::id)
                    .toList();
            Poller.every(poller.time(), Duration.ofSeconds(2))
                    .until(known.filesDue().remaining(), () -> ran.isEmpty() || log.existsFor(ran));
        }
        return log;
    }

    @Override
    public String toString() {
        return "Slurm job " + id()
                + handle.array().map(indices -> "_[" + indices + "]").orElse("") + " "
                + MessageText.quoted(handle.name())
                + handle.cluster().map(cluster -> " on " + cluster).orElse("");
    }
}
