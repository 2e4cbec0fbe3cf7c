package dev.fanfleet.launch.preflight.internal.job;

import dev.fanfleet.core.Command;
import dev.fanfleet.core.CommandResult;
import dev.fanfleet.core.FanfleetException;
import dev.fanfleet.core.Shell;
import dev.fanfleet.core.WaitTimeoutException;
import dev.fanfleet.core.internal.text.Words;
import dev.fanfleet.core.internal.time.Deadline;
import dev.fanfleet.core.internal.time.Interrupts;
import dev.fanfleet.core.internal.time.Timekeeper;
import dev.fanfleet.core.internal.value.Require;
import dev.fanfleet.launch.Launch;
import dev.fanfleet.launch.Slurm;
import dev.fanfleet.launch.internal.slurm.SbatchReply;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A job that asks for a launch's resources and only sleeps. It writes no file, and ends by itself if it is forgotten. */
public final class AllocationJob implements AutoCloseable {
    private static final Logger log = LoggerFactory.getLogger(AllocationJob.class);
    private static final Duration LIFETIME = Duration.ofMinutes(10);
    private static final Duration LONGEST_PAUSE = Duration.ofSeconds(5);
    private static final Set<String> WAITING = Set.of("PENDING", "CONFIGURING");
    /** What concerns the launch's own run, and not its resources. */
    private static final Pattern LEFT_OUT = Pattern.compile(
            "#SBATCH --(array|begin|chdir|deadline|dependency|error|hold|input"
                    + "|job-name|kill-on-invalid-dep|mail-\\w+|open-mode|output|requeue|signal|time|time-min|wait)(=.*)?");

    private final Shell loginNode;
    private final List<String> directives;
    private final Duration lifetime;
    /** The job is cancelled by name, which works even if sbatch's reply never came. */
    private final String name = "preflight-" + UUID.randomUUID();

    public AllocationJob(Shell loginNode, Launch launch) {
        launch.slurm()
                .sbatchOptions()
                .forEach(option -> Require.that(
                        !option.startsWith("--cluster=") && !option.startsWith("--clusters="),
                        "sbatchOptions",
                        option,
                        "must not name another cluster, whose jobs srun cannot enter"));
        this.loginNode = loginNode;
        this.lifetime = launch.timeLimit()
                .filter(limit -> limit.compareTo(LIFETIME) < 0)
                .orElse(LIFETIME);
        this.directives = Slurm.on(loginNode)
                .script(launch)
                .lines()
                .takeWhile(line -> line.isEmpty() || line.startsWith("#"))
                .filter(line ->
                        line.startsWith("#SBATCH") && !LEFT_OUT.matcher(line).matches())
                .toList();
    }

    public Allocation start(Duration waitLimit) {
        Allocation allocation = submit();
        Deadline deadline = Timekeeper.SYSTEM.deadline(waitLimit);
        Duration pause = Duration.ofMillis(200);
        for (Allocation.State state = allocation.state(); WAITING.contains(state.name()); state = allocation.state()) {
            if (deadline.passed()) {
                throw new WaitTimeoutException(
                        "The preflight's job " + allocation.jobId() + " was still " + state + " after "
                                + Words.duration(waitLimit) + ", and is withdrawn. Allow more time, or ask for less.",
                        waitLimit);
            }
            deadline.pause(pause);
            pause = Collections.min(List.of(pause.multipliedBy(2), LONGEST_PAUSE));
        }
        return allocation;
    }

    private Allocation submit() {
        long minutes = lifetime.minusNanos(1).toMinutes() + 1;
        Command.Builder sbatch = Allocation.slurm("sbatch", "--parsable", "--job-name=" + name, "--time=" + minutes)
                .addArguments("--output=/dev/null", "--chdir=/", "--no-requeue")
                .input("#!/bin/sh\n" + String.join("\n", directives) + "\nexec sleep " + minutes * 60 + "\n");
        // A site's default in the environment would beat the script.
        Stream.of("account", "partition", "qos", "reservation")
                .filter(option -> directives.stream().anyMatch(line -> line.startsWith("#SBATCH --" + option + "=")))
                .forEach(option -> sbatch.removeEnvironment("SBATCH_" + option.toUpperCase(Locale.ROOT)));
        CommandResult result = loginNode.run(sbatch.build());
        return SbatchReply.parse(result)
                .map(SbatchReply::id)
                .or(this::lookUp)
                .map(id -> new Allocation(loginNode, id))
                .orElseThrow(() -> new FanfleetException(
                        "Slurm on " + loginNode.name() + " refused a job with the launch's resources: " + result));
    }

    /** Slurm may have taken the job though sbatch gave no id. */
    private Optional<String> lookUp() {
        return loginNode
                .run(Allocation.slurm("squeue", "--noheader", "--all", "--name=" + name, "--format=%A")
                        .build())
                .stdout()
                .lines()
                .filter(line -> line.matches("\\d+"))
                .findFirst();
    }

    /** A failure here must not cost the caller the report. */
    @Override
    public void close() {
        Interrupts.deferDuring(() -> {
            try {
                CommandResult result = loginNode.run(
                        Allocation.slurm("scancel", "--name=" + name).build());
                if (!result.succeeded()) {
                    throw new FanfleetException(result.toString());
                }
            } catch (FanfleetException e) {
                log.warn(
                        "A preflight's job may hold nodes for up to {}. Run: scancel --name={}",
                        Words.duration(lifetime),
                        name,
                        e);
            }
        });
    }
}
