package dev.fanfleet.launch;

import static java.util.Map.entry;

import dev.fanfleet.core.InvalidValueException;
import dev.fanfleet.core.internal.value.Require;
import dev.fanfleet.launch.internal.slurm.ArrayIndices;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Validates {@link SlurmOptions}. */
final class SlurmOptionRules {
    private static final String OPTION = "(?s)--[a-z][a-z0-9_-]*(=.+)?";
    private static final String DEPENDENCY = "singleton|after[a-z]*(:\\d+(_\\d+)?(\\+\\d+)?)+";
    private static final Duration LONGEST_WARNING = Duration.ofSeconds(65_535);

    /** Options that would silently override the script's own, each with the method to call instead. */
    private static final Map<String, String> METHODS = Map.ofEntries(
            entry("job-name", "name"),
            entry("nodes", "nodes"),
            entry("ntasks", "tasksPerNode"),
            entry("ntasks-per-node", "tasksPerNode"),
            entry("ntasks-per-gpu", "tasksPerNode"),
            entry("cpus-per-task", "cpusPerTask"),
            entry("mem", "memoryPerNode"),
            entry("time", "timeLimit"),
            entry("chdir", "workingDirectory"),
            entry("output", "outputFile"),
            entry("error", "errorFile"),
            entry("export", "putEnvironment"),
            entry("export-file", "putEnvironment"),
            entry("wrap", "command"),
            entry("mpi", "mpi"),
            entry("gpus", "totalGpus"),
            entry("gpus-per-node", "devices"),
            entry("gpus-per-task", "devicesPerTask"),
            entry("gpu-bind", "pinDevices"),
            entry("account", "account"),
            entry("partition", "partition"),
            entry("qos", "qos"),
            entry("reservation", "reservation"),
            entry("constraint", "constraint"),
            entry("nodelist", "nodeList"),
            entry("exclude", "excludedNodes"),
            entry("array", "array"),
            entry("dependency", "addDependencies"),
            entry("signal", "warningTime"),
            entry("wait", "Job.await"),
            entry("test-only", "Slurm.validate"));

    /** With these, sbatch or srun exits with 0 and has run nothing, or does not print the job's id. */
    private static final Set<String> UNUSABLE = Set.of("help", "usage", "version", "quiet");

    private SlurmOptionRules() {}

    static void check(SlurmOptions options) {
        options.account().ifPresent(account -> Require.name("account", account));
        options.partition().ifPresent(partition -> Require.name("partition", partition));
        options.qos().ifPresent(qos -> Require.name("qos", qos));
        options.reservation().ifPresent(reservation -> Require.name("reservation", reservation));
        options.constraint().ifPresent(constraint -> Require.name("constraint", constraint));
        options.array()
                .ifPresent(indices ->
                        ArrayIndices.check(indices, options.elements().size()));
        for (String dependency : options.dependencies()) {
            Require.that(dependency.matches(DEPENDENCY), "dependencies", dependency, "must be like afterok:41");
        }
        checkNodes(options);
        checkResources(options);
        checkWarning(options);
        options.sbatchOptions().forEach(option -> checkPassed("sbatchOptions", option));
        options.srunOptions().forEach(option -> checkPassed("srunOptions", option));
    }

    /** The first of these options that is passed through to sbatch. */
    static Optional<String> passed(SlurmOptions options, String... names) {
        return options.sbatchOptions().stream()
                .filter(option -> List.of(names).contains(name(option)))
                .findFirst();
    }

    private static void checkNodes(SlurmOptions options) {
        Set<String> excluded = hosts("excludedNodes", options.excludedNodes());
        for (String host : hosts("nodeList", options.nodeList())) {
            Require.that(!excluded.contains(host), "a node in nodeList", host, "must not be in excludedNodes too");
        }
    }

    private static Set<String> hosts(String field, Optional<String> hostList) {
        if (hostList.isEmpty()) {
            return Set.of();
        }
        // Slurm takes a value with a slash as the name of a file.
        Require.that(hostList.get().matches("\\w[\\w.,\\[\\]-]*"), field, hostList.get(), "must be a host list");
        try {
            return new HashSet<>(HostList.expand(hostList.get()));
        } catch (InvalidValueException e) {
            throw new InvalidValueException(field + ": " + e.getMessage());
        }
    }

    private static void checkResources(SlurmOptions options) {
        options.deviceResource()
                .ifPresent(resource -> Require.that(
                        resource.matches("\\w+(:[\\w.+-]+)?"), "deviceResource", resource, "must be like gpu:h100"));
        options.totalGpus().ifPresent(gpus -> Require.positive("totalGpus", gpus));
        options.mpsUnits().ifPresent(units -> Require.positive("mpsUnits", units));
        options.shards().ifPresent(shards -> {
            Require.positive("shards", shards);
            Require.that(options.mpsUnits().isEmpty(), "shards", shards, "cannot be set with mpsUnits");
        });
    }

    private static void checkWarning(SlurmOptions options) {
        options.warningTime().ifPresent(time -> {
            boolean inRange = time.toSeconds() >= 1 && time.compareTo(LONGEST_WARNING) <= 0;
            Require.that(inRange, "warningTime", time, "must be from 1 to 65,535 seconds");
        });
        int limit = options.requeueLimit();
        Require.that(limit >= 0, "requeueLimit", limit, "must not be negative");
        if (options.timeOutIfWarned()) {
            boolean applies = options.warningTime().isPresent() && limit == 0;
            Require.that(applies, "timeOutIfWarned", true, "needs a warningTime and no requeueLimit");
        }
        if (limit > 0) {
            Require.that(options.warningTime().isPresent(), "requeueLimit", limit, "must be 0 without a warningTime");
            passed(options, "no-requeue").ifPresent(option -> {
                throw Require.refusal("requeueLimit", limit, "must be 0 with " + option);
            });
        }
    }

    private static void checkPassed(String field, String option) {
        // Only the name is shown: the value of --export would be an environment value.
        String name = name(option);
        // Slurm accepts any prefix of an option's name.
        METHODS.keySet().stream()
                .filter(known -> !name.isEmpty() && known.startsWith(name))
                .sorted()
                .findFirst()
                .ifPresent(known -> {
                    throw Require.refusal(field, "--" + name, "must leave this to " + METHODS.get(known) + "(..)");
                });
        Require.line(field, option);
        Require.that(option.matches(OPTION), field, option, "must be --name or --name=value");
        Require.that(!UNUSABLE.contains(name), field, option, "must let the job run and report its id");
    }

    private static String name(String option) {
        return option.replaceFirst("^--", "").replaceFirst("(?s)=.*", "");
    }
}
