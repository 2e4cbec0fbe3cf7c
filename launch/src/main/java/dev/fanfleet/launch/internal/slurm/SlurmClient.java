package dev.fanfleet.launch.internal.slurm;

import dev.fanfleet.accelerators.Vendor;
import dev.fanfleet.accelerators.internal.profile.VendorProfile;
import dev.fanfleet.core.Command;
import dev.fanfleet.core.CommandResult;
import dev.fanfleet.core.FanfleetException;
import dev.fanfleet.core.HostUnreachableException;
import dev.fanfleet.core.OutcomeUnknownException;
import dev.fanfleet.core.Shell;
import dev.fanfleet.core.Size;
import dev.fanfleet.core.internal.text.Resources;
import dev.fanfleet.launch.HostList;
import dev.fanfleet.launch.SlurmOptions;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Runs every Slurm command that Fanfleet sends to a login node, and reads the replies. Each command goes through
 * {@code clean-environment.sh}. None is repeated here: that is the caller's decision.
 *
 * @param timeLimit how long one command may take
 */
public record SlurmClient(Shell shell, Duration timeLimit) {
    public static final Duration DEFAULT_TIME_LIMIT = Duration.ofMinutes(1);

    /** The exit code with which {@link #submitFile} reports that sbatch was never run. */
    static final int NOT_SENT = 97;

    private static final int COMMAND_NOT_FOUND = 127;
    private static final String CLEAN_ENVIRONMENT = Resources.text(SlurmClient.class, "clean-environment.sh");
    private static final String SUBMIT = Resources.text(SlurmClient.class, "submit.sh");
    private static final Pattern SUBMITTED =
            Pattern.compile("(?m)^Submitted batch job (\\d+)(?: on cluster (\\S+))?\\s*$");
    private static final Pattern PARSABLE = Pattern.compile("(?m)^(\\d+)(?:;(\\S+))?\\s*$");

    /** The variables that list a parent job's devices. Those with a fixed value say nothing about the parent. */
    private static final String DEVICE_VARIABLES = Vendor.values().stream()
            .map(VendorProfile::of)
            .flatMap(vendor -> vendor.deviceVariables().stream()
                    .filter(name -> !vendor.fixedEnvironment().containsKey(name)))
            .collect(Collectors.joining(" "));

    public SlurmClient(Shell shell) {
        this(shell, DEFAULT_TIME_LIMIT);
    }

    /** A job that Slurm has accepted. */
    public record QueuedJob(String id, Optional<String> cluster) {}

    /** A query failed, and may work if it is repeated later. */
    public static final class TransientException extends FanfleetException {
        private static final long serialVersionUID = 1L;

        TransientException(String message, @Nullable Throwable cause) {
            super(message, cause);
        }
    }

    /** Creates the directories, saves the job's handle and its script as files, and gives the script to sbatch. */
    CommandResult submitFile(
            String handle,
            String script,
            SlurmOptions options,
            String file,
            List<String> directories,
            List<String> arguments) {
        int bytes = script.getBytes(StandardCharsets.UTF_8).length;
        Command.Builder command = command("bash", "--norc", "-c", SUBMIT, "fanfleet", file, "" + bytes)
                .addArguments(directories)
                .addArguments("--", "bash")
                .addArguments(slurm("sbatch", "--parsable").build().arguments())
                .addArguments(arguments);
        return shell.run(withScript(command, handle + "\n" + script, options));
    }

    /** Gives the script to sbatch on its standard input. */
    public CommandResult submit(String script, SlurmOptions options, String... arguments) {
        return shell.run(withScript(slurm("sbatch", "--parsable").addArguments(arguments), script, options));
    }

    /** Asks whether Slurm would accept the script. Creates no job and no file. */
    CommandResult testOnly(String script, SlurmOptions options, List<String> arguments) {
        return query(withScript(slurm("sbatch", "--test-only").addArguments(arguments), script, options));
    }

    /** Reads the reply of sbatch. A site's wrapper may add banners to it, and may drop {@code --parsable}. */
    public static Optional<QueuedJob> queuedJob(CommandResult reply) {
        return lastMatch(SUBMITTED, reply.stdout())
                .or(() -> reply.succeeded() ? lastMatch(PARSABLE, reply.stdout()) : Optional.empty())
                .map(match -> new QueuedJob(match.group(1), Optional.ofNullable(match.group(2))));
    }

    /** Searches the user's jobs for one whose script has this text in its path. */
    Optional<QueuedJob> findByScript(Optional<String> clusters, String pathPart) {
        CommandResult reply = query(clusters, "squeue", "--me", "--all", "-h", "--states=all", "--format=%F|%o");
        return withScriptPath(reply, clusters, pathPart).stream().findFirst();
    }

    /** The user's jobs that have not yet left their nodes or the queue, and whose script has this text in its path. */
    public List<QueuedJob> liveJobs(SlurmOptions options, String pathPart) {
        CommandResult reply = require("squeue", clusters(options), "--me", "--all", "-h", "--format=%F|%o");
        return withScriptPath(reply, clusters(options), pathPart);
    }

    private static List<QueuedJob> withScriptPath(CommandResult listing, Optional<String> clusters, String pathPart) {
        List<QueuedJob> jobs = new ArrayList<>();
        Optional<String> cluster = clusters;
        for (String line : listing.stdout().lines().toList()) {
            if (line.startsWith("CLUSTER: ")) {
                cluster = Optional.of(line.substring("CLUSTER: ".length()).strip());
            } else if (line.contains(pathPart) && line.matches("(?s)\\d+\\|.*")) {
                jobs.add(new QueuedJob(line.substring(0, line.indexOf('|')), cluster));
            }
        }
        return jobs;
    }

    /** The user's jobs that have not ended, each as its number, a bar and the path of its script. */
    List<String> scriptsOfLiveJobs() {
        return require("squeue", Optional.empty(), "--me", "--all", "-h", "--format=%F|%o")
                .stdout()
                .lines()
                .toList();
    }

    /** Those of the hosts that are down or do not answer the controller. */
    public List<String> downHosts(Optional<String> cluster, List<String> hosts) {
        String nodes = "--nodes=" + HostList.compress(hosts);
        return nodesIn("down\\S*|\\S+\\*", require("sinfo", cluster, "--all", "-h", "--Node", nodes, "--format=%N %t"));
    }

    /** The nodes that these options could get, but that are down, drained or silent. */
    public List<String> nodesOutOfService(SlurmOptions options) {
        return nodesIn(
                "(down|drain|drng|fail|boot|maint)\\S*|\\S+\\*",
                require("sinfo", clusters(options), partitions(options), "-h", "--Node", "--format=%N %t"));
    }

    private static List<String> nodesIn(String states, CommandResult listing) {
        return listing.stdout()
                .lines()
                .filter(line -> line.matches("\\S+ (" + states + ")"))
                .map(line -> line.substring(0, line.indexOf(' ')))
                .distinct()
                .toList();
    }

    private static String partitions(SlurmOptions options) {
        return options.partition().map(names -> "--partition=" + names).orElse("--all");
    }

    /** Keeps a pending job from starting, or lets it start again. Harmless if the job has ended. */
    public void setHold(Optional<String> cluster, String id, boolean held) {
        CommandResult reply = query(cluster, "scontrol", held ? "uhold" : "release", id);
        if (!reply.succeeded() && !reply.stderr().matches("(?is).*(invalid job id|already (finished|complet)).*")) {
            throw failure("scontrol", reply);
        }
    }

    private CommandResult require(String program, Optional<String> cluster, String... arguments) {
        CommandResult reply = query(cluster, program, arguments);
        if (!reply.succeeded()) {
            throw failure(program, reply);
        }
        return reply;
    }

    /** The id of a pending or running job with this name. */
    public Optional<String> findByName(String name) {
        CommandResult reply = run("squeue", "--noheader", "--all", "--name=" + name, "--format=%A");
        return reply.stdout().lines().filter(line -> line.matches("\\d+")).findFirst();
    }

    /** What squeue lists for these job ids, which are separated by commas. */
    SlurmListing queue(Optional<String> cluster, String ids) {
        String format = "--Format=" + SlurmListing.QUEUE_FORMAT;
        CommandResult reply = query(cluster, "squeue", "-h", "--all", "--states=all", "--jobs=" + ids, format);
        if (!reply.succeeded() && !reply.stderr().contains("Invalid job id")) {
            throw failure("squeue", reply);
        }
        return SlurmListing.ofQueue(reply.stdout());
    }

    /** What sacct lists for these job ids. Many sites have no accounting, so a failure gives an empty listing. */
    SlurmListing accounting(Optional<String> cluster, String ids) {
        CommandResult reply = sacct(cluster, ids, SlurmListing.ACCOUNTING_FORMAT);
        if (reply.stderr().contains("Invalid field")) {
            reply = sacct(cluster, ids, SlurmListing.OLDER_ACCOUNTING_FORMAT);
        }
        return reply.succeeded()
                ? SlurmListing.ofAccounting(reply.stdout())
                : SlurmListing.failed("sacct failed with " + reply);
    }

    /** The generic resources of the nodes that these options can get, as sinfo lists them. Empty if it does not answer. */
    String genericResources(SlurmOptions options) {
        CommandResult reply = query(clusters(options), "sinfo", "-h", partitions(options), "--format=%G");
        return reply.succeeded() ? reply.stdout() : "";
    }

    /** The name, host name and address of each node. */
    List<List<String>> nodeAliases(SlurmOptions options) {
        return require("sinfo", clusters(options), "--all", "-h", "--Node", "--format=%N|%n|%o")
                .stdout()
                .lines()
                .filter(line -> line.matches("[^ |]+(\\|[^ |]+){2}"))
                .map(line -> List.of(line.split("\\|")))
                .toList();
    }

    /** A job's state, a space, and then its node list if it is running or else Slurm's reason. */
    public String stateAndNodes(String id) {
        CommandResult reply = run("squeue", "--noheader", "--states=all", "--jobs=" + id, "--format=%A|%T|%R");
        return reply.stdout()
                .lines()
                .map(line -> line.strip().split("\\|", 3))
                .filter(fields -> fields.length == 3 && fields[0].equals(id))
                .map(fields -> fields[1] + " " + fields[2])
                .findFirst()
                .orElseThrow(() -> new FanfleetException("Slurm on " + shell.name() + " does not list job " + id + " ("
                        + reply + "). Check the id with squeue."));
    }

    /** What scontrol knows of a job, with each node's share. Empty if it does not answer. */
    public String details(String id) {
        return run("scontrol", "--details", "show", "job", id).stdout();
    }

    /**
     * Runs a command's words, with its input and limits, on one node of a running job, beside the job's own steps.
     *
     * @param options further options of srun
     */
    public CommandResult runPreflightStep(String id, String node, List<String> options, Command command) {
        return shell.run(slurm("srun", "--jobid=" + id, "--nodelist=" + node, "--nodes=1", "--ntasks=1")
                .addArguments("--overlap", "--mpi=none", "--export=ALL", "--quiet", "--job-name=preflight")
                .addArguments(options)
                .addArguments("env", "FANFLEET_PREFLIGHT_STEP=1", command.program())
                .addArguments(command.arguments())
                .input(command.input())
                .timeLimit(command.timeLimit())
                .outputLimit(command.outputLimit())
                .build());
    }

    /** Cancels a job by its id, or by {@code --name=NAME}. */
    public void cancel(Optional<String> cluster, String job) {
        CommandResult reply = query(cluster, "scancel", job);
        if (!reply.succeeded()) {
            throw failure("scancel " + job, reply);
        }
    }

    /** Starts any command for the login node, with this client's limits. */
    Command.Builder command(String program, String... arguments) {
        return Command.builder(program)
                .addArguments(arguments)
                .timeLimit(timeLimit)
                .outputLimit(Size.mebibytes(256));
    }

    /** Runs a command that is safe to repeat, so that a lost connection or reply is a transient error. */
    CommandResult query(Command command) {
        try {
            return shell.run(command);
        } catch (HostUnreachableException | OutcomeUnknownException e) {
            throw new TransientException("Cannot ask Slurm: " + e.getMessage(), e);
        }
    }

    private CommandResult query(Optional<String> cluster, String program, String... arguments) {
        Command.Builder command = slurm(program);
        cluster.ifPresent(name -> command.addArguments("--clusters=" + name));
        return query(command.addArguments(arguments).build());
    }

    FanfleetException failure(String program, CommandResult reply) {
        String message = program + " failed on " + shell.name() + " with " + reply;
        return reply.exitCode() == COMMAND_NOT_FOUND
                ? new FanfleetException(message + ". Slurm's commands must be on the PATH of a non-interactive shell.")
                : new TransientException(message, null);
    }

    /** The value of {@code --clusters}, if the launch passes that option to sbatch. */
    static Optional<String> clusters(SlurmOptions options) {
        return options.sbatchOptions().stream()
                .filter(option -> option.matches("--clusters?=.*"))
                .map(option -> option.substring(option.indexOf('=') + 1))
                .reduce((first, second) -> second);
    }

    /** Without {@code --duplicates}, a later job with the same id would hide ours. */
    private CommandResult sacct(Optional<String> cluster, String ids, String format) {
        return query(cluster, "sacct", "-nP", "--allocations", "--duplicates", "--jobs=" + ids, "--format=" + format);
    }

    private CommandResult run(String... words) {
        return shell.run(slurm(words).build());
    }

    /** Without {@code --norc}, a bash that sshd starts would read the user's start-up files. */
    private Command.Builder slurm(String... words) {
        return command("bash", "--norc", "-c", CLEAN_ENVIRONMENT, "fanfleet", DEVICE_VARIABLES)
                .addArguments(words);
    }

    /** A site's SBATCH_ variable would override an #SBATCH line, so it is removed where the launch sets that option. */
    private static Command withScript(Command.Builder sbatch, String script, SlurmOptions options) {
        List<String> overridden = new ArrayList<>();
        options.account().ifPresent(unused -> overridden.add("SBATCH_ACCOUNT"));
        options.partition().ifPresent(unused -> overridden.add("SBATCH_PARTITION"));
        options.qos().ifPresent(unused -> overridden.add("SBATCH_QOS"));
        options.reservation().ifPresent(unused -> overridden.add("SBATCH_RESERVATION"));
        clusters(options).ifPresent(unused -> sbatch.removeEnvironment("SBATCH_CLUSTERS", "SLURM_CLUSTERS"));
        sbatch.putEnvironment("ff_overridden", String.join(" ", overridden));
        return sbatch.input(script).build();
    }

    private static Optional<MatchResult> lastMatch(Pattern pattern, String text) {
        return pattern.matcher(text).results().reduce((first, second) -> second);
    }
}
