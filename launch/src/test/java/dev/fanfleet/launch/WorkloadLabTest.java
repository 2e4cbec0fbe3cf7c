package dev.fanfleet.launch;

import static dev.fanfleet.launch.JobFixtures.LIMIT;
import static dev.fanfleet.launch.JobFixtures.awaitOutput;
import static dev.fanfleet.launch.JobFixtures.gpus;
import static dev.fanfleet.launch.JobFixtures.lines;
import static org.assertj.core.api.Assertions.assertThat;

import dev.fanfleet.accelerators.DeviceSelector;
import dev.fanfleet.accelerators.Mps;
import dev.fanfleet.core.Command;
import dev.fanfleet.core.Mount;
import dev.fanfleet.core.Shell;
import dev.fanfleet.launch.preflight.Checks;
import dev.fanfleet.launch.preflight.Finding;
import dev.fanfleet.launch.preflight.Preflight;
import dev.fanfleet.launch.preflight.Status;
import dev.fanfleet.testkit.lab.Lab;
import dev.fanfleet.testkit.lab.SlurmLab;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Real MPI, Apptainer, environment modules and PyTorch on a real Slurm of two nodes. */
@Tag("lab")
class WorkloadLabTest {
    private static final List<String> ALLREDUCE = List.of(
            "rank 0/4 on node1 sum=10 local=0",
            "rank 1/4 on node1 sum=10 local=1",
            "rank 2/4 on node2 sum=10 local=0",
            "rank 3/4 on node2 sum=10 local=1");

    private static SlurmLab lab;
    private static Path site;
    private static Slurm slurm;

    @BeforeAll
    static void start() {
        lab = SlurmLab.start(2, Map.of("SLURM_LAB_SHARE", "shard:16"));
        site = Lab.newDirectory("site");
        slurm = Slurm.builder(lab.shell()).pollInterval(Duration.ofMillis(500)).build();
        Lab.run(
                Shell.local(),
                Command.builder(Lab.script("examples/build-site").toString())
                        .addArguments(site.toString())
                        .putEnvironment("PATH", System.getenv("PATH") + ":" + Lab.conda("apptainer") + "/bin")
                        .build());
    }

    @AfterAll
    static void stop() {
        lab.close();
        Lab.delete(site);
    }

    private static Launch.Builder twoByTwo(Launch.Builder launch) {
        return launch.nodes(2).tasksPerNode(2).workingDirectory(site.toString());
    }

    private static Launch.Builder isambard() {
        return twoByTwo(Sites.isambardAi("mini.sif")).command("./allreduce");
    }

    private static Launch.Builder pytorch() {
        return twoByTwo(Launch.builder())
                .devicesPerTask(gpus(1))
                .cpusPerTask(1)
                .addSetupLines("PATH=" + Lab.conda("pytorch") + "/bin:$PATH");
    }

    /** Has the site's modules on its path. */
    private static Shell login(String modules) {
        return command -> lab.shell()
                .run(command.toBuilder()
                        .putEnvironment("MODULEPATH", site + "/" + modules)
                        .build());
    }

    private static Job submit(Launch.Builder launch) {
        return slurm.job(Slurm.on(login("modules")).submit(launch.build()).handle());
    }

    @Test
    void mpiAllreduceThroughPmix() {
        Job job = submit(twoByTwo(Launch.builder()).mpi(Mpi.PMIX).command("./allreduce"));

        assertThat(lines(job, "rank")).isEqualTo(ALLREDUCE);
    }

    @Test
    void ourLocalRanksWinOverTheAdaptScriptInAContainer() {
        assertThat(lines(submit(isambard()), "rank")).isEqualTo(ALLREDUCE);
    }

    @Test
    void thePresetAndItsPreflightWorkOnceTheSiteHasRenamedItsModule() {
        Shell login = login("renamed-modules");
        Launch launch = isambard().build();

        assertThat(lines(Slurm.on(login).submit(launch), "rank")).isEqualTo(ALLREDUCE);
        assertThat(Preflight.builder()
                        .addChecks(Checks.modules(launch.modules().toArray(String[]::new)))
                        .build()
                        .run(List.of(login))
                        .findings())
                .extracting(Finding::status)
                .containsExactly(Status.PASS, Status.PASS);
    }

    @Test
    void thePresetPrefersTheOldModule() {
        Launch launch = JobFixtures.sh("echo loaded $LOADEDMODULES")
                .addModules(isambard().build().modules())
                .workingDirectory(site.toString())
                .build();

        assertThat(lines(Slurm.on(login("renamed-modules:" + site + "/modules")).submit(launch), "loaded"))
                .containsExactly("loaded brics/singularity-multi-node");
    }

    @Test
    void aCleanContainerStillFormsOneWorld() {
        Container clean = Container.apptainer("mini.sif")
                .adaptScript("/host/adapt.sh")
                .cleanEnvironment(true)
                .build();

        assertThat(lines(submit(isambard().container(clean)), "rank")).isEqualTo(ALLREDUCE);
    }

    @Test
    void aContainerGetsValuesUnchangedAndItsDatasetReadOnly() {
        String data = site + "/data set (1)";
        Lab.run("sh", "-c", "mkdir \"$0\" && echo shard >\"$0/a\"", data);
        String value = "$(echo no) `no` \"a\",b=c\\ it's\nnext";
        String script = "printf '%s' \"$GREETING\" >seen.$RANK; read -r word <\"$0/a\"; echo x >\"$0/b\" ||"
                + " echo \"saw $RANK $word $CUDA_VISIBLE_DEVICES ${MODULEPATH-clean} $LD_LIBRARY_PATH\"";

        Job job = submit(isambard()
                .nodes(1)
                .container(
                        Container.apptainer("mini.sif").cleanEnvironment(true).build())
                .addMounts(Mount.builder().dataset("set").path(data).build())
                .putEnvironment("GREETING", value)
                .putEnvironment("LD_LIBRARY_PATH", "/mine")
                .command("bash", "-c", script, data));

        assertThat(lines(job, "saw"))
                .satisfiesExactly(
                        line -> assertThat(line).startsWith("saw 0 shard 0,1 clean /mine"),
                        line -> assertThat(line).startsWith("saw 1 shard 2,3 clean /mine"));
        assertThat(site.resolve("seen.1")).hasContent(value);
    }

    @Test
    void theRunscriptTakesTheCommandWithOrWithoutAnAdaptScript() {
        Container.Builder image = Container.singularity("mini.sif").runscript(true);
        Launch.Builder launch = isambard().tasksPerNode(1).devices(gpus(1)).command("--epochs", "$3");
        Job plain = submit(launch.container(image.build()));
        Job adapted =
                submit(launch.container(image.adaptScript("/host/adapt.sh").build()));

        assertThat(lines(plain, "runscript")).containsExactly("runscript 0: --epochs $3", "runscript 1: --epochs $3");
        assertThat(lines(adapted, "runscript")).isEqualTo(lines(plain, "runscript"));
    }

    @Test
    void gpusCanBeAskedForByTypeOrAsShards() {
        Launch.Builder launch = JobFixtures.sh("echo got $CUDA_VISIBLE_DEVICES $SLURM_SHARDS_ON_NODE")
                .workingDirectory(site.toString());
        Launch sharded = launch.slurm(SlurmOptions.builder().shards(2).build()).build();
        launch.slurm(SlurmOptions.builder().build());

        assertThat(lines(slurm.submit(sharded), "got")).containsExactly("got 0 2");
        assertThat(lines(
                        submit(launch.devices(
                                DeviceSelector.nvidia().count(2).model("fake").build())),
                        "got"))
                .containsExactly("got 0,1");
    }

    @Test
    void aModuleThatDoesNotLoadFailsTheJob() {
        JobResult result = submit(isambard().addModules("no/such-module")).await(LIMIT);

        assertThat(result.state()).isEqualTo(JobState.FAILED);
        assertThat(result.reason()).hasValue("the script ended before it started the tasks");
        assertThat(result.cause()).hasValue(FailureCause.MISSING_MODULE);
    }

    @Test
    void torchrunStartsOneAgentOnEachNode() {
        Job job = submit(pytorch().torchrun(Lab.script("examples/ddp.py").toString()));

        assertThat(lines(job, "rank"))
                .isEqualTo(ALLREDUCE.stream().map(line -> line + " gpus=0,1").toList());
    }

    @Test
    void torchrunsWorkersShareGpusAndAFailureHasTheWorkersOwnCode() {
        StubPrograms stubs = new StubPrograms(site, "nvidia-cuda-mps-control");
        String worker = """
                echo "worker $RANK gpu $CUDA_VISIBLE_DEVICES $(nvidia-cuda-mps-control <<<ping)" | tee -a workers
                until (($(wc -l <workers) == 8)); do sleep 0.2; done
                ((RANK == 6)) && exit 7; sleep 300""";
        Job job = submit(stubs.into(twoByTwo(Launch.builder()))
                .addSetupLines("PATH=$PATH:" + Lab.conda("pytorch") + "/bin")
                .tasksPerNode(4)
                .devices(gpus(2))
                .mps(Mps.builder().build())
                .torchrun("--no-python", "bash", "-c", worker));

        JobResult result = job.await(LIMIT);

        assertThat(result.reason()).as(job.output()).hasValue("task 6 on node2 exited with code 7");
        assertThat(result.exitCode()).hasValue(7);
        for (int rank = 0; rank < 8; rank++) {
            assertThat(job.output()).contains("worker " + rank + " gpu " + rank % 4 / 2 + " 100.0\n");
        }
        assertThat(stubs.note("mps.log")).contains("quit node1", "quit node2");
    }

    @Test
    void aRestartedModuleSucceedsWithItsArgumentsUnchanged() throws IOException {
        Files.writeString(site.resolve("flaky.py"), """
                import os, sys
                if os.environ['TORCHELASTIC_RESTART_COUNT'] == '0': sys.exit(3)
                print('got', sys.prefix, *sys.argv[1:])""");

        Job job = submit(pytorch()
                .nodes(1)
                .tasksPerNode(1)
                .torchrun("--max-restarts=1", "-m", "flaky", "$$", "${local_rank}", "--standalone"));

        assertThat(lines(job, "got")).containsExactly("got " + Lab.conda("pytorch") + " $$ ${local_rank} --standalone");
    }

    @Test
    void pytorchRunsWithOneTaskForEachGpu() {
        Job job =
                submit(pytorch().command("python", Lab.script("examples/ddp.py").toString()));

        assertThat(lines(job, "rank"))
                .isEqualTo(ALLREDUCE.stream()
                        .map(line -> line + " gpus=" + line.substring(line.length() - 1))
                        .toList());
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aWarningReachesTheRanksAndSparesTheirDataLoadersAndTorchrun(boolean torchrun) throws IOException {
        Files.writeString(site.resolve("loader.py"), """
                import signal, time, torch
                if __name__ == '__main__':
                    warned = []
                    signal.signal(signal.SIGUSR1, lambda *_: warned.append(1))
                    batches = iter(torch.utils.data.DataLoader(range(9), num_workers=1, multiprocessing_context='spawn'))
                    next(batches)
                    print('ready')
                    while not warned: time.sleep(0.1)
                    time.sleep(0.5)
                    print('saved after', len(list(batches)), 'more batches')""");
        Launch.Builder launch = pytorch()
                .nodes(1)
                .tasksPerNode(torchrun ? 2 : 1)
                .timeLimit(Duration.ofHours(1))
                .slurm(SlurmOptions.builder()
                        .warningTime(Duration.ofMinutes(1))
                        .timeOutIfWarned(true)
                        .build());
        Job job = submit(
                torchrun
                        ? launch.torchrun("loader.py")
                        : launch.command("bash", "-c", "trap : USR1; python loader.py; exit"));
        awaitOutput(job, "ready", torchrun ? 2 : 1);

        Lab.run(lab.shell(), "scancel", "--batch", "--signal=USR1", job.id());

        assertThat(job.await(LIMIT).reason()).as(job.output()).hasValue("warned of its time limit");
        assertThat(job.await().cause()).hasValue(FailureCause.TIME_LIMIT);
        assertThat(job.output().lines())
                .filteredOn("saved after 8 more batches"::equals)
                .hasSize(torchrun ? 2 : 1);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aFailureHasTheLinesOfTheRankThatTheOthersLostTheirConnectionTo(boolean torchrun) throws IOException {
        Files.writeString(site.resolve("crash.py"), """
                import atexit, time, torch, torch.distributed as dist
                dist.init_process_group('gloo')
                dist.barrier()
                print('training')
                if dist.get_rank() == 1:
                    atexit.register(time.sleep, 2)
                    atexit.register(dist.destroy_process_group)
                    import no_such_module
                dist.all_reduce(torch.ones(1))""");
        Launch.Builder launch = pytorch().tasksPerNode(1);
        Job job = submit(
                torchrun
                        ? launch.rankLabels(true).rankLogs(true).torchrun("crash.py")
                        : launch.command("python", "crash.py"));

        JobStatus status = job.await(LIMIT).status();

        assertThat(job.output()).contains("by peer");
        assertThat(status.cause()).as(job.output()).hasValue(FailureCause.MISSING_MODULE);
        assertThat(status.failedHost()).hasValue("node2");
        assertThat(status.lastLines()).contains("training").noneMatch(line -> line.contains("by peer"));
        assertThat(job.output().lines()).contains(torchrun ? "1: training" : "training");
        assertThat(job.rankOutput(0).contains("by peer")).isEqualTo(torchrun);
    }

    @Test
    void aProgressBarGetsPastSlurmsLineBuffer() {
        Job job = submit(twoByTwo(JobFixtures.sh("printf '\\r1%%\\r2%%'; sleep 300"))
                .nodes(1)
                .tasksPerNode(1));
        List<String> lines = new ArrayList<>();

        job.follow(
                line -> {
                    lines.add(line);
                    job.cancel();
                },
                LIMIT);

        assertThat(lines).startsWith("1%");
    }

    @Test
    void theLocalLauncherGivesMpiOneWorld() {
        try (LocalLauncher local = LocalLauncher.builder().emulateNodes(true).build()) {
            Job job = local.submit(twoByTwo(Launch.builder())
                    .mpi(Mpi.PMIX)
                    .putEnvironment("OMPI_ALLOW_RUN_AS_ROOT", "1")
                    .putEnvironment("OMPI_ALLOW_RUN_AS_ROOT_CONFIRM", "1")
                    .putEnvironment("OMPI_MCA_btl", "self,vader")
                    .command("./allreduce")
                    .build());

            assertThat(lines(job, "rank").stream().map(line -> line.replaceFirst(" on \\S+", "")))
                    .containsExactlyElementsOf(ALLREDUCE.stream()
                            .map(line -> line.replaceFirst(" on \\S+", ""))
                            .toList());
        }
    }

    /** Pyxis is stood in for by an srun that gives the task mounts of its own, as Enroot does. */
    @ParameterizedTest
    @ValueSource(strings = {"plain", "mpi", "torchrun", "apptainer", "pyxis"})
    void aDatasetCannotBeUnmountedUntilTheJobHasEnded(String kind) {
        String data = site + "/mounted-" + kind;
        String gate = site + "/unmount-tried-" + kind;
        List<Shell> nodes = List.of(lab.shell("node1"), lab.shell("node2"));
        nodes.forEach(node -> Lab.run(node, "sh", "-c", "mkdir -p $0 && mount -t tmpfs data $0 && touch $0/a", data));
        String script =
                "for fd in {3..255}; do exec {fd}<&-; done; echo ready; until [[ -e $0 ]]; do sleep 0.2 2>/dev/null || :; done";
        Launch.Builder launch = twoByTwo(Launch.builder())
                .tasksPerNode(1)
                .devices(gpus(4))
                .addMounts(Mount.builder().dataset("data").path(data).build())
                .command("bash", "-c", script, gate);
        switch (kind) {
            case "mpi" -> launch.mpi(Mpi.PMIX);
            case "torchrun" ->
                launch.addSetupLines("PATH=$PATH:" + Lab.conda("pytorch") + "/bin")
                        .torchrun(Stream.concat(Stream.of("--no-python"), launch.build().command().stream())
                                .toList());
            case "apptainer" ->
                launch.addModules(isambard().build().modules())
                        .container(Container.apptainer("mini.sif").build());
            case "pyxis" ->
                new StubPrograms(site.resolve("pyxis"), "pyxis/srun")
                        .into(launch)
                        .container(Container.pyxis("image").build());
            default -> {}
        }
        Job job = submit(launch);
        awaitOutput(job, "ready", 2);

        List<String> refusals = nodes.stream()
                .map(node -> node.run(Command.of("umount", data)).stderr())
                .toList();
        Lab.run("touch", gate);

        assertThat(lines(job, ""))
                .filteredOn(line -> line.contains("srun") || line.contains("slurmstepd"))
                .isEmpty();
        assertThat(refusals).allMatch(said -> said.contains("busy"));
        nodes.forEach(node -> Lab.run(node, "umount", data));
    }

    @Test
    void underPyxisTheNodeWithoutTheDatasetIsNamed() {
        Lab.run(lab.shell("node1"), "sh", "-c", "mkdir /run/data && touch /run/data/shard");

        JobResult result = submit(new StubPrograms(site.resolve("pyxis"), "pyxis/srun")
                        .into(twoByTwo(JobFixtures.sh("true")))
                        .container(Container.pyxis("image").build())
                        .addMounts(
                                Mount.builder().dataset("d").path("/run/data").build()))
                .await(LIMIT);

        assertThat(result.reason()).hasValue("task on node2 lacks the dataset d: /run/data is missing or empty");
    }

    @Test
    void aLocalMpiJobKeepsItsDatasetOpen() throws IOException {
        try (LocalLauncher local = LocalLauncher.onThisHost()) {
            Job job = local.submit(
                    JobFixtures.lookingForUsersOf(JobFixtures.dataset(Files.createDirectory(site.resolve("local"))))
                            .mpi(Mpi.PMIX)
                            .putEnvironment("OMPI_ALLOW_RUN_AS_ROOT", "1")
                            .putEnvironment("OMPI_ALLOW_RUN_AS_ROOT_CONFIRM", "1")
                            .build());

            assertThat(lines(job, "")).contains("in use");
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void sigtermRulesOutSuccessUnderTorchrunAndInAContainer(boolean torchrun) {
        String task = "trap 'exit 0' TERM; echo ready; while :; do sleep 0.2 2>/dev/null; done";
        Launch.Builder launch = torchrun
                ? pytorch().torchrun("--no-python", "bash", "-c", task)
                : isambard().command("bash", "-c", task);
        Job job = submit(launch.nodes(1));
        awaitOutput(job, "ready", 2);

        Lab.run(lab.shell(), "scancel", "--signal=TERM", job.id() + ".0");

        JobResult result = job.await(LIMIT);
        assertThat(result.succeeded()).isFalse();
        assertThat(result.reason().orElseThrow()).contains("got SIGTERM");
    }
}
