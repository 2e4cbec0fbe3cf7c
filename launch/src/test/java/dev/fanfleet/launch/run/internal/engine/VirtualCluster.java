package dev.fanfleet.launch.run.internal.engine;

import dev.fanfleet.core.DatasetSupply;
import dev.fanfleet.core.FanfleetException;
import dev.fanfleet.core.Mount;
import dev.fanfleet.core.OperationInterruptedException;
import dev.fanfleet.core.Shell;
import dev.fanfleet.core.internal.time.Timekeeper;
import dev.fanfleet.launch.FailureCause;
import dev.fanfleet.launch.JobState;
import dev.fanfleet.launch.JobStatus;
import dev.fanfleet.launch.Launch;
import dev.fanfleet.launch.run.internal.jobs.RunJobs;
import dev.fanfleet.launch.run.internal.state.HostExclusions;
import dev.fanfleet.launch.run.internal.state.JobRecord;
import dev.fanfleet.launch.run.internal.state.RecordFormat;
import dev.fanfleet.launch.run.internal.state.RunRecord;
import dev.fanfleet.launch.run.internal.state.RunStore;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** A scheduler, a run's store and two datasets in virtual time. It notes each rule that a runner breaks. */
final class VirtualCluster implements RunJobs, RunStore, Timekeeper {
    /** What happens to an attempt, 4 seconds after its go-ahead. */
    enum Fate {
        SUCCEED,
        CRASH,
        HANG,
        REQUEUE,
        PREEMPT,
        NODE_FAIL,
        WARNING,
        SCANCEL
    }

    static final int GO_AHEAD_LIMIT = 900;

    final Deque<Fate> fates = new ArrayDeque<>();
    final List<String> violations = new ArrayList<>();
    final List<FakeJob> jobs = new ArrayList<>();
    final List<Supply> supplies = List.of(new Supply("a"), new Supply("b"));
    final Set<String> down = new HashSet<>();
    final List<Integer> startedAttempts = new ArrayList<>();
    final Map<String, RunRecord> otherRuns = new HashMap<>();
    List<String> nodes = List.of("n1", "n2", "n3", "n4", "n5", "n6", "n7", "n8");
    long queueSeconds = 3;
    private long millis;
    private String record = "";
    private String holder = "";
    private long leaseExpiry;
    private String cancelled = "";

    final class FakeJob {
        final String id = Integer.toString(100 + jobs.size());
        final String tag;
        final Launch launch;
        final List<String> excluded;
        JobState state = JobState.PENDING;
        long since = seconds();
        long visibleFrom;
        boolean held;
        boolean everHeld;
        boolean stopping;
        int restart = -1;
        int ownRequeues;
        boolean hasGoAhead;
        List<String> hosts = List.of();
        Fate fate;
        JobStatus end;

        FakeJob(String tag, Launch launch, List<String> excluded) {
            this.tag = tag;
            this.launch = launch;
            this.excluded = excluded;
        }

        boolean hasTasks() {
            return state == JobState.RUNNING && hasGoAhead;
        }

        private void advance() {
            long age = seconds() - since;
            if (state == JobState.PENDING && !held && age >= queueSeconds && seconds() >= visibleFrom) {
                restart++;
                hasGoAhead = false;
                List<String> free = new ArrayList<>(nodes);
                free.removeAll(down);
                free.removeAll(excluded);
                Collections.rotate(free, -restart);
                hosts = List.copyOf(free.subList(0, 2));
                become(JobState.RUNNING);
            } else if (state != JobState.RUNNING) {
                return;
            } else if (stopping) {
                if (age >= 2) {
                    end(JobStatus.builder(id, JobState.CANCELLED));
                }
            } else if (!hasGoAhead && age > GO_AHEAD_LIMIT) {
                end(JobStatus.builder(id, JobState.FAILED).reason("no go-ahead"));
            } else if (hasGoAhead && age >= 4) {
                meetFate();
            }
        }

        private void meetFate() {
            switch (fate) {
                case SUCCEED -> end(JobStatus.builder(id, JobState.SUCCEEDED));
                case CRASH ->
                    end(JobStatus.builder(id, JobState.FAILED)
                            .reason("exited with code 1")
                            .failedHost(hosts.get(1)));
                case PREEMPT -> end(JobStatus.builder(id, JobState.CANCELLED).cause(FailureCause.PREEMPTED));
                case SCANCEL -> end(JobStatus.builder(id, JobState.CANCELLED));
                case HANG -> {}
                case REQUEUE, NODE_FAIL, WARNING -> {
                    ownRequeues += fate == Fate.WARNING ? 1 : 0;
                    if (fate == Fate.NODE_FAIL) {
                        down.add(hosts.get(0));
                    }
                    become(JobState.PENDING);
                }
            }
        }

        private void end(JobStatus.Builder status) {
            end = status.build();
            become(end.state());
        }

        private void become(JobState next) {
            state = next;
            since = seconds();
        }

        private void cancel() {
            if (state == JobState.PENDING) {
                end(JobStatus.builder(id, JobState.CANCELLED));
            } else if (state == JobState.RUNNING && !stopping) {
                stopping = true;
                since = seconds();
            }
        }
    }

    final class Supply implements DatasetSupply {
        private final String name;
        boolean prepared;
        List<String> hosts = List.of();

        Supply(String name) {
            this.name = name;
        }

        @Override
        public Mount mount() {
            return Mount.builder().dataset(name).path("/mnt/" + name).build();
        }

        @Override
        public void prepare(int nodes) {
            prepared = true;
        }

        @Override
        public void serve(List<String> wanted) {
            synchronized (VirtualCluster.this) {
                if (!prepared && !wanted.isEmpty()) {
                    throw new FanfleetException("The clones are gone");
                }
                require(
                        jobs.stream().noneMatch(job -> job.hasTasks() && !wanted.containsAll(job.hosts)),
                        "data taken from a running job");
                hosts = wanted;
            }
        }

        @Override
        public void release() {
            synchronized (VirtualCluster.this) {
                require(
                        liveJobs().stream().noneMatch(job -> job.visibleFrom <= seconds()),
                        "released under a live job");
                prepared = false;
                hosts = List.of();
            }
        }
    }

    List<FakeJob> liveJobs() {
        return jobs.stream().filter(job -> !job.state.ended()).toList();
    }

    /** Removes the datasets, unless a task has them open. */
    void sweep() {
        if (jobs.stream().noneMatch(FakeJob::hasTasks)) {
            supplies.forEach(supply -> {
                supply.prepared = false;
                supply.hosts = List.of();
            });
        }
    }

    private void require(boolean holds, String violation) {
        if (!holds) {
            violations.add(violation);
        }
    }

    synchronized long seconds() {
        return millis / 1000;
    }

    @Override
    public Instant now() {
        return Instant.ofEpochSecond(seconds());
    }

    @Override
    public synchronized long nanoTime() {
        return millis * 1_000_000;
    }

    @Override
    public synchronized void sleep(Duration duration) {
        if (Thread.currentThread().isInterrupted()) {
            throw new OperationInterruptedException("Interrupted", null);
        }
        for (long left = Math.max(1, duration.toMillis()); left > 0; left -= 1000) {
            millis += Math.min(left, 1000);
            jobs.forEach(FakeJob::advance);
        }
    }

    @Override
    public boolean outliveRunner() {
        return true;
    }

    @Override
    public void check(Launch launch) {}

    @Override
    public JobRecord submit(Launch launch, String tag, HostExclusions exclusions) {
        require(supplies.stream().allMatch(supply -> supply.prepared), "submitted before the datasets were prepared");
        require(liveJobs().stream().noneMatch(job -> job.visibleFrom <= seconds()), "submitted beside a live job");
        FakeJob job = new FakeJob(tag, launch, exclusions.all());
        jobs.add(job);
        return new JobRecord(job.id, tag, "/log");
    }

    private FakeJob job(JobRecord record) {
        return jobs.stream()
                .filter(job -> job.id.equals(record.id()))
                .findFirst()
                .orElseThrow();
    }

    @Override
    public JobStatus status(JobRecord record) {
        FakeJob job = job(record);
        return job.end != null ? job.end : JobStatus.builder(job.id, job.state).build();
    }

    @Override
    public Duration statusInterval(Duration waited) {
        return Duration.ofSeconds(2);
    }

    @Override
    public Optional<Start> latestStart(JobRecord record) {
        return Optional.of(job(record))
                .filter(job -> job.restart >= 0)
                .map(job -> new Start(job.restart, job.hosts, job.hasGoAhead, job.ownRequeues, false));
    }

    @Override
    public List<Shell> shells(JobRecord job) {
        throw new FanfleetException("The job cannot be entered");
    }

    @Override
    public JobRecord goAhead(JobRecord record, int restart, int attempt) {
        FakeJob job = job(record);
        if (job.state == JobState.RUNNING && job.restart == restart && !job.hasGoAhead) {
            require(jobs.stream().noneMatch(FakeJob::hasTasks), "two jobs run at once");
            require(
                    supplies.stream().allMatch(supply -> supply.hosts.equals(job.hosts)),
                    "started without its datasets");
            startedAttempts.add(attempt);
            job.hasGoAhead = true;
            job.fate = fates.isEmpty() ? Fate.SUCCEED : fates.poll();
            job.since = seconds();
        }
        return record;
    }

    @Override
    public long logBytes(JobRecord job) {
        return job(job).fate == Fate.HANG ? 7 : seconds();
    }

    @Override
    public List<String> downHosts(JobRecord job, List<String> hosts) {
        return hosts.stream().filter(down::contains).toList();
    }

    @Override
    public synchronized void setHold(JobRecord job, boolean held) {
        job(job).held = held;
        job(job).everHeld |= held;
    }

    @Override
    public synchronized boolean stopAll(String runId, Optional<JobRecord> latest) {
        List<FakeJob> listed = listed(runId);
        listed.forEach(FakeJob::cancel);
        return listed.isEmpty();
    }

    @Override
    public void stopOthers(String runId, JobRecord kept) {
        listed(runId).stream().filter(job -> !job.id.equals(kept.id())).forEach(FakeJob::cancel);
    }

    private List<FakeJob> listed(String runId) {
        return liveJobs().stream()
                .filter(job -> job.tag.startsWith(runId) && job.visibleFrom <= seconds())
                .toList();
    }

    @Override
    public Optional<RunRecord> read() {
        return record.isEmpty() ? Optional.empty() : Optional.of(RecordFormat.read(record, "here"));
    }

    @Override
    public Map<String, RunRecord> readOthers() {
        return otherRuns;
    }

    @Override
    public synchronized LeaseState acquire(String runner, Duration time) {
        if (leaseExpiry <= seconds()) {
            holder = runner;
        }
        return renew(runner, time);
    }

    @Override
    public synchronized LeaseState renew(String runner, Duration time) {
        if (holder.equals(runner)) {
            leaseExpiry = seconds() + time.toSeconds();
        }
        return new LeaseState(holder, "" + leaseExpiry, cancelled);
    }

    @Override
    public synchronized LeaseState write(String runner, Duration time, RunRecord next) {
        if (holder.equals(runner)) {
            record = RecordFormat.write(next);
        }
        return renew(runner, time);
    }

    @Override
    public synchronized void requestCancel(String runId) {
        cancelled = runId;
    }
}
