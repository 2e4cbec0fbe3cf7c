package dev.fanfleet.launch;

import static dev.fanfleet.launch.JobFixtures.LIMIT;
import static dev.fanfleet.launch.JobFixtures.awaitOutput;
import static dev.fanfleet.launch.JobFixtures.lines;
import static dev.fanfleet.launch.JobFixtures.until;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.fanfleet.core.CommandResult;
import dev.fanfleet.core.Shell;
import dev.fanfleet.testkit.lab.Lab;
import dev.fanfleet.testkit.lab.SlurmLab;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Jobs that are stopped early, on a real Slurm with pre-emption and accounting. */
@Tag("lab")
class CutShortLabTest {
    private static final String SAVES = "trap 'exit 0' TERM; echo ready; sleep 100 & wait";
    private static final String CONFIGURATION = """
            AuthInfo=cred_expire=5
            PreemptType=preempt/partition_prio
            PreemptMode=CANCEL
            PartitionName=low Nodes=ALL PriorityTier=1 GraceTime=20
            PartitionName=again Nodes=ALL PriorityTier=1 PreemptMode=REQUEUE GraceTime=1
            PartitionName=grace Nodes=ALL PriorityTier=1 PreemptMode=REQUEUE GraceTime=60
            PartitionName=high Nodes=ALL PriorityTier=2""";

    private static SlurmLab lab;
    private static Path directory;
    private static Slurm slurm;

    @BeforeAll
    static void start() {
        lab = SlurmLab.start(2, Map.of("SLURM_LAB_CONF", CONFIGURATION, "SLURM_LAB_ACCOUNTING", "1"));
        directory = Lab.newDirectory("launch");
        slurm = Slurm.builder(lab.shell()).pollInterval(Duration.ofMillis(500)).build();
    }

    @AfterAll
    static void stop() {
        lab.close();
        Lab.delete(directory);
    }

    private static Launch.Builder sh(String script) {
        return JobFixtures.sh(script).workingDirectory(directory.toString());
    }

    private static SlurmOptions.Builder on(String partition) {
        return SlurmOptions.builder().partition(partition).nodeList("node1");
    }

    private static void preEmpt() {
        slurm.submit(sh("true").slurm(on("high").exclusive(true).build()).build())
                .await(LIMIT)
                .requireSuccess();
    }

    /** The job as a later process sees it, for which these commands know nothing. */
    private static Job without(Job job, String... commands) {
        Shell forgetful = command -> List.of(commands).stream().anyMatch(command.arguments()::contains)
                ? CommandResult.of(0, "", "")
                : lab.shell().run(command);
        return Slurm.on(forgetful).job(job.handle());
    }

    /** Accounting may learn of a job's end before it learns the rest. */
    private static void awaitAccounting(SlurmLab lab, Job job, String state) {
        until(
                "accounting of " + job,
                () -> Lab.run(lab.shell(), "sacct", "-nXP", "-oState,SubmitLine", "-j" + job.id())
                        .lines()
                        .anyMatch(line -> line.startsWith(state) && line.contains("job.sbatch")));
    }

    @Test
    void aPreEmptedJobThatSavesAndExitsWithZeroHasNotSucceeded() {
        Job job = slurm.submit(sh(SAVES).slurm(on("low").build()).build());
        Job array = slurm.submit(sh(SAVES).slurm(on("low").array("0-1").build()).build());
        Job next = slurm.submit(
                sh("true").slurm(on("low").afterSuccessOf(job).build()).build());
        awaitOutput(job, "ready", 1);
        awaitOutput(array, "ready", 2);

        preEmpt();

        for (Job view : List.of(job, array, without(job, "squeue"), without(job, "squeue", "sacct"))) {
            assertThatThrownBy(view.await(LIMIT)::requireSuccess).hasMessageContainingAll("cancelled", "pre-empted");
        }
        assertThat(next.await(LIMIT).state()).isEqualTo(JobState.CANCELLED);
    }

    @ParameterizedTest
    @CsvSource({
        "scancel --signal=TERM %s, CANCELLED, task 0 on node1 got SIGTERM",
        "scancel --signal=TERM %s.0, CANCELLED, task 0 on node1 got SIGTERM",
        "scancel %s.0, FAILED, exited with code 137",
        "scancel %s, CANCELLED, (Slurm stopped it|got SIGTERM)"
    })
    void aJobOrStepThatAPersonStopsHasNotSucceeded(String command, JobState state, String reason) {
        Job job = slurm.submit(sh(SAVES).slurm(on("low").build()).build());
        awaitOutput(job, "ready", 1);

        Lab.run(lab.shell(), "sh", "-c", command.formatted(job.id()));

        for (Job view : List.of(job, without(job, "squeue", "sacct"))) {
            assertThat(view.await(LIMIT).state()).isEqualTo(state);
            assertThat(view.await(LIMIT).reason().orElse("")).containsPattern(reason);
        }
    }

    /** Slurm signals the command before the task's shell. Here that shell's signal is sure to come after the exit. */
    @Test
    void aCommandThatExitsBeforeItsTaskIsSignalledHasNotSucceeded() {
        String script = """
                read -r _ _ _ task _ </proc/$PPID/stat
                (while kill -0 $$; do sleep 0.01; done; sleep 0.05; kill -TERM $task) &>/dev/null &""";
        Job job = slurm.submit(sh(script).slurm(on("low").build()).build());

        assertThat(job.await(LIMIT).toString()).contains("cancelled", "task 0 on node1 got SIGTERM");
    }

    @Test
    void aRankThatSavesSlowlyIsNotEndedByOneThatHasSaved() {
        Job job = slurm.submit(
                sh("trap 'trap \"\" TERM; sleep $((RANK * 2)); echo saved; exit 0' TERM; echo ready; while :; do sleep 0.1; done")
                        .nodes(2)
                        .build());
        awaitOutput(job, "ready", 2);

        Lab.run(lab.shell(), "scancel", "--signal=TERM", job.id());

        assertThat(job.await(LIMIT).state()).isEqualTo(JobState.CANCELLED);
        assertThat(job.output().lines()).filteredOn("saved"::equals).hasSize(2);
    }

    @Test
    void aRequeuedJobKeepsItsLogAndCanStillSucceed() {
        String script = "echo attempt ${SLURM_RESTART_COUNT:-0}; [[ $SLURM_RESTART_COUNT ]] || sleep 100";
        Job byHand = slurm.submit(
                sh(script).slurm(on("low").nodeList("node2").build()).build());
        Job preEmpted = slurm.submit(
                sh("trap '' TERM; " + script).slurm(on("again").build()).build());
        awaitOutput(byHand, "attempt 0", 1);
        awaitOutput(preEmpted, "attempt 0", 1);

        Lab.run(lab.shell(), "scontrol", "requeue", byHand.id());
        preEmpt();

        for (Job job : List.of(byHand, preEmpted)) {
            assertThat(lines(job, "attempt")).containsExactly("attempt 0", "attempt 1");
        }
    }

    @Test
    void aJobThatSavesWithinItsGraceTimeIsRequeuedAndAFailedSaveKeepsItsExitCode() {
        Job saves = slurm.submit(sh("[[ $SLURM_RESTART_COUNT ]] && echo resumed && exit; " + SAVES)
                .slurm(on("grace").build())
                .build());
        Job dies = slurm.submit(sh("[[ $SLURM_RESTART_COUNT ]] && echo resumed && exit; echo ready; sleep 100")
                .slurm(on("grace").build())
                .build());
        Job once = slurm.submit(sh(SAVES)
                .slurm(on("grace").addSbatchOptions("--no-requeue").build())
                .build());
        // Slurm may signal the program's child first, and the program twice.
        Job fails = slurm.submit(sh("trap 'trap \"\" TERM; exit 7' TERM; echo ready; sleep 100 & wait; exit 7")
                .slurm(on("grace").build())
                .build());
        List.of(saves, dies, once, fails).forEach(job -> awaitOutput(job, "ready", 1));

        preEmpt();

        for (Job view : List.of(fails, without(fails, "squeue", "sacct"))) {
            assertThat(view.await(LIMIT).toString())
                    .contains("failed", "exit code 7: task 0 on node1 exited with code 7", "pre-empted");
        }
        assertThat(lines(saves, "re")).containsExactly("ready", "resumed");
        assertThat(lines(dies, "re")).containsExactly("ready", "resumed");
        assertThat(once.await(LIMIT).toString()).contains("cancelled", "pre-empted");
    }

    @Test
    @Tag("new-slurm")
    void aNewerSlurmResumesAJobThatSavedOnlyOnce() {
        try (SlurmLab newer = SlurmLab.startNew(2, Map.of("SLURM_LAB_CONF", CONFIGURATION))) {
            Slurm cluster = Slurm.builder(newer.shell())
                    .pollInterval(Duration.ofMillis(500))
                    .build();
            Job job = cluster.submit(sh("[[ $SLURM_RESTART_COUNT ]] && echo resumed && exit; " + SAVES)
                    .name("newer")
                    .slurm(on("grace").build())
                    .build());
            awaitOutput(job, "ready", 1);

            cluster.submit(sh("true")
                    .name("newer")
                    .slurm(on("high").exclusive(true).build())
                    .build());

            assertThat(lines(job, "re")).containsExactly("ready", "resumed");
        }
    }

    @ParameterizedTest
    @CsvSource({"0, SUCCEEDED, SUCCEEDED", "7, FAILED, CANCELLED"})
    void byDefaultTheTasksOfAWarnedJobDecideItsResult(int code, JobState state, JobState stateOfNext) {
        Job job = slurm.submit(
                sh("trap 'warned=1' USR1; echo ready; until [[ $warned ]]; do sleep 0.1; done; exit " + code)
                        .timeLimit(Duration.ofHours(1))
                        .slurm(on("low").warningTime(Duration.ofMinutes(1)).build())
                        .build());
        Job next = slurm.submit(
                sh("true").slurm(on("low").afterSuccessOf(job).build()).build());
        awaitOutput(job, "ready", 1);

        Lab.run(lab.shell(), "scancel", "--batch", "--signal=USR1", job.id());

        for (Job view : List.of(job, without(job, "squeue", "sacct"))) {
            assertThat(view.await(LIMIT).state()).isEqualTo(state);
        }
        assertThat(next.await(LIMIT).state()).isEqualTo(stateOfNext);
    }

    @Test
    void onRequestAJobThatSavesOnTheWarningHasTimedOut() {
        // The warning spares the child, whose open output would hold srun up for a minute.
        Job job = slurm.submit(sh("sleep 100 & trap 'kill $!; exit 0' USR1; echo ready; wait")
                .timeLimit(Duration.ofHours(1))
                .slurm(on("low")
                        .warningTime(Duration.ofMinutes(1))
                        .timeOutIfWarned(true)
                        .build())
                .build());
        Job next = slurm.submit(
                sh("true").slurm(on("low").afterSuccessOf(job).build()).build());
        awaitOutput(job, "ready", 1);

        Lab.run(lab.shell(), "scancel", "--batch", "--signal=USR1", job.id());

        for (Job view : List.of(job, without(job, "squeue"), without(job, "squeue", "sacct"))) {
            assertThat(view.await(LIMIT).toString()).contains("timed out", "warned of its time limit");
        }
        assertThat(next.await(LIMIT).state()).isEqualTo(JobState.CANCELLED);
    }

    @ParameterizedTest
    @ValueSource(strings = {"trap '' TERM; kill 0", "trap 'exit 0' TERM; trap 'kill 0' EXIT"})
    void aJobThatCleansUpItsOwnProcessGroupHasSucceeded(String cleanUp) {
        Job job = slurm.submit(
                sh("sleep 100 & sleep 0.5; echo done; " + cleanUp).nodes(2).build());

        assertThat(lines(job, "done")).hasSize(2);
    }

    @Test
    void aCommandWithAGroupOfItsOwnIsFoundAndRunAsBashWould() throws IOException {
        Path programs = Files.createDirectory(directory.resolve("programs"));
        Files.writeString(programs.resolve("apptainer"), "#!/bin/sh\necho ran apptainer\n");
        Files.writeString(programs.resolve("bare"), "shell=(bash); echo ran in ${shell[0]}\n");
        Lab.run(lab.shell(), "chmod", "+x", programs + "/apptainer", programs + "/bare");
        Launch.Builder launch = sh("true")
                .addSetupLines("PATH=" + programs + ":$PATH", "export EXECIGNORE='/*/singularity'")
                .command("bare");

        Job bare = slurm.submit(launch.build());
        Job contained = slurm.submit(
                launch.container(Container.singularity("a.sif").build()).build());

        assertThat(List.of(bare, contained))
                .map(job -> job.await(LIMIT).state() + " " + job.output().strip())
                .containsExactly("SUCCEEDED ran in bash", "SUCCEEDED ran apptainer");
    }

    @Test
    void accountingKnowsALongArrayThatWasCancelledInTheQueue() {
        String squares = IntStream.rangeClosed(1, 30).mapToObj(i -> "" + i * i).collect(Collectors.joining(","));
        Job array = slurm.submit(sh("true")
                .slurm(on("low")
                        .array(squares)
                        .addSbatchOptions("--begin=now+1hour")
                        .build())
                .build());

        Lab.run(lab.shell(), "scancel", array.id());
        awaitAccounting(lab, array, "CANCELLED");

        assertThat(without(array, "squeue").status().toString()).contains("(30 cancelled)");
    }

    @Test
    void aKilledJobIsNotTakenForALaterOneWithItsId() {
        try (SlurmLab small = SlurmLab.start(2, Map.of("SLURM_LAB_ACCOUNTING", "1"))) {
            Slurm cluster = Slurm.builder(small.shell())
                    .pollInterval(Duration.ofMillis(500))
                    .build();
            Job killed = cluster.submit(sh("true")
                    .name("reused")
                    .addSetupLines("echo earlier", "kill -KILL $$")
                    .build());
            killed.await(LIMIT);
            awaitAccounting(small, killed, "FAILED");

            small.forgetJobs();
            SlurmOptions held =
                    SlurmOptions.builder().addSbatchOptions("--hold").build();
            Job later =
                    cluster.submit(sh("echo later").name("reused").slurm(held).build());
            assertThat(later.output()).as("before it starts").isEmpty();
            Lab.run(small.shell(), "scontrol", "release", later.id());
            assertThat(lines(later, "")).containsExactly("later");
            awaitAccounting(small, later, "COMPLETED");

            assertThat(later.id()).isEqualTo(killed.id());
            Shell purged = command -> command.arguments().contains("squeue")
                    ? CommandResult.of(0, "", "")
                    : small.shell().run(command);
            for (Slurm view : List.of(Slurm.on(purged), cluster)) {
                assertThat(view.job(killed.handle()).await(LIMIT).exitCode()).hasValue(137);
            }
        }
    }
}
