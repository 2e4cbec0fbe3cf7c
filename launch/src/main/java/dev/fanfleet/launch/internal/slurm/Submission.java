package dev.fanfleet.launch.internal.slurm;

import dev.fanfleet.core.CommandResult;
import dev.fanfleet.core.FanfleetException;
import dev.fanfleet.core.OperationInterruptedException;
import dev.fanfleet.core.OutcomeUnknownException;
import dev.fanfleet.core.internal.text.MessageText;
import dev.fanfleet.core.internal.time.Interrupts;
import dev.fanfleet.core.internal.time.Poller;
import dev.fanfleet.core.internal.value.Require;
import dev.fanfleet.launch.Launch;
import dev.fanfleet.launch.internal.job.LogPattern;
import dev.fanfleet.launch.internal.slurm.SlurmClient.QueuedJob;
import dev.fanfleet.launch.internal.task.ExecLimits;
import dev.fanfleet.launch.internal.task.WorkingDirectory;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Gives one launch to sbatch. sbatch is never run twice: if its reply is lost, the queue is searched for the job. */
public final class Submission {
    /** Errors of sbatch after which the controller may still have queued the job. */
    private static final Pattern LOST_REPLY = Pattern.compile("(?i)timed? ?out|socket|zero bytes|connection|communicat"
            + "|(send|receive) failure|unexpected message|header lengths|insane message");

    private static final Pattern NO_CONTROLLER =
            Pattern.compile("Unable to contact slurm controller|backup controller in standby mode");

    private final SlurmClient client;
    private final Launch launch;
    private final String script;
    private final GpuType gpuType;

    /** What the script leaves to sbatch's command line, because it depends on the site. */
    private final List<String> siteOptions;

    private final String directory;
    private final LogPattern output;
    private final Optional<LogPattern> error;

    /** Names the directory of the script and the result files, and so identifies the job even if its id is reused. */
    private final String tag;

    public Submission(SlurmClient client, Launch launch) {
        this(client, launch, UUID.randomUUID().toString().replace("-", ""), Optional.empty());
    }

    /** A runner chooses the tag, 32 hexadecimal digits, so that it can find the job even if it dies while submitting. */
    public Submission(SlurmClient client, Launch launch, String tag, Optional<Duration> goAheadLimit) {
        this.tag = tag;
        this.client = client;
        this.launch = launch;
        this.script = BatchScript.render(launch, goAheadLimit);
        ExecLimits.checkOnHost(launch, client.shell());
        this.gpuType = GpuType.lookUp(client, launch);
        this.siteOptions = Stream.concat(gpuType.options().stream(), MountNodes.options(client, launch).stream())
                .toList();
        Launch resolved = WorkingDirectory.resolve(launch, client.shell());
        this.directory = resolved.workingDirectory().orElseGet(() -> currentDirectory(client));
        this.output = SbatchDirectives.output(resolved).in(directory);
        this.error = resolved.errorFile()
                .map(pattern -> LogPattern.of(pattern, launch.name()).in(directory));
    }

    /** Asks whether Slurm would accept the job, and returns its estimate of the start. Creates no job and no file. */
    public String validate() {
        requireKnownDependencies();
        CommandResult reply = client.testOnly(script, launch.slurm(), siteOptions);
        if (!reply.succeeded()) {
            throw refusal(reply);
        }
        return MessageText.lastLines(reply.stdout() + "\n" + reply.stderr());
    }

    public SlurmJobHandle submit(Poller poller) {
        requireKnownDependencies();
        try {
            QueuedJob job = send(poller);
            return handle(job.id(), job.cluster());
        } catch (OperationInterruptedException e) {
            Interrupts.deferDuring(() -> cancelAfter(e));
            throw e;
        }
    }

    private SlurmJobHandle handle(String id, Optional<String> cluster) {
        return new SlurmJobHandle(id, cluster, launch.name(), launch.slurm().array(), records(), output, error);
    }

    private QueuedJob send(Poller poller) {
        CommandResult reply;
        try {
            reply = runSbatch();
        } catch (OutcomeUnknownException e) {
            return search(poller, String.valueOf(e.getMessage()));
        }
        Optional<QueuedJob> job = SlurmClient.queuedJob(reply);
        if (job.isPresent()) {
            return job.get();
        }
        if (reply.exitCode() == SlurmClient.NOT_SENT) {
            throw new FanfleetException("Cannot prepare " + directory + " on "
                    + client.shell().name() + ", so nothing was submitted: " + reply);
        }
        boolean killed = reply.exitCode() > 128;
        if (reply.succeeded() || killed || LOST_REPLY.matcher(reply.stderr()).find()) {
            return search(
                    poller,
                    "sbatch gave no job id, and " + MessageText.quoted((reply.stdout() + reply.stderr()).strip()));
        }
        return findInQueue().orElseThrow(() -> refusal(reply));
    }

    private CommandResult runSbatch() {
        String file = records() + "/job.sbatch";
        List<String> directories = new ArrayList<>(List.of(records(), output.directory()));
        error.ifPresent(log -> directories.add(log.directory()));
        List<String> arguments = new ArrayList<>(siteOptions);
        if (launch.workingDirectory().filter(WorkingDirectory::isUnderHome).isPresent()) {
            arguments.add("--chdir=" + directory);
        }
        if (WorkingDirectory.absolute(launch).isEmpty() || WorkingDirectory.hasLogUnderHome(launch)) {
            // The script cannot name these paths in full, and Slurm would expand any percent sign in the directory's
            // name.
            arguments.add("--output=" + SbatchDirectives.logPath(launch, output));
            error.ifPresent(log -> arguments.add("--error=" + SbatchDirectives.logPath(launch, log)));
        }
        arguments.addAll(List.of(file, records()));
        return client.submitFile(
                handle("0", Optional.empty()).text(), script, launch.slurm(), file, directories, arguments);
    }

    /** A busy controller may queue the job long after sbatch has given up. */
    private QueuedJob search(Poller poller, String symptom) {
        return poller.poll(client.timeLimit(), this::findInQueue)
                .orElseThrow(() -> new OutcomeUnknownException(
                        "Job " + MessageText.quoted(launch.name()) + " may or may not be queued: " + symptom
                                + ". Before submitting again, look for " + records() + " in: squeue --me -o '%i %o'"));
    }

    private Optional<QueuedJob> findInQueue() {
        try {
            return client.findByScript(SlurmClient.clusters(launch.slurm()), "/" + tag);
        } catch (SlurmClient.TransientException e) {
            return Optional.empty();
        }
    }

    /** Cancels the job after an interrupted submit, because the caller gets no handle for it. */
    private void cancelAfter(OperationInterruptedException interruption) {
        try {
            findInQueue().ifPresent(job -> client.cancel(job.cluster(), job.id()));
        } catch (FanfleetException e) {
            interruption.addSuppressed(e);
        }
    }

    /** Slurm treats a dependency on a job that it has forgotten as met, even {@code afterok} on one that failed. */
    private void requireKnownDependencies() {
        List<String> needed = launch.slurm().dependencies().stream()
                .filter(condition -> condition.matches("after(ok|notok|corr):.*"))
                .flatMap(condition -> Arrays.stream(condition.split(":")).skip(1))
                .map(SlurmJobHandle::number)
                .toList();
        if (needed.isEmpty()) {
            return;
        }
        SlurmListing queue = client.queue(SlurmClient.clusters(launch.slurm()), String.join(",", needed));
        String rule =
                "must be one that Slurm still lists (for an older one, check its result and leave the condition out)";
        needed.forEach(job -> Require.that(queue.lists(job), "a job in dependencies", job, rule));
    }

    private FanfleetException refusal(CommandResult reply) {
        String message = "Slurm refused the job " + MessageText.quoted(launch.name()) + ": "
                + client.failure("sbatch", reply).getMessage() + gpuType.advice();
        return NO_CONTROLLER.matcher(reply.stderr()).find()
                ? new SlurmClient.TransientException(message, null)
                : new FanfleetException(message);
    }

    private String records() {
        return directory.replaceFirst("/+$", "") + "/.fanfleet/" + tag;
    }

    private static String currentDirectory(SlurmClient client) {
        CommandResult result = client.query(client.command("pwd", "-P").build());
        if (!result.succeeded() || !result.stdout().startsWith("/")) {
            throw new FanfleetException("Cannot find the current directory on "
                    + client.shell().name() + " (" + result + "). Set workingDirectory.");
        }
        return result.stdout().replaceFirst("\n\\z", "");
    }
}
