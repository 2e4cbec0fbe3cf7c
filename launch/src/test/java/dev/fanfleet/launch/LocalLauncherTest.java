package dev.fanfleet.launch;

import static dev.fanfleet.launch.JobFixtures.LIMIT;
import static dev.fanfleet.launch.JobFixtures.awaitOutput;
import static dev.fanfleet.launch.JobFixtures.gpus;
import static dev.fanfleet.launch.JobFixtures.lines;
import static dev.fanfleet.launch.JobFixtures.sh;
import static dev.fanfleet.launch.JobFixtures.until;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.fanfleet.accelerators.Accelerator;
import dev.fanfleet.accelerators.DeviceSelector;
import dev.fanfleet.accelerators.Inventory;
import dev.fanfleet.accelerators.Lease;
import dev.fanfleet.accelerators.Leases;
import dev.fanfleet.accelerators.Mps;
import dev.fanfleet.accelerators.SelectionException;
import dev.fanfleet.accelerators.Vendor;
import dev.fanfleet.core.Command;
import dev.fanfleet.core.Event;
import dev.fanfleet.core.InvalidValueException;
import dev.fanfleet.core.Shell;
import dev.fanfleet.core.Size;
import dev.fanfleet.core.WaitTimeoutException;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Real processes on made-up devices. */
class LocalLauncherTest {
    /** Leaves one process in another session and one that ignores SIGTERM, and notes them in the file "pids". */
    private static final String STUBBORN =
            "setsid sleep 300 & echo $! $$ >>pids; trap '' TERM; echo ready; while :; do sleep 0.2; done";

    @TempDir
    Path directory;

    private LocalLauncher.Builder builder;
    private LocalLauncher launcher;

    @BeforeEach
    void makeLauncher() {
        Inventory.Builder devices = Inventory.builder();
        for (int i = 0; i < 4; i++) {
            devices.addDevices(
                    Accelerator.builder(Vendor.NVIDIA).index(i).uuid(gpu(i)).build(),
                    Accelerator.builder(Vendor.GAUDI).index(i).moduleId(3 - i).build(),
                    Accelerator.builder(Vendor.AMD).index(i).uuid("GPU-a" + i).build());
        }
        builder = LocalLauncher.builder()
                .leases(Leases.builder()
                        .directory(directory.resolve("leases"))
                        .inventory(devices::build)
                        .build())
                .emulateNodes(true)
                .stopLimit(Duration.ofSeconds(1));
        launcher = builder.build();
    }

    @AfterEach
    void leavesNoThread() {
        launcher.close();
        assertThat(Thread.getAllStackTraces().keySet())
                .noneMatch(thread -> thread.getName().startsWith("fanfleet-local"));
    }

    private static String gpu(int index) {
        return "GPU-0000000" + index + "-0000-0000-0000-000000000000";
    }

    private Job submit(Launch.Builder launch) {
        return launcher.submit(launch.workingDirectory(directory.toString()).build());
    }

    private List<String> survivors() {
        String script =
                "test -s pids || echo none noted; for pid in $(cat pids); do ps -o stat= -p $pid | grep -v Z; done";
        return Shell.local()
                .run(Command.builder("sh")
                        .addArguments("-c", script)
                        .workingDirectory(directory.toString())
                        .build())
                .stdout()
                .lines()
                .toList();
    }

    @Test
    void everyTaskGetsItsRanksAndItsOwnGpu() {
        Job job = submit(
                sh("echo $RANK/$WORLD_SIZE $LOCAL_RANK/$LOCAL_WORLD_SIZE $NODE_RANK $MASTER_ADDR $CUDA_VISIBLE_DEVICES")
                        .nodes(2)
                        .tasksPerNode(2)
                        .devicesPerTask(gpus(1)));

        assertThat(lines(job, ""))
                .containsExactly(
                        "0/4 0/2 0 127.0.0.1 " + gpu(0), "1/4 1/2 0 127.0.0.1 " + gpu(1),
                        "2/4 0/2 1 127.0.0.1 " + gpu(2), "3/4 1/2 1 127.0.0.1 " + gpu(3));
        assertThat(job.await().exitCode()).hasValue(0);
    }

    @Test
    void gaudiTasksGetModulesRatherThanIndices() {
        Job job = submit(sh("echo $HABANA_VISIBLE_MODULES/$HLS_MODULE_ID")
                .tasksPerNode(2)
                .devices(DeviceSelector.gaudi().addModules(2, 3).build()));

        assertThat(lines(job, "")).containsExactly("2,3/2", "2,3/3");
    }

    @Test
    void amdTasksGetIdsThatNoOtherVariableFiltersAgain() {
        Job job = submit(sh("echo $ROCR_VISIBLE_DEVICES ${HIP_VISIBLE_DEVICES-unset}")
                .addSetupLines("export HIP_VISIBLE_DEVICES=2,3")
                .tasksPerNode(2)
                .devices(DeviceSelector.amd().addIndices(2, 3).build()));

        assertThat(lines(job, "")).containsExactly("GPU-a2 unset", "GPU-a3 unset");
    }

    @Test
    void devicesAreHeldUntilTheJobEnds() {
        Job holder = submit(sh("sleep 300").devices(gpus(3)));
        assertThatThrownBy(() -> submit(sh("true").nodes(2).devices(gpus(1)))).isInstanceOf(SelectionException.class);
        assertThatThrownBy(() -> holder.await(Duration.ofMillis(100))).isInstanceOf(WaitTimeoutException.class);

        holder.cancel();

        assertThat(holder.await(LIMIT).state()).isEqualTo(JobState.CANCELLED);
        assertThat(submit(sh("true").devices(gpus(4))).await(LIMIT).succeeded()).isTrue();
    }

    @Test
    void oneFailureEndsAllWithItsOwnCode() {
        Job job = submit(sh("if ((RANK == 1)); then until [[ -s pids ]]; do sleep 0.1; done; exit 3; fi; " + STUBBORN)
                .tasksPerNode(3));

        JobResult result = job.await(LIMIT);

        assertThat(result.exitCode()).hasValue(3);
        assertThat(result.reason().orElseThrow()).startsWith("task 1 on ");
        assertThat(survivors()).isEmpty();
    }

    @Test
    void aSuccessLeavesNoProcessEither() {
        assertThat(submit(sh("setsid sleep 300 & echo $! >pids")).await(LIMIT).succeeded())
                .isTrue();
        assertThat(survivors()).isEmpty();
    }

    @Test
    void closingCancelsEvenOnAnInterruptedThread() {
        Job job = submit(sh(STUBBORN).tasksPerNode(2));
        awaitOutput(job, "ready", 2);

        Thread.currentThread().interrupt();
        launcher.close();

        assertThat(Thread.interrupted()).isTrue();
        assertThat(job.status().state()).isEqualTo(JobState.CANCELLED);
        assertThat(survivors()).isEmpty();
        assertThatThrownBy(() -> submit(sh("true"))).hasMessageContaining("closed");
    }

    @Test
    void theTimeLimitEndsEvenASetUpThatHangs() {
        Job job = submit(sh("true").addSetupLines("sleep 300").timeLimit(Duration.ofMillis(300)));

        assertThat(job.await(LIMIT).state()).isEqualTo(JobState.TIMED_OUT);
    }

    @Test
    void aJobThatRanNothingFails() {
        assertThat(submit(sh("true").addSetupLines("exit 0")).await(LIMIT).toString())
                .contains("failed", "set-up ended");
        assertThat(submit(Launch.builder().command("no-such-program"))
                        .await(LIMIT)
                        .exitCode())
                .hasValue(127);
        assertThat(submit(sh("kill -KILL $$")).await(LIMIT).exitCode()).hasValue(137);
    }

    @Test
    void aKilledJvmTakesItsJobWithIt() throws IOException {
        Process jvm = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-XX:TieredStopAtLevel=1",
                        "-Djava.io.tmpdir=" + directory,
                        "-cp",
                        System.getProperty("java.class.path"),
                        Owner.class.getName())
                .directory(directory.toFile())
                .start();
        try {
            until("the job to start", () -> survivors().size() == 2);
        } finally {
            jvm.destroyForcibly();
        }

        until("the job to end", () -> survivors().isEmpty());
    }

    static final class Owner {
        private Owner() {}

        public static void main(String[] arguments) {
            LocalLauncher.builder()
                    .stopLimit(Duration.ofSeconds(1))
                    .build()
                    .submit(sh(STUBBORN).build())
                    .await();
        }
    }

    @Test
    void logsGoWhereTheyAreAskedToAndCanBeFollowed() {
        Job job = submit(sh("echo one; echo bad >&2; sleep 0.3; printf two")
                .name("it's")
                .outputFile("100%% logs/%x.out")
                .errorFile("%j.err"));
        List<String> followed = new ArrayList<>();

        job.follow(followed::add, LIMIT);

        assertThat(followed).containsExactly("one", "two");
        assertThat(directory.resolve("100% logs/it's.out")).hasContent("one\ntwo");
        assertThat(job.errorOutput()).isEqualTo("bad\n");
    }

    @Test
    void mpsRunsUntilTheLastRankHasEnded() {
        StubPrograms stubs = new StubPrograms(directory, "nvidia-cuda-mps-control");
        Mps.Builder mps = Mps.builder().memoryLimit(Size.gibibytes(2));
        Launch.Builder launch = stubs.into(
                        sh(
                                "((RANK == 3)) && sleep 1; echo \"$RANK $CUDA_VISIBLE_DEVICES"
                                        + " ${CUDA_MPS_PIPE_DIRECTORY##*/} $CUDA_MPS_PINNED_DEVICE_MEM_LIMIT $(nvidia-cuda-mps-control <<<ping)\""))
                .tasksPerNode(4)
                .devices(gpus(2));

        assertThat(lines(submit(launch.mps(mps.build())), ""))
                .containsExactly(
                        "0 0 0 0=2048MB 100.0", "1 0 0 0=2048MB 100.0", "2 1 0 0=2048MB 100.0", "3 1 0 0=2048MB 100.0");
        assertThat(stubs.note("mps.log")).isEqualTo("start local " + gpu(0) + "," + gpu(1) + "\nquit local daemon\n");
        assertThat(lines(submit(launch.mps(mps.daemonPerGpu(true).build())), "3"))
                .containsExactly("3 0 1 0=2048MB 100.0");
        assertThat(stubs.note("mps.log"))
                .endsWith("start local " + gpu(1) + "\nquit local daemon\nquit local daemon\n");
    }

    @Test
    void mpsIsStoppedWhenItsOwnerFails() {
        StubPrograms stubs = new StubPrograms(directory, "nvidia-cuda-mps-control");
        Job job = submit(stubs.into(sh("((RANK == 0)) && exit 4; sleep 300"))
                .tasksPerNode(2)
                .devices(gpus(1))
                .mps(Mps.builder().build()));

        assertThat(job.await(LIMIT).exitCode()).hasValue(4);
        assertThat(stubs.note("mps.log")).endsWith("quit local daemon\n");
    }

    @Test
    void onACancelMpsOutlivesARankThatTakesItsTime() {
        launcher = builder.stopLimit(Duration.ofMinutes(1)).build();
        StubPrograms stubs = new StubPrograms(directory, "nvidia-cuda-mps-control");
        String rank =
                "trap 'trap \"\" TERM; sleep 4; echo saved >>\"$STUBS/mps.log\"; exit' TERM; echo ready; sleep 300 & wait";
        Job job = submit(stubs.into(sh(rank)).devices(gpus(1)).mps(Mps.builder().build()));
        JobFixtures.awaitOutput(job, "ready", 1);

        job.cancel();
        job.await(LIMIT);

        assertThat(stubs.note("mps.log")).endsWith("saved\nquit local daemon\n");
    }

    @Test
    void followedLinesEndAtALineFeedWithOrWithoutACarriageReturn() {
        List<String> lines = new ArrayList<>();

        submit(sh("printf 'a\\r\\nb\\nc'")).follow(lines::add, LIMIT);

        assertThat(lines).containsExactly("a", "b", "c");
    }

    @Test
    void aDaemonThatDoesNotStartStopsTheLaunch() {
        StubPrograms stubs = new StubPrograms(directory, "nvidia-cuda-mps-control");
        stubs.add("mps-broken", "");

        Job job = submit(stubs.into(sh("touch ran"))
                .tasksPerNode(2)
                .devices(gpus(1))
                .mps(Mps.builder().build()));

        assertThat(job.await(LIMIT).reason().orElseThrow()).contains("cannot start an MPS daemon", "already running");
        assertThat(directory.resolve("ran")).doesNotExist();
    }

    @Test
    void refusesByNameWhatOneMachineCannotHonour() {
        Map<String, Launch.Builder> launches = Map.of(
                "slurm must",
                        sh("true").slurm(SlurmOptions.builder().array("0-1").build()),
                "mpi must", sh("true").mpi(Mpi.PMI2),
                "memoryPerNode needs", sh("true").memoryPerNode(Size.gibibytes(1)),
                "container must", sh("true").container(Container.pyxis("image").build()),
                "tasksPerNode must",
                        sh("true")
                                .tasksPerNode(5)
                                .devices(DeviceSelector.nvidia().build()));

        launches.forEach((message, launch) -> assertThatThrownBy(() -> submit(launch))
                .isInstanceOf(InvalidValueException.class)
                .hasMessageStartingWith(message));
        assertThatThrownBy(() ->
                        LocalLauncher.onThisHost().submit(sh("true").nodes(2).build()))
                .hasMessageContaining("emulateNodes");
    }

    @Test
    void aTaskThatExitsWithZeroOnACancelOrAtTheTimeLimitHasNotSucceeded() {
        Launch.Builder launch = sh("trap 'exit 0' TERM; echo ready; sleep 300 & wait");
        Job cancelled = submit(launch);
        Job late = submit(launch.timeLimit(Duration.ofSeconds(1)));
        awaitOutput(cancelled, "ready", 1);

        cancelled.cancel();

        assertThat(cancelled.await(LIMIT).toString()).contains("cancelled on localhost: Job.cancel()");
        assertThat(late.await(LIMIT).toString()).contains("timed out on localhost: reached its time limit of 1 s");
    }

    @Test
    void aTaskThatExitsWithZeroOnAnothersSigtermHasNotSucceeded() {
        JobResult result = submit(sh("""
                        shell=$(($(ps -o ppid= -p $PPID)))
                        trap 'exit 0' TERM
                        until ((0x$(awk '/SigCgt/ { print $2 }' /proc/$shell/status) & 0x4000)); do sleep 0.05; done
                        kill -TERM $shell $$""")).await(LIMIT);

        assertThat(result.state()).isEqualTo(JobState.CANCELLED);
        assertThat(result.reason().orElseThrow()).matches("task 0 on .* got SIGTERM");
    }

    @Test
    void aDatasetIsOpenWhileTheCommandRuns() throws IOException {
        Launch.Builder launch = JobFixtures.lookingForUsersOf(JobFixtures.dataset(directory));
        assertThat(lines(submit(launch), "")).containsExactly("in use");
    }

    @Test
    void anInventoryAndLeasesBothCountInEitherOrder() {
        Inventory inventory = Inventory.builder()
                .addDevices(
                        Accelerator.builder(Vendor.NVIDIA).index(0).uuid(gpu(7)).build())
                .build();
        Leases leases = Leases.builder().directory(directory.resolve("own")).build();
        DeviceSelector one = DeviceSelector.nvidia().count(1).build();
        Launch launch = sh("echo $CUDA_VISIBLE_DEVICES").devices(one).build();

        for (LocalLauncher.Builder both : List.of(
                LocalLauncher.builder().inventory(inventory).leases(leases),
                LocalLauncher.builder().leases(leases).inventory(inventory))) {
            try (LocalLauncher local = both.build()) {
                try (Lease held =
                        leases.toBuilder().inventory(() -> inventory).build().acquire(one)) {
                    assertThat(held.selection().devices()).hasSize(1);
                    assertThatThrownBy(() -> local.submit(launch)).isInstanceOf(SelectionException.class);
                }
                Job job = local.submit(launch);
                job.await().requireSuccess();
                assertThat(job.output()).isEqualTo(gpu(7) + "\n");
            }
        }
    }

    @Test
    void queuedJobsArePendingUntilTheirTurnAndEachChangeIsAnEvent() {
        List<Event> events = new CopyOnWriteArrayList<>();
        launcher = builder.queueJobs(true)
                .deviceWaitLimit(LIMIT)
                .listener(events::add)
                .build();
        Job first = launcher.submit(sh("echo ready; sleep 300").devices(gpus(3)).build());
        awaitOutput(first, "ready", 1);
        Job large = launcher.submit(sh("sleep 300").devices(gpus(4)).build());
        Job dropped = launcher.submit(sh("true").devices(gpus(1)).build());
        Job small = launcher.submit(sh("echo ran").devices(gpus(1)).build());
        CompletableFuture<JobResult> smallEnd = small.awaitAsync();

        assertThatThrownBy(() -> launcher.submit(sh("true").devices(gpus(5)).build()))
                .isInstanceOf(SelectionException.class);
        dropped.cancel();
        assertThat(small.status().state()).isEqualTo(JobState.PENDING);
        assertThat(launcher.jobs()).containsExactly(first, large, small);

        large.cancel();
        List<String> lines = new ArrayList<>();
        small.follow(lines::add, LIMIT);

        assertThat(lines).containsExactly("ran");
        assertThat(smallEnd.join().succeeded()).isTrue();
        assertThat(large.await(LIMIT).state()).isEqualTo(JobState.CANCELLED);
        assertThat(large.status().startTime()).isEmpty();
        assertThat(launcher.find(small.id())).hasValue(small);
        assertThat(events)
                .filteredOn(event -> event.job().equals(Optional.of(small.id())))
                .map(event -> event.kind() + " " + event.step())
                .containsExactly("STARTED queue", "STARTED job", "FINISHED job");
        assertThat(events)
                .filteredOn(event -> event.kind() == Event.Kind.WARNING)
                .map(event -> event.job().orElseThrow())
                .containsExactly(dropped.id(), large.id());
    }

    @Test
    void aQueuedJobFailsAtTheLimitOfItsWait() {
        launcher =
                builder.queueJobs(true).deviceWaitLimit(Duration.ofMillis(100)).build();
        launcher.submit(sh("sleep 300").devices(gpus(4)).build());

        JobResult result = launcher.submit(sh("true").devices(gpus(1)).build()).await(LIMIT);

        assertThat(result.state()).isEqualTo(JobState.FAILED);
        assertThat(result.reason().orElseThrow()).contains("for a lease");
    }
}
