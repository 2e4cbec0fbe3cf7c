package dev.fanfleet.launch.internal.slurm;

import dev.fanfleet.accelerators.DeviceSelector;
import dev.fanfleet.core.internal.value.Require;
import dev.fanfleet.launch.Launch;
import dev.fanfleet.launch.SlurmOptions;
import dev.fanfleet.launch.internal.job.LogPattern;
import dev.fanfleet.launch.internal.script.RankLayout;
import java.util.Locale;
import java.util.Optional;
import java.util.OptionalInt;

/** The {@code #SBATCH} lines of a launch, and the one place that quotes text for them. */
final class SbatchDirectives {
    private static final long MEBIBYTE = 1 << 20;

    private final StringBuilder lines = new StringBuilder();

    private SbatchDirectives() {}

    static String render(Launch launch) {
        SbatchDirectives directives = new SbatchDirectives();
        directives.shape(launch);
        directives.devices(launch);
        directives.files(launch);
        directives.site(launch.slurm());
        directives.schedule(launch.slurm());
        directives.keepEarlierAttempts(launch);
        for (String option : launch.slurm().sbatchOptions()) {
            String[] parts = option.substring(2).split("=", 2);
            if (parts.length == 1) {
                directives.flag(parts[0]);
            } else {
                directives.add(parts[0], parts[1]);
            }
        }
        return directives.lines.toString();
    }

    static LogPattern output(Launch launch) {
        return LogPattern.of(launch.outputFile().orElse("%x-%j.out"), launch.name());
    }

    static Optional<LogPattern> error(Launch launch) {
        return launch.errorFile().map(pattern -> LogPattern.of(pattern, launch.name()));
    }

    /** A relative log would be read together with the directory's name, in which Slurm expands percent signs too. */
    static String logPath(Launch launch, LogPattern log, Optional<String> directory) {
        String path = directory
                .map(log::in)
                .orElse(log)
                .forSlurm(launch.slurm().array().isPresent());
        Require.that(
                !path.contains("\\"),
                "the log's path (workingDirectory with outputFile or errorFile)",
                path,
                "must not hold a backslash, which Slurm drops");
        return path;
    }

    /** Slurm's srun sizes the step by the processes that it starts. */
    static OptionalInt cpusPerProcess(Launch launch) {
        int ranks = launch.tasksPerNode() / RankLayout.processesPerNode(launch);
        return launch.cpusPerTask().stream().map(cpus -> cpus * ranks).findFirst();
    }

    private void shape(Launch launch) {
        add("job-name", launch.name());
        add("nodes", launch.nodes());
        add("ntasks-per-node", RankLayout.processesPerNode(launch));
        cpusPerProcess(launch).ifPresent(cpus -> add("cpus-per-task", cpus));
        launch.memoryPerNode().ifPresent(memory -> add("mem", ((memory.toBytes() - 1) / MEBIBYTE + 1) + "M"));
        launch.timeLimit().ifPresent(limit -> add("time", SlurmTime.format(limit)));
    }

    private void devices(Launch launch) {
        SlurmOptions slurm = launch.slurm();
        slurm.mpsUnits().ifPresent(units -> gres(slurm, "mps:" + units));
        slurm.shards().ifPresent(shards -> gres(slurm, "shard:" + shards));
        RankLayout.devicesPerNode(launch).ifPresent(selector -> {
            String resource = slurm.deviceResource().orElseGet(() -> "gpu" + type(selector)) + ":"
                    + selector.count().orElseThrow();
            if (!resource.startsWith("gpu:")) {
                gres(slurm, resource);
                return;
            }
            refusePassed(slurm, "--gres=(.*,)?(gpu|mps|shard)\\b.*");
            add("gpus-per-node", resource.substring("gpu:".length()));
        });
    }

    private static String type(DeviceSelector selector) {
        Optional<String> type = selector.migProfile().or(selector::model);
        type.ifPresent(word -> Require.that(
                word.matches("[\\w.+-]+"),
                "the model in devices",
                word,
                "must be one word to serve as Slurm's GPU type; or set deviceResource"));
        return type.map(word -> ":" + word.toLowerCase(Locale.ROOT)).orElse("");
    }

    private void gres(SlurmOptions slurm, String resource) {
        refusePassed(slurm, "--gres=.*"); // the last one would win
        add("gres", resource);
    }

    private static void refusePassed(SlurmOptions slurm, String pattern) {
        slurm.sbatchOptions()
                .forEach(option -> Require.that(
                        !option.matches(pattern), "sbatchOptions", option, "must not contradict the launch's devices"));
    }

    private void files(Launch launch) {
        Optional<String> directory = launch.workingDirectory();
        directory.ifPresent(path -> add("chdir", path));
        add("output", logPath(launch, output(launch), directory));
        error(launch).ifPresent(log -> add("error", logPath(launch, log, directory)));
    }

    private void site(SlurmOptions slurm) {
        slurm.account().ifPresent(account -> add("account", account));
        slurm.partition().ifPresent(partition -> add("partition", partition));
        slurm.qos().ifPresent(qos -> add("qos", qos));
        slurm.reservation().ifPresent(reservation -> add("reservation", reservation));
        slurm.constraint().ifPresent(constraint -> add("constraint", constraint));
        slurm.nodeList().ifPresent(hosts -> add("nodelist", hosts));
        slurm.excludedNodes().ifPresent(hosts -> add("exclude", hosts));
        if (slurm.exclusive()) {
            flag("exclusive");
        }
    }

    private void schedule(SlurmOptions slurm) {
        slurm.array().ifPresent(indices -> add("array", indices));
        if (!slurm.dependencies().isEmpty()) {
            add("dependency", String.join(",", slurm.dependencies()));
            add("kill-on-invalid-dep", "yes"); // or it would wait for ever
        }
        slurm.warningTime().ifPresent(time -> add("signal", "B:USR1@" + time.toSeconds()));
        if (slurm.requeueLimit() > 0) {
            flag("requeue");
        }
    }

    /** Slurm may requeue any job. But a log without the id in its name may be an earlier job's, which must go. */
    private void keepEarlierAttempts(Launch launch) {
        boolean ownLogs = output(launch).hasJobId()
                && error(launch).map(LogPattern::hasJobId).orElse(true);
        if (ownLogs || launch.slurm().requeueLimit() > 0) {
            add("open-mode", "append");
        }
    }

    private void flag(String name) {
        lines.append("#SBATCH --").append(name).append('\n');
    }

    private void add(String name, Object value) {
        String text = value.toString();
        boolean plain = text.matches("[\\w@%+=:,./\\[\\]-]+");
        flag(name + "=" + (plain ? text : '"' + text.replace("\\", "\\\\").replace("\"", "\\\"") + '"'));
    }
}
