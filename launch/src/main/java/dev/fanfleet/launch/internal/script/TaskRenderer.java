package dev.fanfleet.launch.internal.script;

import dev.fanfleet.core.Mount;
import dev.fanfleet.launch.Container;
import dev.fanfleet.launch.Launch;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/** The bash function {@code ff_task}, which every task of a launch runs, with the functions that it calls. */
public final class TaskRenderer {
    private final Launch launch;
    private final Set<String> fragments = new LinkedHashSet<>(List.of("task.sh"));
    private final List<String> lines = new ArrayList<>();
    private final List<String> deviceVariables = new ArrayList<>();
    private final List<String> afterStart = new ArrayList<>();
    private final List<String> afterSuccess = new ArrayList<>();
    private final List<String> onTerm = new ArrayList<>();

    private TaskRenderer(Launch launch) {
        this.launch = launch;
    }

    public static String render(Launch launch, TaskSpec placement) {
        TaskRenderer task = new TaskRenderer(launch);
        task.lines.addAll(placement.ranks());
        if (!checksDatasetsApart(launch)) {
            task.checkDatasets();
        }
        if (launch.usesTorchrun()) {
            task.use("torchrun.sh");
            task.add("ff_shares=()");
        }
        DeviceSection.assign(task, launch, placement);
        String command = TaskCommandLine.render(task, launch, placement);
        task.add("ff_start " + command);
        task.passSignals(placement);
        task.lines.addAll(task.afterStart);
        task.add(launch.usesTorchrun() ? "ff_wait_for_agent" : "ff_wait");
        task.lines.addAll(task.afterSuccess);
        String text = task.function("ff_task");
        ExecLimits.checkTask(text);
        return text;
    }

    /** Pyxis starts the task inside the container, from where the host's mounts cannot be checked or held. */
    public static boolean checksDatasetsApart(Launch launch) {
        return !launch.mounts().isEmpty()
                && launch.container()
                        .filter(container -> container.kind() == Container.Kind.PYXIS)
                        .isPresent();
    }

    /** The function {@code ff_check}, for a step of its own. It needs those of {@link #render} too. */
    public static String renderDatasetCheck(Launch launch) {
        TaskRenderer task = new TaskRenderer(launch);
        task.fragments.clear();
        task.checkDatasets();
        return task.function("ff_check");
    }

    void use(String fragment) {
        fragments.add(fragment);
    }

    void add(String line) {
        lines.add(line);
    }

    /** Exports a variable that must reach the command even through a container and its adapt script. */
    void exportDevice(String name, String word) {
        deviceVariables.add(name);
        add("export " + name + "=" + word);
    }

    List<String> deviceVariables() {
        return deviceVariables;
    }

    void afterStart(String line) {
        afterStart.add(line);
    }

    void afterSuccess(String line) {
        afterSuccess.add(line);
    }

    void onTerm(String command) {
        onTerm.add(command);
    }

    private void checkDatasets() {
        for (Mount mount : launch.mounts()) {
            List<String> words = new ArrayList<>(List.of(mount.dataset(), mount.path()));
            mount.markerFile().ifPresent(words::add);
            mount.markerLine().ifPresent(words::add);
            use("dataset.sh");
            add("ff_require_dataset " + Bash.join(words));
        }
    }

    /** With control groups, Slurm signals only the process that it started, which is this shell. */
    private void passSignals(TaskSpec placement) {
        onTerm.add(0, placement.signalsReachCommand() ? "ff_note_stop" : "kill -TERM $ff_pid; ff_note_stop");
        String term = "trap '" + String.join("; ", onTerm) + "' TERM";
        if (placement.signalsReachCommand()) {
            add(term);
        } else if (TaskCommandLine.warnsWorkers(launch)) {
            use("workers.sh");
            add(term + "; trap 'ff_warn_workers $ff_pid' USR1");
        } else {
            add(term + "; trap 'kill -USR1 $ff_pid' USR1; trap 'kill -USR2 $ff_pid' USR2");
        }
    }

    private String function(String name) {
        return fragments.stream()
                        .map(fragment -> Bash.fragment(TaskRenderer.class, fragment))
                        .collect(Collectors.joining())
                + name + "() {\n" + String.join("\n", lines).indent(2) + "}\n";
    }
}
