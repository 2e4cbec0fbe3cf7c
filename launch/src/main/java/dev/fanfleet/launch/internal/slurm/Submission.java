package dev.fanfleet.launch.internal.slurm;

import dev.fanfleet.core.Command;
import dev.fanfleet.core.CommandResult;
import dev.fanfleet.core.FanfleetException;
import dev.fanfleet.core.OperationInterruptedException;
import dev.fanfleet.core.OutcomeUnknownException;
import dev.fanfleet.core.internal.text.Resources;
import dev.fanfleet.core.internal.text.Words;
import dev.fanfleet.core.internal.time.Deadline;
import dev.fanfleet.core.internal.time.Interrupts;
import dev.fanfleet.launch.Launch;
import dev.fanfleet.launch.SlurmOptions;
import dev.fanfleet.launch.internal.job.LogPattern;
import dev.fanfleet.launch.internal.script.ExecLimits;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.regex.Pattern;

/** One attempt to hand a launch to sbatch. It is never repeated: after a lost reply, the job is looked for. */
public final class Submission {
    private static final String SUBMIT = Resources.text(Submission.class, "submit.sh");
    private static final int NOT_SENT = 97;
    private static final Pattern DOUBT = Pattern.compile("(?i)timed? ?out|socket|zero bytes|connection|communicat"
            + "|(send|receive) failure|unexpected message|header lengths|insane message");

    private final SlurmClient client;
    private final Launch launch;
    private final String script;
    private final String directory;
    private final String records;

    public Submission(SlurmClient client, Launch launch) {
        this.client = client;
        this.launch = launch;
        this.script = BatchScript.render(launch);
        ExecLimits.checkOnHost(launch, client.shell());
        this.directory = launch.workingDirectory().orElseGet(() -> presentDirectory(client));
        this.records = directory.replaceFirst("/+$", "") + "/.fanfleet/"
                + UUID.randomUUID().toString().replace("-", "");
    }

    /** Asks whether Slurm would take the job, and gives its forecast. Makes no job and no file. */
    public String validate() {
        Dependencies.requireKnown(client, clusters(), launch.slurm().dependencies());
        CommandResult result = client.ask(sbatch(SlurmClient.scrubbed(List.of("sbatch", "--test-only"))));
        if (!result.succeeded()) {
            throw refusal(result);
        }
        return Words.lastLines(result.stdout() + "\n" + result.stderr());
    }

    public SlurmJobHandle submit() {
        Dependencies.requireKnown(client, clusters(), launch.slurm().dependencies());
        try {
            return send();
        } catch (OperationInterruptedException e) {
            Interrupts.deferDuring(() -> withdraw(e));
            throw e;
        }
    }

    private SlurmJobHandle send() {
        CommandResult result;
        try {
            result = client.shell().run(sbatch(submitArguments()));
        } catch (OutcomeUnknownException e) {
            return search(String.valueOf(e.getMessage()));
        }
        Optional<SbatchReply> reply = SbatchReply.parse(result);
        if (reply.isPresent()) {
            return handle(reply.get().id(), reply.get().cluster());
        }
        if (result.exitCode() == NOT_SENT) {
            throw new FanfleetException("Cannot prepare " + directory + " on "
                    + client.shell().name() + ", so nothing was submitted: " + result);
        }
        if (result.succeeded()
                || result.exitCode() > 128
                || DOUBT.matcher(result.stderr()).find()) {
            return search("sbatch gave no job id, and " + Words.quoted((result.stdout() + result.stderr()).strip()));
        }
        return lookUp().orElseThrow(() -> refusal(result));
    }

    private List<String> submitArguments() {
        Optional<String> anchor = Optional.of(directory);
        String file = records + "/job.sbatch";
        List<String> sbatch = new ArrayList<>(List.of("sbatch", "--parsable"));
        if (launch.workingDirectory().isEmpty()) {
            sbatch.add("--output=" + SbatchDirectives.logPath(launch, output(), anchor));
            error().ifPresent(log -> sbatch.add("--error=" + SbatchDirectives.logPath(launch, log, anchor)));
        }
        sbatch.addAll(List.of(file, records));

        List<String> arguments = new ArrayList<>(
                List.of(file, "" + script.getBytes(StandardCharsets.UTF_8).length, records, output().directory()));
        error().ifPresent(log -> arguments.add(log.directory()));
        arguments.addAll(List.of("--", "bash"));
        arguments.addAll(SlurmClient.scrubbed(sbatch));
        return SlurmClient.bash(SUBMIT, "fanfleet", arguments);
    }

    private Command sbatch(List<String> bashArguments) {
        SlurmOptions slurm = launch.slurm();
        List<String> overridden = new ArrayList<>();
        slurm.account().ifPresent(unused -> overridden.add("SBATCH_ACCOUNT"));
        slurm.partition().ifPresent(unused -> overridden.add("SBATCH_PARTITION"));
        slurm.qos().ifPresent(unused -> overridden.add("SBATCH_QOS"));
        slurm.reservation().ifPresent(unused -> overridden.add("SBATCH_RESERVATION"));
        Command.Builder command = client.command("bash", bashArguments).input(script);
        clusters().ifPresent(unused -> command.removeEnvironment("SBATCH_CLUSTERS", "SLURM_CLUSTERS"));
        return command.putEnvironment("ff_overridden", String.join(" ", overridden))
                .build();
    }

    /** A busy controller may take the job in well after sbatch gave up. */
    private SlurmJobHandle search(String symptom) {
        Deadline deadline = client.time().deadline(client.timeLimit());
        while (true) {
            Optional<SlurmJobHandle> found = lookUp();
            if (found.isPresent()) {
                return found.get();
            }
            if (deadline.passed()) {
                throw new OutcomeUnknownException("Job " + Words.quoted(launch.name()) + " may or may not be queued: "
                        + symptom + ". Before submitting again, look for " + records + " in: squeue --me -o '%i %o'");
            }
            deadline.pause(Duration.ofSeconds(2));
        }
    }

    private Optional<SlurmJobHandle> lookUp() {
        String tag = records.substring(records.lastIndexOf('/'));
        Optional<String> cluster = clusters();
        try {
            String listing = client.slurm("squeue", cluster, "--me", "--all", "-h", "--states=all", "--format=%F|%o")
                    .stdout();
            for (String line : listing.lines().toList()) {
                if (line.startsWith("CLUSTER: ")) {
                    cluster = Optional.of(line.substring("CLUSTER: ".length()).strip());
                } else if (line.contains(tag) && line.matches("(?s)\\d+\\|.*")) {
                    return Optional.of(handle(line.substring(0, line.indexOf('|')), cluster));
                }
            }
            return Optional.empty();
        } catch (SlurmClient.UnansweredException e) {
            return Optional.empty();
        }
    }

    /** The caller will never hold this job, so it must not run. */
    private void withdraw(OperationInterruptedException interruption) {
        try {
            lookUp().ifPresent(handle -> new SlurmJob(client, handle).cancel());
        } catch (FanfleetException e) {
            interruption.addSuppressed(e);
        }
    }

    private FanfleetException refusal(CommandResult result) {
        return new FanfleetException("Slurm refused the job " + Words.quoted(launch.name()) + ": "
                + client.failure("sbatch", result).getMessage());
    }

    private SlurmJobHandle handle(String id, Optional<String> cluster) {
        return new SlurmJobHandle(id, cluster, launch.name(), launch.slurm().array(), records, output(), error());
    }

    private LogPattern output() {
        return SbatchDirectives.output(launch).in(directory);
    }

    private Optional<LogPattern> error() {
        return SbatchDirectives.error(launch).map(log -> log.in(directory));
    }

    private Optional<String> clusters() {
        return launch.slurm().sbatchOptions().stream()
                .filter(option -> option.matches("--clusters?=.*"))
                .map(option -> option.substring(option.indexOf('=') + 1))
                .reduce((first, second) -> second);
    }

    private static String presentDirectory(SlurmClient client) {
        CommandResult result = client.ask(client.command("pwd", List.of("-P")).build());
        if (!result.succeeded() || !result.stdout().startsWith("/")) {
            throw new FanfleetException(
                    "Cannot tell where " + client.shell().name() + " starts (" + result + "). Set workingDirectory.");
        }
        return result.stdout().replaceFirst("\n\\z", "");
    }
}
