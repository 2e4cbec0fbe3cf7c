package dev.fanfleet.launch;

import dev.fanfleet.accelerators.DeviceSelector;
import dev.fanfleet.accelerators.Mps;
import dev.fanfleet.accelerators.internal.profile.VendorProfile;
import dev.fanfleet.core.InvalidValueException;
import dev.fanfleet.core.Mount;
import dev.fanfleet.core.Size;
import dev.fanfleet.core.internal.value.Require;
import dev.fanfleet.launch.internal.job.LogPattern;
import dev.fanfleet.launch.internal.script.ModuleLoad;
import dev.fanfleet.launch.internal.task.ExecLimits;
import dev.fanfleet.launch.internal.task.RankLayout;
import dev.fanfleet.launch.internal.task.ReservedVariables;
import dev.fanfleet.launch.internal.task.TaskSpec;
import dev.fanfleet.launch.internal.task.TorchrunArguments;
import dev.fanfleet.launch.internal.task.WorkingDirectory;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;

/** Validates a {@link Launch}. These rules hold under every launcher. */
final class LaunchRules {
    private static final int LONGEST_NAME = 200;
    private static final int MOST_NODES = 1 << 20;
    private static final int MOST_TASKS = 1 << 10;

    private LaunchRules() {}

    static void check(Launch launch) {
        ExecLimits.check(launch);
        checkShape(launch);
        checkCommand(launch);
        checkDevices(launch);
        checkPaths(launch);
        checkSlurm(launch, launch.slurm());
        ReservedVariables.check(launch);
        ModuleLoad.check(launch.modules());
        for (String line : launch.setupLines()) {
            Require.passable("setupLines", line);
            Require.that(!line.contains("\r"), "setupLines", line, "must not hold a carriage return");
        }
    }

    private static void checkShape(Launch launch) {
        Require.line("name", launch.name());
        int bytes = launch.name().getBytes(StandardCharsets.UTF_8).length;
        Require.that(bytes <= LONGEST_NAME, "name", launch.name(), "must be at most " + LONGEST_NAME + " bytes long");
        Require.between("nodes", launch.nodes(), 1, MOST_NODES);
        Require.between("tasksPerNode", launch.tasksPerNode(), 1, MOST_TASKS);
        launch.cpusPerTask().ifPresent(cpus -> Require.between("cpusPerTask", cpus, 1, 65_533));
        launch.timeLimit().ifPresent(limit -> Require.positive("timeLimit", limit));
        launch.memoryPerNode()
                .ifPresent(memory ->
                        Require.that(!memory.equals(Size.bytes(0)), "memoryPerNode", memory, "must be positive"));
    }

    private static void checkCommand(Launch launch) {
        boolean runscript = launch.container().filter(Container::runscript).isPresent();
        if (launch.command().isEmpty() && (launch.usesTorchrun() || !runscript)) {
            throw new InvalidValueException("command must name a program or, for torchrun, a script, but is empty");
        }
        launch.command().forEach(word -> Require.passable("command", word));
        if (launch.usesTorchrun()) {
            TorchrunArguments.of(launch).check(launch.mps().isPresent());
        } else if (!runscript) {
            String program = launch.command().get(0);
            Require.text("the program in command", program);
            Require.that(!program.startsWith("-"), "the program in command", program, "must not start with '-'");
        }
    }

    private static void checkDevices(Launch launch) {
        launch.devicesPerTask().ifPresent(selector -> {
            Require.that(launch.devices().isEmpty(), "devicesPerTask", selector, "cannot be set with devices");
            Require.that(selector.count().isPresent(), "devicesPerTask", selector, "must have a count");
            Require.that(launch.mps().isEmpty(), "devicesPerTask", selector, "cannot be shared by mps: use devices");
        });
        Optional<DeviceSelector> devices = RankLayout.devicesPerNode(launch);
        launch.mps().ifPresent(mps -> {
            DeviceSelector gpus = devices.filter(
                            selector -> VendorProfile.of(selector.vendor()).supportsMps())
                    .orElseThrow(() -> Require.refusal(
                            "devices",
                            devices.map(Object.class::cast).orElse("not set"),
                            "must be NVIDIA GPUs for mps"));
            checkMps(launch, mps, gpus);
        });
        devices.ifPresent(selector -> selector.count().ifPresent(count -> RankLayout.requireFit(launch, count)));
    }

    private static void checkMps(Launch launch, Mps mps, DeviceSelector gpus) {
        Require.that(launch.pinDevices(), "pinDevices", false, "must be true with mps, which gives a task one GPU");
        boolean severalSlices = gpus.migProfile().isPresent() && gpus.count().orElse(1) > 1;
        boolean oneDaemon = !mps.daemonPerGpu() && mps.sitePipeDirectory().isEmpty();
        String rule = "must be true for several MIG slices, since a daemon serves only one";
        Require.that(!severalSlices || !oneDaemon, "daemonPerGpu of mps", false, rule);
        if (launch.container().isPresent()) {
            Container.requireBindable("the directory of mps", TaskSpec.mpsDirectory(mps));
        }
    }

    private static void checkPaths(Launch launch) {
        launch.workingDirectory().ifPresent(WorkingDirectory::check);
        boolean array = launch.slurm().array().isPresent();
        launch.outputFile().ifPresent(pattern -> LogPattern.check("outputFile", pattern, array));
        launch.errorFile().ifPresent(pattern -> {
            LogPattern.check("errorFile", pattern, array);
            boolean same = launch.errorFile().equals(launch.outputFile());
            Require.that(!same, "errorFile", pattern, "must differ from outputFile, or be left out");
        });
        Set<String> paths = new HashSet<>();
        for (Mount mount : launch.mounts()) {
            Require.that(paths.add(mount.path()), "a path in mounts", mount.path(), "must appear once");
        }
        if (launch.confineToMounts()) {
            boolean known =
                    launch.mounts().stream().anyMatch(mount -> !mount.hosts().isEmpty());
            Require.that(known, "confineToMounts", true, "needs a mount that lists its hosts");
        }
        if (launch.container().isPresent()) {
            paths.forEach(path -> Container.requireBindable("a path in mounts", path));
            WorkingDirectory.absolute(launch)
                    .ifPresent(directory -> Container.requireBindable("workingDirectory", directory));
        }
    }

    private static void checkSlurm(Launch launch, SlurmOptions slurm) {
        slurm.nodeList().ifPresent(list -> {
            boolean fits = RankLayout.followsGpus(launch)
                    || Set.copyOf(HostList.expand(list)).size() <= launch.nodes();
            Require.that(fits, "nodeList", list, "must not name more nodes than the launch's " + launch.nodes());
        });
        slurm.warningTime().ifPresent(warning -> {
            Duration limit = launch.timeLimit().orElse(Duration.ZERO);
            Require.that(limit.compareTo(warning) > 0, "warningTime", warning, "needs a longer timeLimit");
        });
        boolean devices = RankLayout.devicesPerNode(launch).isPresent();
        slurm.deviceResource().ifPresent(name -> Require.that(devices, "deviceResource", name, "needs devices"));
        slurm.totalGpus().ifPresent(total -> checkTotalGpus(launch, total));
        slurm.mpsUnits().ifPresent(units -> Require.that(!devices, "mpsUnits", units, "cannot be set with devices"));
        slurm.shards().ifPresent(shards -> Require.that(!devices, "shards", shards, "cannot be set with devices"));
        if (launch.memoryPerNode().isPresent()) {
            refusePassed(slurm, "memoryPerNode", "mem-per-cpu", "mem-per-gpu");
        }
        if (launch.cpusPerTask().isPresent()) {
            refusePassed(slurm, "cpusPerTask", "cpus-per-gpu");
        }
        if (slurm.exclusive()) {
            refusePassed(slurm, "exclusive", "exclusive", "oversubscribe");
        }
    }

    private static void checkTotalGpus(Launch launch, int total) {
        boolean gpus = RankLayout.devicesPerNode(launch)
                .filter(selector ->
                        VendorProfile.of(selector.vendor()).ownDeviceVariable().isEmpty())
                .isPresent();
        Require.that(gpus, "totalGpus", total, "needs GPUs in devicesPerTask or devices");
        boolean gpuResource = launch.slurm().deviceResource().orElse("gpu").matches("gpu(:.*)?");
        Require.that(gpuResource, "totalGpus", total, "needs a deviceResource that is named gpu");
        boolean shapeLeftOpen = launch.nodes() == 1
                && launch.tasksPerNode() == 1
                && launch.devicesPerTask()
                        .filter(each -> each.count().orElse(0) == 1)
                        .isPresent();
        String rule = "must equal nodes times a node's GPUs; or, for Slurm to choose the nodes, set devicesPerTask to"
                + " one GPU and leave nodes and tasksPerNode out";
        Require.that(shapeLeftOpen || !RankLayout.followsGpus(launch), "totalGpus", total, rule);
    }

    private static void refusePassed(SlurmOptions slurm, String field, String... names) {
        SlurmOptionRules.passed(slurm, names).ifPresent(option -> {
            throw Require.refusal("sbatchOptions", option, "must not contradict " + field);
        });
    }
}
