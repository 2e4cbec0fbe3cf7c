package dev.fanfleet.launch;

import static dev.fanfleet.launch.JobFixtures.LIMIT;
import static dev.fanfleet.launch.JobFixtures.awaitOutput;
import static dev.fanfleet.launch.JobFixtures.gpus;
import static dev.fanfleet.launch.JobFixtures.lines;
import static dev.fanfleet.launch.JobFixtures.until;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.fanfleet.accelerators.Mps;
import dev.fanfleet.core.Command;
import dev.fanfleet.core.CommandResult;
import dev.fanfleet.core.FanfleetException;
import dev.fanfleet.core.InvalidValueException;
import dev.fanfleet.core.Mount;
import dev.fanfleet.core.OutcomeUnknownException;
import dev.fanfleet.core.Shell;
import dev.fanfleet.testkit.lab.Lab;
import dev.fanfleet.testkit.lab.SlurmLab;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInfo;
import org.junit.jupiter.api.TestMethodOrder;

/** Jobs on a real Slurm that has no accounting and forgets them within seconds. */
@Tag("lab")
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class SlurmLifeCycleLabTest {
    private static final int LAST = Integer.MAX_VALUE;

    static SlurmLab lab;
    private static Path directory;
    private static Slurm slurm;

    // Slurm looks at time limits and old jobs only now and then, so these run while the other tests do.
    private static Job requeued;
    private static Job warnedTooOften;
    private static Job timedOut;
    private static StubPrograms timedOutStubs;
    private static List<Job> forgotten;

    @BeforeAll
    static void start(TestInfo test) {
        Map<String, String> settings = Map.of("SLURM_LAB_CONF", "MinJobAge=5\nAuthInfo=cred_expire=5");
        lab = test.getTags().contains("new-slurm") ? SlurmLab.startNew(4, settings) : SlurmLab.start(4, settings);
        directory = Lab.newDirectory("launch");
        slurm = Slurm.builder(lab.shell()).pollInterval(Duration.ofMillis(500)).build();

        SlurmOptions warned = SlurmOptions.builder()
                .warningTime(Duration.ofSeconds(595))
                .requeueLimit(1)
                .build();
        Launch.Builder checkpointing =
                sh("""
                        [[ $SLURM_RESTART_COUNT && $RESUME ]] && { echo "resumed $RANK"; exit; }
                        trap 'echo "saved $RANK"; exit' USR1; echo ready; while :; do sleep 1; done""").nodes(2).timeLimit(Duration.ofMinutes(10)).slurm(warned);
        warnedTooOften = slurm.submit(checkpointing.build());
        requeued = slurm.submit(checkpointing.putEnvironment("RESUME", "yes").build());

        timedOutStubs = new StubPrograms(directory.resolve("timed-out"), "nvidia-cuda-mps-control");
        timedOut = slurm.submit(timedOutStubs
                .into(sh("echo ready; sleep 300"))
                .nodes(2)
                .tasksPerNode(2)
                .devices(gpus(1))
                .mps(Mps.builder().build())
                .timeLimit(Duration.ofMinutes(10))
                .build());
        awaitOutput(timedOut, "ready", 4);
        Lab.run(lab.shell(), "scontrol", "update", "JobId=" + timedOut.id(), "EndTime=now+2");

        forgotten = List.of(
                slurm.submit(sh("echo done").build()),
                slurm.submit(sh("exit 7").build()),
                slurm.submit(
                        sh("trap 'exit 0' TERM; echo ready; sleep 300 & wait").build()),
                slurm.submit(sh("true")
                        .slurm(options().addSbatchOptions("--hold").build())
                        .build()),
                slurm.submit(sh("true").addSetupLines("kill -KILL $$").build()));
        awaitOutput(forgotten.get(2), "ready", 1);
        forgotten.get(2).cancel();
        forgotten.get(3).cancel();
    }

    @AfterAll
    static void stop() {
        lab.close();
        Lab.delete(directory);
    }

    private static Launch.Builder sh(String script) {
        return JobFixtures.sh(script).workingDirectory(directory.toString());
    }

    private static SlurmOptions.Builder options() {
        return SlurmOptions.builder();
    }

    @Test
    void aSweepStaysOnTheNodesOfItsMountAndEachElementGetsItsArguments() {
        Mount mount = Mount.builder()
                .dataset("data")
                .path("/usr")
                .addHosts("NODE3", "node4.example", "loader")
                .build();
        Job sweep = slurm.submit(Launch.builder()
                .workingDirectory(directory.toString())
                .command("bash", "-c", "echo ran $SLURMD_NODENAME \"$@\"", "bash")
                .addMounts(mount)
                .confineToMounts(true)
                .slurm(options()
                        .addElements(ArrayElement.of("a", ":", "$b"), ArrayElement.of("c"))
                        .build())
                .build());

        assertThat(lines(sweep, "ran"))
                .map(line -> line.replaceFirst("node[34]", "node3 or node4"))
                .containsExactlyInAnyOrder("ran node3 or node4 a : $b", "ran node3 or node4 c");
    }

    @Test
    void aFailingTaskGivesItsOwnExitCodeAndEndsTheOthers() {
        JobResult result = slurm.submit(sh("[[ $RANK == 3 ]] && exit 3; sleep 300")
                        .tasksPerNode(2)
                        .nodes(2)
                        .slurm(options().nodeList("node[3-4]").build())
                        .build())
                .await(LIMIT);

        assertThat(result.state()).isEqualTo(JobState.FAILED);
        assertThat(result.exitCode()).hasValue(3);
        assertThat(result.reason()).hasValue("task 3 on node4 exited with code 3");
        assertThat(result.status().hosts()).containsExactly("node3", "node4");
    }

    @Test
    void anArrayReportsEachElement() {
        Job array = slurm.submit(sh("echo index $SLURM_ARRAY_TASK_ID; exit $((SLURM_ARRAY_TASK_ID == 3 ? 5 : 0))")
                .slurm(options().array("1-5:2%2").build())
                .build());

        JobResult result = array.await(LIMIT);

        assertThat(result.exitCode()).hasValue(5);
        assertThat(result.status().elements().values())
                .extracting(JobStatus::state)
                .containsExactly(JobState.SUCCEEDED, JobState.FAILED, JobState.SUCCEEDED);
        assertThat(lines(slurm.job(array.elements().get(5).handle()), "")).containsExactly("index 5");
        assertThat(array.output()).contains("index 1", "index 3", "index 5");
    }

    @Test
    void aWaitingArrayCanBeCancelledInPartAndAsAWhole() {
        Job array = slurm.submit(sh("true")
                .slurm(options().array("0-99").addSbatchOptions("--hold").build())
                .build());

        array.elements().get(7).cancel();
        assertThat(array.status().toString()).contains("99 pending, 1 cancelled");
        array.cancel();

        assertThat(array.await(LIMIT).toString()).contains("100 cancelled");
    }

    @Test
    void aDependentJobWaitsAndIsCancelledIfItsConditionFails() {
        Job first = slurm.submit(
                sh("until [[ -e go ]]; do sleep 0.2; done; echo first >order").build());
        Job second = slurm.submit(sh("cat order; exit 1")
                .slurm(options().afterSuccessOf(first).build())
                .build());
        Job third = slurm.submit(
                sh("true").slurm(options().afterSuccessOf(second).build()).build());

        until(
                "the reason",
                () -> second.status().reason().filter("Dependency"::equals).isPresent());
        assertThat(second.status().state()).isEqualTo(JobState.PENDING);
        Lab.run("touch", directory.resolve("go").toString());

        assertThat(slurm.awaitAll(List.of(first, second, third), LIMIT))
                .extracting(JobResult::state)
                .containsExactly(JobState.SUCCEEDED, JobState.FAILED, JobState.CANCELLED);
        assertThat(second.output().lines()).contains("first");
    }

    @Test
    void ranksShareGpusThroughMpsWhichACancelStopsOnEveryNode() {
        StubPrograms stubs = new StubPrograms(directory.resolve("cancelled"), "nvidia-cuda-mps-control");
        Job job = slurm.submit(stubs.into(sh("""
                        echo "rank $RANK gpu $CUDA_VISIBLE_DEVICES threads $CUDA_MPS_ACTIVE_THREAD_PERCENTAGE"
                        ((LOCAL_RANK == 0)) && trap '' TERM
                        echo ready; sleep 300"""))
                .nodes(2)
                .tasksPerNode(8)
                .devices(gpus(2))
                .mps(Mps.builder().threadPercentage(25).build())
                .slurm(options().nodeList("node[3-4]").build())
                .build());
        awaitOutput(job, "ready", 16);

        job.cancel();

        assertThat(job.await(LIMIT).state()).isEqualTo(JobState.CANCELLED);
        for (int rank = 0; rank < 16; rank++) {
            assertThat(job.output()).contains("rank " + rank + " gpu " + rank % 8 / 4 + " threads 25\n");
        }
        assertThat(stubs.note("mps.log").lines().map(line -> line.substring(0, line.lastIndexOf(' '))))
                .containsExactlyInAnyOrder("start node3", "start node4", "quit node3", "quit node4");
        assertThat(job.output())
                .as("ranks that ignore SIGTERM are killed first")
                .contains("task 0 on node3 exited with code 137", "task 8 on node4 exited with code 137");
    }

    @Test
    void aNodeWithoutTheDatasetIsNamed() {
        Lab.run(lab.shell("node3"), "sh", "-c", "mkdir /run/data && touch /run/data/shard");
        Mount mount = Mount.builder().dataset("imagenet").path("/run/data").build();

        JobResult result = slurm.submit(sh("sleep 300")
                        .nodes(2)
                        .addMounts(mount)
                        .slurm(options().nodeList("node[3-4]").build())
                        .build())
                .await(LIMIT);

        assertThat(result.state()).isEqualTo(JobState.FAILED);
        assertThat(result.reason())
                .hasValue("task 1 on node4 lacks the dataset imagenet: /run/data is missing or empty");
    }

    @Test
    void submitsAndFollowsOverSsh() {
        Job job = Slurm.on(lab.shell("head"))
                .submit(sh("echo one; echo trouble >&2; sleep 1; printf two")
                        .errorFile("logs/%x.err")
                        .build());
        List<String> followed = new ArrayList<>();

        assertThat(job.follow(followed::add, LIMIT).succeeded()).isTrue();
        assertThat(followed).containsExactly("one", "two");
        assertThat(job.errorOutput()).isEqualTo("trouble\n");
    }

    @Test
    void aSubmissionWhoseReplyIsLostIsOneJob() {
        Shell lossy = command -> {
            CommandResult result = lab.shell().run(command);
            if (command.arguments().contains("sbatch")) {
                throw new OutcomeUnknownException("the connection dropped");
            }
            return result;
        };

        Job job = Slurm.on(lossy)
                .submit(sh("true")
                        .name("once")
                        .slurm(options().addSbatchOptions("--hold").build())
                        .build());

        assertThat(Lab.run(lab.shell(), "squeue", "-h", "-n", "once", "-o", "%i"))
                .isEqualTo(job.id() + "\n");
        job.cancel();
    }

    @Test
    void validatingMakesNoJobAndNoFile() {
        Launch.Builder launch = sh("true").name("dry").workingDirectory(directory + "/dry");

        assertThat(slurm.validate(launch.build())).contains("to start at");
        assertThatThrownBy(() -> slurm.validate(launch.nodes(9).build())).hasMessageContaining("Slurm refused");
        assertThatThrownBy(() -> slurm.submit(sh("true")
                        .name("dry")
                        .slurm(options().partition("none").build())
                        .build()))
                .isExactlyInstanceOf(FanfleetException.class)
                .hasMessageContaining("invalid partition");
        assertThat(Lab.run(lab.shell(), "squeue", "-h", "-t", "all", "-n", "dry"))
                .isEmpty();
        assertThat(directory.resolve("dry")).doesNotExist();
    }

    @Test
    void theScriptRunsWhenSubmittedByHand() {
        String script = slurm.script(sh("echo $RANK of $WORLD_SIZE")
                .nodes(2)
                .outputFile("by-hand.out")
                .build());

        Lab.run(
                lab.shell(),
                Command.builder("sbatch").addArguments("--wait").input(script).build());

        assertThat(Lab.run("sort", directory + "/by-hand.out")).isEqualTo("0 of 2\n1 of 2\n");
    }

    @Test
    void slurmsOwnMpsResourceCanBeAskedFor() {
        Job job = slurm.submit(sh("echo share $CUDA_MPS_ACTIVE_THREAD_PERCENTAGE")
                .slurm(options().mpsUnits(50).build())
                .build());

        assertThat(lines(job, "share")).containsExactly("share 50");
    }

    @Test
    void awkwardTextArrivesByteForByteOrIsRefusedByName() {
        AwkwardText text = new AwkwardText(6);
        Map<Job, String> expected = new LinkedHashMap<>();
        int refused = 0;
        for (int i = 0; i < 30; i++) {
            String name = text.name();
            String home = directory + "/" + i + text.name();
            String log = text.name() + ".log";
            String value = text.any();
            String argument = text.any();
            String script = "printf '%s\\0' \"$SLURM_JOB_NAME\" \"$PWD\" \"$VALUE\" \"$1\" \"$2\"; test -e \"./$3\"";
            try {
                Launch launch = Launch.builder()
                        .name(name)
                        .workingDirectory(home)
                        .outputFile(log.replace("%", "%%"))
                        .putEnvironment("VALUE", value)
                        .command("bash", "-c", script, "bash", argument, ":", log)
                        .build();
                expected.put(slurm.submit(launch), String.join("\0", name, home, value, argument, ":", ""));
            } catch (InvalidValueException e) {
                assertThat(e.getMessage()).containsAnyOf("name must", "workingDirectory", "outputFile");
                refused++;
            }
        }

        assertThat(refused).isBetween(1, 14);
        assertThat(slurm.awaitAll(List.copyOf(expected.keySet()), LIMIT)).allMatch(JobResult::succeeded);
        expected.forEach(
                (job, output) -> assertThat(slurm.job(job.handle()).output()).isEqualTo(output));
    }

    @Test
    @Order(LAST)
    void aWarnedJobSavesAndIsRequeued() {
        assertThat(lines(requeued, "")).contains("saved 0", "saved 1", "resumed 0", "resumed 1");
    }

    @Test
    @Order(LAST)
    void aJobThatRunsOutOfRequeuesFailsThoughItsTasksExitWithZero() {
        JobResult result = warnedTooOften.await(LIMIT);

        assertThat(result.state()).isEqualTo(JobState.FAILED);
        assertThat(result.reason()).hasValue("warned of its time limit, and already requeued 1 time(s)");
    }

    @Test
    @Order(LAST)
    void theTimeLimitStopsMpsAndIsRemembered() {
        assertThat(afterPurge(timedOut).state()).isEqualTo(JobState.TIMED_OUT);
        assertThat(timedOutStubs
                        .note("mps.log")
                        .lines()
                        .filter(line -> line.startsWith("quit"))
                        .distinct())
                .hasSize(2);
    }

    @Test
    @Order(LAST)
    void resultsAreRightAfterSlurmHasForgottenTheJobs() {
        List<JobResult> results =
                forgotten.stream().map(SlurmLifeCycleLabTest::afterPurge).toList();

        assertThat(results)
                .extracting(JobResult::state)
                .containsExactly(
                        JobState.SUCCEEDED, JobState.FAILED, JobState.CANCELLED, JobState.CANCELLED, JobState.UNKNOWN);
        assertThat(results.get(1).exitCode()).hasValue(7);
        assertThat(results.get(4).reason().orElseThrow()).contains("accounting storage is disabled");
        assertThat(slurm.job(forgotten.get(0).handle()).output()).isEqualTo("done\n");
    }

    @Test
    @Order(LAST)
    void aForgottenFailureDoesNotPassForASuccessInADependency() {
        Job failed = forgotten.get(1);
        afterPurge(failed);

        assertThatThrownBy(() -> slurm.submit(sh("true")
                        .slurm(options().afterSuccessOf(failed).build())
                        .build()))
                .isInstanceOf(InvalidValueException.class)
                .hasMessageContaining("a job in dependencies");
        assertThat(slurm.submit(sh("true")
                                .slurm(options().afterEndOf(failed).build())
                                .build())
                        .await(LIMIT)
                        .succeeded())
                .isTrue();
    }

    private static JobResult afterPurge(Job job) {
        Command show = Command.of("scontrol", "show", "job", job.id());
        until("the purge of " + job, () -> lab.shell().run(show).stderr().contains("Invalid job id"));
        return Slurm.on(lab.shell()).job(job.handle()).await(LIMIT);
    }
}
