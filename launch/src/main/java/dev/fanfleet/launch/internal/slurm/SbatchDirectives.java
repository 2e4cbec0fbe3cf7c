package dev.fanfleet.launch.internal.slurm;

import dev.fanfleet.accelerators.DeviceSelector;
import dev.fanfleet.accelerators.internal.profile.VendorProfile;
import dev.fanfleet.core.internal.value.Require;
import dev.fanfleet.launch.Launch;
import dev.fanfleet.launch.SlurmOptions;
import dev.fanfleet.launch.internal.job.LogPattern;
import dev.fanfleet.launch.internal.task.RankLayout;
import dev.fanfleet.launch.internal.task.TaskSpec;
import dev.fanfleet.launch.internal.task.WorkingDirectory;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Function;

/** The {@code #SBATCH} lines of a launch, and the only place that quotes text for them. */
final class SbatchDirectives {
    private static final long MEBIBYTE = 1 << 20;

    private final StringBuilder lines = new StringBuilder();

    private SbatchDirectives() {}

    static String render(TaskSpec task) {
        Launch launch = task.launch();
        SbatchDirectives directives = new SbatchDirectives();
        directives.resources(task);
        directives.devices(task);
        directives.files(launch);
        directives.site(launch.slurm());
        directives.schedule(launch.slurm());
        directives.add("open-mode", "append"); // Slurm may requeue any job
        for (String option : launch.slurm().sbatchOptions()) {
            String[] parts = option.substring(2).split("=", 2);
            directives.flag(parts.length == 1 ? parts[0] : parts[0] + "=" + quote(parts[1]));
        }
        return directives.lines.toString();
    }

    /**
     * Whether the job asks for a task for each of torchrun's workers, and so for a CPU each. {@code --cpus-per-task}
     * would do that too, but it replaces a site's larger {@code DefCpuPerGPU}.
     */
    static boolean requestsTasksForCpus(Launch launch) {
        return launch.usesTorchrun()
                && launch.tasksPerNode() > 1
                && launch.cpusPerTask().isEmpty();
    }

    /** The options that ask for the launch's GPUs, without their dashes. The type is empty, or ends with a colon. */
    static List<String> gpuOptions(Launch launch, String type) {
        List<String> options = new ArrayList<>();
        if (!RankLayout.followsGpus(launch)) {
            options.add("gpus-per-node=" + type
                    + RankLayout.devicesPerNode(launch).orElseThrow().count().orElseThrow());
        }
        launch.slurm().totalGpus().ifPresent(total -> options.add("gpus=" + type + total));
        return options;
    }

    static LogPattern output(Launch launch) {
        return LogPattern.of(launch.outputFile().orElse(LogPattern.DEFAULT), launch.name());
    }

    static String logPath(Launch launch, LogPattern log) {
        String path = log.forSlurm(launch.slurm().array().isPresent());
        String field = "the log's path (workingDirectory with outputFile or errorFile)";
        Require.that(!path.contains("\\"), field, path, "must not hold a backslash, which Slurm drops");
        return path;
    }

    private void resources(TaskSpec task) {
        Launch launch = task.launch();
        add("job-name", launch.name());
        if (RankLayout.followsGpus(launch)) {
            launch.cpusPerTask()
                    .ifPresentOrElse(
                            cpus -> add("cpus-per-gpu", cpus),
                            () -> add("ntasks", launch.slurm().totalGpus().orElseThrow()));
        } else {
            add("nodes", launch.nodes());
            add("ntasks-per-node", requestsTasksForCpus(launch) ? launch.tasksPerNode() : task.tasksPerNode());
            task.cpus().ifPresent(cpus -> add("cpus-per-task", cpus));
        }
        launch.memoryPerNode().ifPresent(memory -> add("mem", ((memory.toBytes() - 1) / MEBIBYTE + 1) + "M"));
        launch.timeLimit().ifPresent(limit -> add("time", SlurmTime.format(limit)));
    }

    private void devices(TaskSpec task) {
        SlurmOptions slurm = task.launch().slurm();
        slurm.mpsUnits().ifPresent(units -> gres(slurm, "mps:" + units));
        slurm.shards().ifPresent(shards -> gres(slurm, "shard:" + shards));
        RankLayout.devicesPerNode(task.launch()).ifPresent(selector -> {
            String resource = slurm.deviceResource().orElseGet(() -> resource(selector)) + ":" + task.devices();
            if (!resource.startsWith("gpu:")) {
                gres(slurm, resource);
                return;
            }
            refusePassed(slurm, "--gres=(.*,)?(gpu|mps|shard)\\b.*");
            gpuOptions(task.launch(), resource.substring("gpu:".length(), resource.lastIndexOf(':') + 1))
                    .forEach(this::flag);
        });
    }

    /** The vendor's generic resource, with the selector's MIG profile or model as its type. */
    private static String resource(DeviceSelector selector) {
        Optional<String> type = selector.migProfile().or(selector::model);
        String rule = "must be one word to serve as Slurm's GPU type; or set deviceResource";
        type.ifPresent(word -> Require.that(word.matches("[\\w.+-]+"), "the model in devices", word, rule));
        return VendorProfile.of(selector.vendor()).slurmResource()
                + type.map(word -> ":" + word.toLowerCase(Locale.ROOT)).orElse("");
    }

    private void gres(SlurmOptions slurm, String resource) {
        refusePassed(slurm, "--gres=.*"); // a second --gres would replace this one
        add("gres", resource);
    }

    private static void refusePassed(SlurmOptions slurm, String pattern) {
        for (String option : slurm.sbatchOptions()) {
            Require.that(!option.matches(pattern), "sbatchOptions", option, "must not contradict the launch's devices");
        }
    }

    /** Slurm expands percent signs in the directory's name too, so paths are made absolute with those escaped. */
    private void files(Launch launch) {
        Optional<String> directory = WorkingDirectory.absolute(launch);
        Function<LogPattern, String> path =
                log -> logPath(launch, directory.map(withoutHome(log)::in).orElse(withoutHome(log)));
        directory.ifPresent(absolute -> add("chdir", absolute));
        add("output", path.apply(output(launch)));
        launch.errorFile().ifPresent(pattern -> add("error", path.apply(LogPattern.of(pattern, launch.name()))));
    }

    /** sbatch does not expand a tilde, so a script that is submitted by hand keeps only the name of such a log. */
    private static LogPattern withoutHome(LogPattern log) {
        return new LogPattern(log.text().replaceFirst("^~(/.*)?/", ""));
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
            add("kill-on-invalid-dep", "yes"); // otherwise the job would stay pending for ever
        }
        slurm.warningTime().ifPresent(time -> add("signal", "B:USR1@" + time.toSeconds()));
        if (slurm.requeueLimit() > 0) {
            flag("requeue");
        }
    }

    private void flag(String name) {
        lines.append("#SBATCH --").append(name).append('\n');
    }

    private void add(String name, Object value) {
        flag(name + "=" + quote(value.toString()));
    }

    private static String quote(String text) {
        boolean plain = text.matches("[\\w@%+=:,./\\[\\]-]+");
        return plain ? text : '"' + text.replace("\\", "\\\\").replace("\"", "\\\"") + '"';
    }
}
