package dev.fanfleet.launch.preflight.internal.job;

import dev.fanfleet.core.CommandResult;
import dev.fanfleet.core.FanfleetException;
import dev.fanfleet.core.Shell;
import dev.fanfleet.core.WaitTimeoutException;
import dev.fanfleet.core.internal.text.MessageText;
import dev.fanfleet.core.internal.time.Interrupts;
import dev.fanfleet.core.internal.time.Timekeeper;
import dev.fanfleet.core.internal.value.Require;
import dev.fanfleet.launch.Launch;
import dev.fanfleet.launch.internal.job.JobWaiter;
import dev.fanfleet.launch.internal.slurm.BatchScript;
import dev.fanfleet.launch.internal.slurm.GpuType;
import dev.fanfleet.launch.internal.slurm.MountNodes;
import dev.fanfleet.launch.internal.slurm.SlurmClient;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicReference;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A job that requests a launch's resources and only sleeps. It writes no file, and ends by itself if never closed. */
public final class AllocationJob implements AutoCloseable {
    private static final Logger log = LoggerFactory.getLogger(AllocationJob.class);
    private static final Duration LIFETIME = Duration.ofMinutes(10);
    private static final JobWaiter WAITER = new JobWaiter(Timekeeper.SYSTEM, Duration.ofSeconds(5));

    /** The directives that say when and how the launch runs, and not which resources it needs. */
    private static final Pattern LEFT_OUT = Pattern.compile(
            "#SBATCH --(array|begin|chdir|deadline|dependency|error|hold|input"
                    + "|job-name|kill-on-invalid-dep|mail-\\w+|open-mode|output|requeue|signal|time|time-min|wait)(=.*)?");

    private final SlurmClient client;
    private final Launch launch;
    private final String directives;
    private final Duration lifetime;

    /** The job is cancelled by name, which works even if the reply of sbatch was lost. */
    private final String name = "preflight-" + UUID.randomUUID();

    public AllocationJob(Shell loginNode, Launch launch) {
        for (String option : launch.slurm().sbatchOptions()) {
            String rule = "must not name another cluster, whose jobs srun cannot enter";
            Require.that(!option.matches("(?s)--clusters?=.*"), "sbatchOptions", option, rule);
        }
        this.client = new SlurmClient(loginNode);
        this.launch = launch;
        this.lifetime = launch.timeLimit()
                .filter(limit -> limit.compareTo(LIFETIME) < 0)
                .orElse(LIFETIME);
        this.directives = BatchScript.render(launch)
                .lines()
                .takeWhile(line -> line.isEmpty() || line.startsWith("#"))
                .filter(line ->
                        line.startsWith("#SBATCH") && !LEFT_OUT.matcher(line).matches())
                .collect(Collectors.joining("\n"));
    }

    /** Submits the job, and waits until it has left the queue. */
    public Allocation start(Duration waitLimit) {
        String id = submit();
        AtomicReference<String> state = new AtomicReference<>("");
        boolean started = WAITER.poller().until(waitLimit, () -> {
            String now = client.stateAndNodes(id);
            state.set(now.strip());
            return !now.matches("(PENDING|CONFIGURING) .*");
        });
        if (!started) {
            String message =
                    "The preflight's job " + id + " was still " + state + " after " + MessageText.duration(waitLimit);
            throw new WaitTimeoutException(
                    message + ", and is cancelled. Allow more time, or ask for less.", waitLimit);
        }
        return new Allocation(client.shell(), id);
    }

    /** Slurm may have queued the job even if sbatch printed no id. */
    private String submit() {
        long minutes = lifetime.minusNanos(1).toMinutes() + 1;
        String script = "#!/bin/sh\n" + directives + "\nexec sleep " + minutes * 60 + "\n";
        List<String> options = new ArrayList<>(GpuType.lookUp(client, launch).options());
        options.addAll(MountNodes.options(client, launch));
        options.addAll(
                List.of("--job-name=" + name, "--time=" + minutes, "--output=/dev/null", "--chdir=/", "--no-requeue"));
        CommandResult reply = client.submit(script, launch.slurm(), options.toArray(String[]::new));
        return SlurmClient.queuedJob(reply)
                .map(SlurmClient.QueuedJob::id)
                .or(() -> client.findByName(name))
                .orElseThrow(() -> new FanfleetException(
                        "Slurm on " + client.shell().name() + " refused a job with the launch's resources: " + reply));
    }

    /** Only logs a failure, so that the caller still gets the report. */
    @Override
    public void close() {
        try {
            Interrupts.deferDuring(() -> client.cancel(Optional.empty(), "--name=" + name));
        } catch (FanfleetException e) {
            String limit = MessageText.duration(lifetime);
            log.warn("A preflight's job may hold nodes for up to {}. Run: scancel --name={}", limit, name, e);
        }
    }
}
