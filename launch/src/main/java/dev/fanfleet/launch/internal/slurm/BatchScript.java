package dev.fanfleet.launch.internal.slurm;

import dev.fanfleet.accelerators.DeviceSelector;
import dev.fanfleet.core.internal.value.Require;
import dev.fanfleet.launch.Container;
import dev.fanfleet.launch.Launch;
import dev.fanfleet.launch.SlurmOptions;
import dev.fanfleet.launch.internal.job.LogPattern;
import dev.fanfleet.launch.internal.script.Bash;
import dev.fanfleet.launch.internal.script.JobScript;
import dev.fanfleet.launch.internal.script.JobSetupSection;
import dev.fanfleet.launch.internal.script.ShellHelpers;
import dev.fanfleet.launch.internal.task.RankLayout;
import dev.fanfleet.launch.internal.task.TaskSpec;
import dev.fanfleet.launch.internal.task.WorkingDirectory;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;

/** The script that sbatch is given. It is a pure function of the launch. */
public final class BatchScript {
    private static final String PLACEMENT = "\"${ff_placement[@]}\"";

    private BatchScript() {}

    public static String render(Launch launch) {
        return render(launch, Optional.empty());
    }

    /** The job of a run waits for its runner's go-ahead, for at most {@code goAheadLimit}. */
    public static String render(Launch launch, Optional<Duration> goAheadLimit) {
        boolean docker = TaskSpec.usesRuntime(launch, Container.Kind.DOCKER);
        Require.that(!docker, "container", Container.Kind.DOCKER, "must be Apptainer or Pyxis on Slurm");
        Optional<DeviceSelector> devices = RankLayout.devicesPerNode(launch);
        TaskSpec task =
                new TaskSpec(launch, devices.map(BatchScript::requestedCount).orElse(0), false);

        List<String> files = new ArrayList<>();
        // Each vendor has a file that finds the devices which Slurm granted.
        devices.ifPresent(it -> files.add("devices-" + it.vendor().name().toLowerCase(Locale.ROOT) + ".sh"));
        files.addAll(List.of("task.sh", "job.sh", "run.sh"));
        ShellHelpers helpers = new ShellHelpers(BatchScript.class, files);
        return JobScript.render(task, helpers, SbatchDirectives.render(task), job(task, goAheadLimit));
    }

    /** Slurm chooses the devices, and knows only their type and number. */
    private static int requestedCount(DeviceSelector selector) {
        int count =
                selector.count().orElseThrow(() -> Require.refusal("devices", selector, "must have a count on Slurm"));
        DeviceSelector.Builder request =
                DeviceSelector.builder(selector.vendor()).count(count);
        selector.migProfile()
                .ifPresentOrElse(request::migProfile, () -> selector.model().ifPresent(request::model));
        String rule =
                "must ask Slurm for no more than a count and a model or MIG profile; for minMemory, minFreeMemory,"
                        + " minComputeCapability, idle, minLink, bestConnected or named devices, use a constraint or partition";
        Require.that(request.build().equals(selector), "devices", selector, rule);
        return count;
    }

    private static List<String> job(TaskSpec task, Optional<Duration> goAheadLimit) {
        SlurmOptions slurm = task.launch().slurm();
        List<String> lines = new ArrayList<>();
        task.launch().workingDirectory().ifPresent(path -> lines.addAll(enter(path)));
        lines.addAll(List.of("ff_write_result_on_exit \"$@\"", JobScript.CLEAR_ARGUMENTS));
        slurm.warningTime().ifPresent(time -> lines.add("ff_forward_warning"));
        if (slurm.sbatchOptions().stream().noneMatch(option -> option.matches("--open(-mode)?=[aA].*"))) {
            lines.add("ff_empty_logs_on_first_start" + (logsHaveJobId(task.launch()) ? " unique" : " shared"));
        }
        lines.addAll(JobSetupSection.rankLogs(task));
        lines.add("ff_note_job_started");
        if (slurm.requeueLimit() > 0) {
            lines.add("ff_reset_requeue_count");
        }
        goAheadLimit.ifPresent(limit -> lines.add("ff_wait_for_go_ahead " + limit.toSeconds()));
        lines.addAll(layout(task));
        if (!task.launch().usesTorchrun()) { // torchrun gives each worker a group of its own
            lines.add("ff_separate_commands");
        }
        lines.addAll(JobSetupSection.render(task, "\"$(ff_print_kill_wait)\""));
        lines.addAll(PyxisOptions.preparation(task));
        if (task.needsDatasetStep()) {
            lines.add("\nff_start_dataset_step");
        }
        lines.add("\n# srun runs in the background, because only then does bash handle a signal at once.");
        lines.addAll(List.of(srun(task) + " &", "ff_note_srun $!", waitForSrun(slurm)));
        if (slurm.timeOutIfWarned()) {
            lines.add("ff_time_out_if_warned");
        }
        return lines;
    }

    /** Settles where the tasks run, and where they meet. */
    private static List<String> layout(TaskSpec task) {
        Launch launch = task.launch();
        List<String> lines = new ArrayList<>();
        if (SbatchDirectives.requestsTasksForCpus(launch) || RankLayout.followsGpus(launch)) {
            lines.add("ff_use_one_task_per_node");
        }
        lines.add(placesByGpus(launch) ? "ff_place_tasks_by_gpus" : "export LOCAL_WORLD_SIZE=" + task.tasksPerNode());
        List<String> probe = new ArrayList<>(List.of("ff_print_rank_zero_node", "--mpi=none"));
        launch.slurm().srunOptions().stream()
                .filter(option -> option.matches("--(dist|nodef|rel).*"))
                .forEach(option -> probe.add(Bash.quote(option)));
        if (placesByGpus(launch)) {
            probe.add(PLACEMENT);
        }
        boolean oneNode = launch.nodes() == 1 && !RankLayout.followsGpus(launch);
        lines.add("ff_export_rendezvous"
                + (oneNode ? " \"$SLURM_JOB_NODELIST\"" : " \"$(" + String.join(" ", probe) + ")\""));
        return lines;
    }

    /** sbatch does not expand a tilde, so a script that is submitted by hand starts elsewhere. */
    private static List<String> enter(String directory) {
        if (!WorkingDirectory.isUnderHome(directory)) {
            return List.of("cd " + Bash.quote(directory));
        }
        String word = "\"${HOME:?}\"" + (directory.equals("~") ? "" : Bash.quote(directory.substring(1)));
        return List.of("mkdir -p " + word, "cd " + word);
    }

    private static boolean placesByGpus(Launch launch) {
        return RankLayout.followsGpus(launch) && !launch.usesTorchrun();
    }

    private static boolean logsHaveJobId(Launch launch) {
        return Stream.concat(launch.outputFile().stream(), launch.errorFile().stream())
                .allMatch(pattern -> new LogPattern(pattern).hasJobId());
    }

    private static String srun(TaskSpec task) {
        Launch launch = task.launch();
        List<String> options = new ArrayList<>(List.of("--export=ALL", "--kill-on-bad-exit=1"));
        launch.mpi().ifPresent(mpi -> options.add("--mpi=" + mpi.plugin()));
        task.cpus().ifPresent(cpus -> options.add("--cpus-per-task=" + cpus));
        options.addAll(launch.slurm().srunOptions());
        List<String> lines = new ArrayList<>(List.of("srun " + Bash.join(options)));
        if (placesByGpus(launch)) {
            lines.add(PLACEMENT);
        }
        if (TaskSpec.usesRuntime(launch, Container.Kind.PYXIS)) {
            lines.addAll(PyxisOptions.render(task, launch.container().orElseThrow()));
        }
        lines.add("bash -c " + (launch.slurm().elements().isEmpty() ? JobScript.RUN_TASK : JobScript.RUN_ELEMENT));
        return Bash.continued(lines);
    }

    /** After a warning, the tasks have three quarters of the warning time to exit before the job is requeued. */
    private static String waitForSrun(SlurmOptions slurm) {
        return slurm.warningTime()
                .map(time -> slurm.requeueLimit() == 0
                        ? "ff_wait_past_warning"
                        : "ff_wait_or_requeue " + slurm.requeueLimit() + " " + time.toSeconds() * 3 / 4)
                .orElse("wait \"$ff_srun\"");
    }
}
