package dev.fanfleet.launch.internal.slurm;

import dev.fanfleet.accelerators.DeviceSelector;
import dev.fanfleet.accelerators.Vendor;
import dev.fanfleet.core.internal.value.Require;
import dev.fanfleet.launch.Container;
import dev.fanfleet.launch.Launch;
import dev.fanfleet.launch.SlurmOptions;
import dev.fanfleet.launch.internal.script.Bash;
import dev.fanfleet.launch.internal.script.JobSetupSection;
import dev.fanfleet.launch.internal.script.RankLayout;
import dev.fanfleet.launch.internal.script.TaskCommandLine;
import dev.fanfleet.launch.internal.script.TaskRenderer;
import dev.fanfleet.launch.internal.script.TaskSpec;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** The whole script that sbatch is given: a pure function of the launch. */
public final class BatchScript {
    private static final List<String> RANKS = List.of(
            "export RANK=$SLURM_PROCID LOCAL_RANK=$SLURM_LOCALID NODE_RANK=$SLURM_NODEID WORLD_SIZE=$SLURM_NTASKS");

    /** The ports lie below both the kernel's own range and PyTorch's default. */
    private static final String RENDEZVOUS = """
            MASTER_ADDR=$(scontrol show hostnames "$SLURM_JOB_NODELIST" | sed -n 1p)
            export MASTER_ADDR MASTER_PORT=$((20000 + SLURM_JOB_ID %% 9500)) LOCAL_WORLD_SIZE=%s
            """;

    private static final String KILL_WAIT =
            "$(scontrol show config | awk '$1 == \"KillWait\" { s = $3 } END { print s ? s : 30 }' || true)";

    private static final int MPS_CLIENTS_OF_ANY_GPU = 16;

    private BatchScript() {}

    public static String render(Launch launch) {
        requireSupported(launch);
        SlurmOptions slurm = launch.slurm();
        String functions = functions(launch);
        return "#!/bin/bash\n" + SbatchDirectives.render(launch)
                + "set -eo pipefail\n"
                + launch.workingDirectory()
                        .map(path -> "cd " + Bash.quote(path) + "\n")
                        .orElse("")
                + fragment("record.sh")
                + (slurm.warningTime().isPresent() ? fragment("warning.sh") : "")
                + (slurm.requeueLimit() > 0 ? fragment("requeue.sh") : "")
                + "\n" + functions + "\n"
                + RENDEZVOUS.formatted(RankLayout.processesPerNode(launch))
                + JobSetupSection.render(launch, KILL_WAIT)
                + (TaskRenderer.checksDatasetsApart(launch) ? datasetStep(launch, functions) : "")
                + srun(launch) + " bash -c " + Bash.carry(functions, "ff_task") + " &\n"
                + "ff_srun=$! ff_why=''\n"
                + await(slurm);
    }

    private static void requireSupported(Launch launch) {
        launch.container().map(Container::kind).ifPresent(kind -> {
            Require.that(kind != Container.Kind.DOCKER, "container", kind, "must be Apptainer or Pyxis on Slurm");
        });
        RankLayout.devicesPerNode(launch).ifPresent(BatchScript::requireGrantable);
    }

    /** Slurm chooses the devices, and knows only their type and number. */
    private static void requireGrantable(DeviceSelector selector) {
        Require.that(selector.count().isPresent(), "devices", selector, "must have a count on Slurm");
        DeviceSelector.Builder grantable =
                DeviceSelector.builder(selector.vendor()).count(selector.count().getAsInt());
        selector.migProfile()
                .ifPresentOrElse(grantable::migProfile, () -> selector.model().ifPresent(grantable::model));
        Require.that(
                grantable.build().equals(selector),
                "devices",
                selector,
                "must ask Slurm for no more than a count and a model or MIG profile; for minMemory, minFreeMemory,"
                        + " minComputeCapability, idle, minLink, bestConnected or named devices, use a constraint or partition");
    }

    private static String functions(Launch launch) {
        Optional<DeviceSelector> devices = RankLayout.devicesPerNode(launch);
        int count = devices.map(selector -> selector.count().orElseThrow()).orElse(0);
        boolean gaudi = devices.filter(selector -> selector.vendor().equals(Vendor.GAUDI))
                .isPresent();
        List<String> granted = new ArrayList<>();
        granted.add(gaudi ? "ff_find_modules " + count : "ff_granted=$CUDA_VISIBLE_DEVICES");
        String fragments = gaudi ? fragment("gaudi.sh") : "";
        if (launch.mps().isPresent() && RankLayout.clientsPerGpu(launch, count) > MPS_CLIENTS_OF_ANY_GPU) {
            fragments += fragment("mps-clients.sh");
            granted.add("ff_require_mps_room " + RankLayout.clientsPerGpu(launch, count));
        }
        return fragments
                + TaskRenderer.render(launch, new TaskSpec(RANKS, count, granted, "\"$SLURM_STEP_GPUS\"", false));
    }

    private static String datasetStep(Launch launch, String functions) {
        String step = TaskRenderer.renderDatasetCheck(launch) + fragment("hold.sh");
        return step + "ff_hold_datasets " + Bash.carry(functions + step, "ff_hold") + "\n";
    }

    private static String srun(Launch launch) {
        List<String> words = new ArrayList<>(List.of("srun --export=ALL --kill-on-bad-exit=1"));
        launch.mpi().ifPresent(mpi -> words.add("--mpi=" + mpi.plugin()));
        SbatchDirectives.cpusPerProcess(launch).ifPresent(cpus -> words.add("--cpus-per-task=" + cpus));
        launch.slurm().srunOptions().forEach(option -> words.add(Bash.quote(option)));
        launch.container()
                .filter(container -> container.kind() == Container.Kind.PYXIS)
                .ifPresent(container -> pyxis(launch, container).forEach(option -> words.add("\\\n  " + option)));
        return String.join(" ", words) + (words.size() > 1 ? " \\\n " : "");
    }

    private static List<String> pyxis(Launch launch, Container container) {
        List<String> binds = new ArrayList<>(TaskCommandLine.binds(launch, container));
        launch.mps().map(TaskCommandLine::mpsBind).ifPresent(binds::add);
        List<String> options = new ArrayList<>(List.of(
                Bash.quote("--container-image=" + container.image()),
                "--container-mounts=\"$PWD:$PWD,${ff_record%/*}:${ff_record%/*}\""
                        + (binds.isEmpty() ? "" : Bash.quote("," + String.join(",", binds))),
                "--container-workdir=\"$PWD\"",
                "--container-env=" + String.join(",", TaskCommandLine.jobVariables(launch)),
                container.runscript() ? "--container-entrypoint" : "--no-container-entrypoint"));
        Require.that(!launch.command().isEmpty(), "command", "empty", "must name a program under Pyxis");
        container.options().forEach(option -> options.add(Bash.quote(option)));
        return options;
    }

    /** A signal cuts a wait short, and only with srun in the background does bash attend to it at once. */
    private static String await(SlurmOptions slurm) {
        String wait = "wait \"$ff_srun\"\n";
        if (slurm.warningTime().isEmpty()) {
            return wait;
        }
        if (slurm.requeueLimit() == 0) {
            return "until wait \"$ff_srun\" || ! kill -0 \"$ff_srun\" 2>/dev/null; do :; done\n" + wait
                    + "[[ -z $ff_warned ]] || echo 'fanfleet: the tasks ended after a warning of the time limit' >&2\n";
        }
        long seconds = slurm.warningTime().get().toSeconds() * 3 / 4;
        return "[[ $ff_warned ]] || wait \"$ff_srun\" || true\n" + "[[ -z $ff_warned ]] || ff_requeue "
                + slurm.requeueLimit() + " " + seconds + "\n" + wait;
    }

    private static String fragment(String name) {
        return Bash.fragment(BatchScript.class, name);
    }
}
