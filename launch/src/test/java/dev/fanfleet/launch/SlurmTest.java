package dev.fanfleet.launch;

import static dev.fanfleet.launch.JobFixtures.sh;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.fanfleet.core.Command;
import dev.fanfleet.core.CommandResult;
import dev.fanfleet.core.FanfleetException;
import dev.fanfleet.core.InvalidValueException;
import dev.fanfleet.core.OperationInterruptedException;
import dev.fanfleet.core.OutcomeUnknownException;
import dev.fanfleet.core.Shell;
import dev.fanfleet.core.WaitTimeoutException;
import dev.fanfleet.core.internal.time.Timekeeper;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The launcher against synthetic answers of Slurm's commands, in virtual time. Files are real. */
class SlurmTest {
    private static final String TAG = "0123456789abcdef0123456789abcdef";
    private static final CommandResult PURGED = failure("slurm_load_jobs error: Invalid job id specified");
    private static final CommandResult TIMED_OUT =
            failure("sbatch: error: Batch job submission failed: Socket timed out on send/recv operation");
    private static final Set<String> COMMANDS = Set.of("sbatch", "squeue", "sacct", "scancel");

    @TempDir
    Path directory;

    private final Map<String, Shell> answers = new HashMap<>(Map.of(
            "squeue", command -> PURGED,
            "sacct", command -> failure("Slurm accounting storage is disabled"),
            "scancel", command -> success("")));
    private final Map<String, List<Command>> calls = new HashMap<>();
    private final VirtualTime time = new VirtualTime();
    private final Slurm slurm = Slurm.builder(this::answer).time(time).build();

    private static final class VirtualTime implements Timekeeper {
        private long nanos;
        private Runnable afterEachPause = () -> {};

        @Override
        public Instant now() {
            return Instant.EPOCH.plusNanos(nanos);
        }

        @Override
        public long nanoTime() {
            return nanos;
        }

        @Override
        public void sleep(Duration duration) {
            nanos += duration.toNanos();
            afterEachPause.run();
        }
    }

    private CommandResult answer(Command command) {
        return command.arguments().stream()
                .filter(COMMANDS::contains)
                .findFirst()
                .map(program -> {
                    calls(program).add(command);
                    return answers.get(program).run(command);
                })
                .orElseGet(() -> Shell.local().run(command));
    }

    private List<Command> calls(String program) {
        return calls.computeIfAbsent(program, unused -> new ArrayList<>());
    }

    private void say(String program, CommandResult result) {
        answers.put(program, command -> result);
    }

    private static CommandResult success(String stdout) {
        return CommandResult.of(0, stdout, "");
    }

    private static CommandResult failure(String stderr) {
        return CommandResult.of(1, "", stderr);
    }

    private Job submit() {
        return slurm.submit(sh("true").workingDirectory(directory.toString()).build());
    }

    private Job job(String idAndMore) {
        return slurm.job("fanfleet-slurm:1:id=" + idAndMore + "&name=train&output=" + directory + "/%25j.out&records="
                + directory + "/" + TAG);
    }

    private void writeResult(String text) throws IOException {
        Files.writeString(Files.createDirectories(directory.resolve(TAG)).resolve("3.result"), text);
    }

    /** Lists the job under the path of the script that sbatch was given. */
    private void queueHoldsTheSubmission() {
        answers.put("squeue", command -> {
            List<String> sbatch = calls("sbatch").get(0).arguments();
            String script = sbatch.get(sbatch.size() - 2);
            return success(
                    command.arguments().contains("--me") ? "40|/other.sh\n41|" + script + "\n" : "41|PENDING|None\n");
        });
    }

    @Test
    void sbatchGetsTheVeryScriptAndNoneOfAParentJobsVariables() {
        StubPrograms stubs = StubPrograms.ofCluster(directory.resolve("100% %j"));
        Slurm nested = Slurm.on(stubs.shell(Map.of(
                "SLURM_ARRAY_JOB_ID",
                "77",
                "SLURM_CPU_BIND",
                "mask_cpu:0x3",
                "MASTER_PORT",
                "29500",
                "SBATCH_PARTITION",
                "old",
                "SBATCH_ACCOUNT",
                "site",
                "SLURM_CONF",
                "/x/slurm.conf")));
        Launch launch = sh("true")
                .slurm(SlurmOptions.builder().partition("gpu").build())
                .build();

        String handle = nested.submit(launch).handle();

        assertThat(handle).contains("id=41", "100%25%25+%25%25j/job-%25j.out");
        assertThat(stubs.note("sbatch.script")).isEqualTo(nested.script(launch)).contains("--partition=gpu\n");
        assertThat(stubs.note("sbatch.env").lines().filter(line -> line.matches("(SLURM|SBATCH|MASTER|ff)_.*")))
                .containsExactlyInAnyOrder("SLURM_CONF=/x/slurm.conf", "SBATCH_ACCOUNT=site");
        assertThat(nested.job(handle).status().state()).isEqualTo(JobState.UNKNOWN);
        assertThat(stubs.shell(Map.of())
                        .run(Command.of("find", ".fanfleet", "-type", "f", "-printf", "%f"))
                        .stdout())
                .as("the script, which holds the environment, is gone")
                .isEqualTo("submitted");
    }

    @ParameterizedTest
    @CsvSource({
        "CUDA_VISIBLE_DEVICES, false",
        "HABANA_VISIBLE_DEVICES, false",
        "HABANA_VISIBLE_MODULES, false",
        "HLS_MODULE_ID, false",
        "CUDA_DEVICE_ORDER, true"
    })
    void aParentJobsDevicesDoNotReachSbatch(String variable, boolean kept) {
        StubPrograms stubs = StubPrograms.ofCluster(directory);

        Slurm.on(stubs.shell(Map.of(variable, "1"))).submit(sh("true").build());

        assertThat(stubs.note("sbatch.env").lines().anyMatch((variable + "=1")::equals))
                .isEqualTo(kept);
    }

    @Test
    void bannersAreNotTakenForTheId() {
        say("sbatch", success("Welcome to the Stampede3 Supercomputer\nSubmitted batch job 519605\n"));
        assertThat(submit().id()).isEqualTo("519605");

        say(
                "sbatch",
                CommandResult.of(
                        0, "7787232\n", "sbatch: no partition specified, using default partition m100_all_serial"));
        assertThat(submit().id()).isEqualTo("7787232");

        say("sbatch", success("Welcome to the Stampede3 Supercomputer\n"));
        assertThatThrownBy(this::submit)
                .isInstanceOf(OutcomeUnknownException.class)
                .hasMessageContaining("Stampede3");
    }

    @ParameterizedTest
    @ValueSource(strings = {"Submitted batch job 630114 on cluster mpp2\n", "630114;mpp2\n"})
    void everyLaterCallNamesTheJobsCluster(String reply) {
        say("sbatch", success(reply));
        Job job = slurm.job(submit().handle());
        job.status();
        say("squeue", success("CLUSTER: mpp2\n630114|RUNNING|None\n"));
        job.cancel();

        assertThat(job.id()).isEqualTo("630114");
        for (String program : List.of("squeue", "sacct", "scancel")) {
            assertThat(calls(program))
                    .isNotEmpty()
                    .allMatch(call -> call.arguments().contains("--clusters=mpp2"));
        }
    }

    @Test
    void aJobThatSbatchReportedAsFailedIsFoundAndNotSentAgain() {
        say("sbatch", TIMED_OUT);
        queueHoldsTheSubmission();

        assertThat(submit().id()).isEqualTo("41");
        assertThat(calls("sbatch")).hasSize(1);
    }

    @Test
    void aLostSubmissionThatIsNotFoundIsUnknownRatherThanFailed() {
        say("sbatch", TIMED_OUT);

        assertThatThrownBy(this::submit)
                .isInstanceOf(OutcomeUnknownException.class)
                .hasMessageContaining("squeue --me");
        assertThat(calls("sbatch")).hasSize(1);
        assertThat(calls("squeue")).hasSizeGreaterThan(1);
    }

    @Test
    void anInterruptedSubmissionIsCancelled() {
        answers.put("sbatch", command -> {
            throw new OperationInterruptedException("Interrupted", null);
        });
        queueHoldsTheSubmission();

        assertThatThrownBy(this::submit).isInstanceOf(OperationInterruptedException.class);
        assertThat(calls("scancel").get(0).arguments()).endsWith("scancel", "41");
    }

    @ParameterizedTest
    @CsvSource({
        "COMPLETED|0:0, SUCCEEDED, 0",
        "FAILED|7:0, FAILED, 7",
        "FAILED|0:9, FAILED, 137",
        "CANCELLED by 1000|0:0, CANCELLED, -1",
        "RUNNING|0:0, UNKNOWN, -1"
    })
    void accountingAnswersForAPurgedJob(String row, JobState state, int exitCode) {
        say("sacct", success("3|" + row + "\n3.batch|TIMEOUT|1:0\n"));

        JobResult result = job("3").await();

        assertThat(result.state()).isEqualTo(state);
        assertThat(result.exitCode().orElse(-1)).isEqualTo(exitCode);
    }

    @Test
    void aLostJobIsUnknownWithTheReason() throws IOException {
        writeResult("fanfleet-result 1\nexit 0");

        JobResult result = job("3").await();

        assertThat(result.state()).isEqualTo(JobState.UNKNOWN);
        assertThat(result.exitCode()).isEmpty();
        assertThat(result.reason().orElseThrow()).contains("Slurm accounting storage is disabled");
    }

    @Test
    void readsVersionOneOfTheResultFileAndRefusesANewerOne() throws IOException {
        writeResult(
                "fanfleet-result 1\nexit 3\nreason task 2 on node2 exited with code 3\nsignal \nslurm RUNNING None\n");
        assertThat(job("3").await()).hasToString("Job 3 failed, exit code 3: task 2 on node2 exited with code 3");

        writeResult("fanfleet-result 2\n");
        assertThatThrownBy(() -> job("3").await())
                .hasMessageContaining("version 2")
                .hasMessageContaining("newer Fanfleet");
    }

    @Test
    void readsVersionOneOfTheHandleAndRefusesOthers() {
        String handle =
                "fanfleet-slurm:1:id=7&cluster=c&name=a+b&array=0-1&output=/r/%25j.out&error=/r/%25j.err&records=/r/.fanfleet/"
                        + TAG;

        assertThat(slurm.job(handle)).hasToString("Slurm job 7_[0-1] \"a b\" on c");
        assertThat(slurm.job(handle).handle()).isEqualTo(handle);
        assertThatThrownBy(() -> slurm.job(handle.replace(":1:", ":2:"))).hasMessageContaining("newer Fanfleet");
        for (String bad : List.of(
                "7",
                handle.substring(0, handle.length() - 1),
                handle.replace("%25", "%"),
                handle.replace("id=7", "id=--me"))) {
            assertThatThrownBy(() -> slurm.job(bad)).isInstanceOf(InvalidValueException.class);
        }
    }

    @Test
    void aStrangerWithTheSameIdIsNeitherReportedNorCancelled() throws IOException {
        writeResult("fanfleet-result 1\nexit 0\nreason \nsignal \n");
        say("squeue", success("3|RUNNING|None|0|n1|/home/other/job.sh\n"));

        job("3").cancel();

        assertThat(job("3").status().state()).isEqualTo(JobState.SUCCEEDED);
        assertThat(calls("scancel")).isEmpty();
    }

    @Test
    void readsQueueLinesOfUnexpectedShapes() {
        say("squeue", success("""
                1091452|PENDING|ReqNodeNotAvail, UnavailableNodes:node[070-071]
                2653343_[3-4%2]|PENDING|JobArrayTaskLimit
                5|HIBERNATING|None|0|n[1-2]|
                """));

        List<JobStatus> statuses = slurm.statuses(List.of(job("1091452"), job("2653343&array=3-4%252"), job("5")));

        assertThat(statuses.get(0)).hasToString("Job 1091452 pending: ReqNodeNotAvail, UnavailableNodes:node[070-071]");
        assertThat(statuses.get(1).elements()).containsOnlyKeys(3, 4);
        assertThat(statuses.get(1).elements().values()).allMatch(element -> element.state() == JobState.PENDING);
        assertThat(statuses.get(2).schedulerState()).hasValue("HIBERNATING");
        assertThat(statuses.get(2).state()).isEqualTo(JobState.RUNNING);
    }

    @Test
    void anElementThatFinishedLongAgoIsNotCancelledWithTheRest() throws IOException {
        Files.writeString(
                Files.createDirectories(directory.resolve(TAG)).resolve("3_0.result"),
                "fanfleet-result 1\nexit 0\nsignal\n");
        say("squeue", success("3|CANCELLED|None|0\n"));

        assertThat(job("3&array=0-2").status()).hasToString("Job 3 cancelled (1 succeeded, 2 cancelled)");
    }

    @Test
    void whyAJobWaitedIsNotGivenAsWhyItWasCancelled() {
        say("squeue", success("3|CANCELLED|Priority|0\n4|CANCELLED|DependencyNeverSatisfied|0\n"));

        assertThat(job("3").status().reason()).isEmpty();
        assertThat(job("4").status().reason()).hasValue("DependencyNeverSatisfied");
    }

    @ParameterizedTest
    @CsvSource({"3-00:00, PT72H", "10:00, PT10M", "90, PT90M", "1-2, PT26H", "1:02:03, PT1H2M3S", "1-2:3:4, PT26H3M4S"})
    void readsSlurmsTimes(String text, Duration time) {
        assertThat(Slurm.parseTime(text)).isEqualTo(time);
    }

    @ParameterizedTest
    @ValueSource(strings = {"0", "-1", "UNLIMITED", "1h", "1.5", "1:2:3:4"})
    void refusesTimesThatAreNoLimit(String text) {
        assertThatThrownBy(() -> Slurm.parseTime(text)).isInstanceOf(InvalidValueException.class);
    }

    @Test
    void oneQueryServesManyJobs() {
        List<Job> jobs = IntStream.range(0, 500).mapToObj(id -> job("" + id)).toList();

        assertThat(slurm.statuses(jobs))
                .extracting(JobStatus::id)
                .isEqualTo(jobs.stream().map(Job::id).toList());
        assertThat(calls("squeue")).hasSize(1);
        assertThat(calls("sacct")).hasSize(1);
    }

    @Test
    void aWaitEndsAtItsLimitWithThePendingReason() {
        say("squeue", success("3|PENDING|Resources\n"));

        assertThatThrownBy(() -> job("3").await(Duration.ofSeconds(20)))
                .isInstanceOf(WaitTimeoutException.class)
                .hasMessageContaining("pending: Resources");
        assertThat(calls("scancel")).isEmpty();
    }

    @Test
    void aWaitRidesOutAShortOutageButNotALongOne() {
        CommandResult down = failure("slurm_load_jobs error: Unable to contact slurm controller");
        answers.put("squeue", command -> calls("squeue").size() < 20 ? down : success("3|COMPLETED|None|0\n"));
        assertThat(job("3").await().succeeded()).isTrue();

        say("squeue", down);
        assertThatThrownBy(() -> job("3").status()).hasMessageContaining("Unable to contact");
        assertThatThrownBy(() -> job("3").await())
                .isInstanceOf(FanfleetException.class)
                .hasMessageContaining("may still be running");
    }

    @Test
    void followsALogThatIsLongAndThenStartedAfresh() {
        String longLine = "é".repeat(700_000);
        List<String> logs = List.of("a" + longLine + "\n", "again\nend");
        answers.put("squeue", command -> {
            int poll = calls("squeue").size() - 1;
            Shell.local()
                    .run(Command.builder("tee")
                            .addArguments(directory + "/3.out")
                            .input(logs.get(poll))
                            .build());
            return success(poll == 0 ? "3|RUNNING|None\n" : "3|COMPLETED|None|0\n");
        });
        List<String> lines = new ArrayList<>();

        job("3").follow(lines::add);

        assertThat(lines).containsExactly("a" + longLine, "again", "end");
    }

    @ParameterizedTest
    @ValueSource(strings = {"UNLIMITED", "unlimited", "INFINITE", "Partition_Limit", "NOT_SET", "N/A", "-1", "0:00"})
    void aTimeThatStandsForNoLimitSaysToLeaveTheLimitOut(String text) {
        assertThatThrownBy(() -> Slurm.parseTime(text + "\n")).hasMessageContainingAll(text, "leave timeLimit out");
    }

    @Test
    void aTimeMayHaveTheBlanksThatSlurmPrintsAroundIt() {
        assertThat(Slurm.parseTime("   10:00\n")).isEqualTo(Duration.ofMinutes(10));
    }

    @ParameterizedTest
    @CsvSource({
        "squeue, FAILED|NonZeroExitCode|1792, 'Job 3 failed, exit code 7: NonZeroExitCode'",
        "squeue, FAILED|NonZeroExitCode|7:0, 'Job 3 failed, exit code 7: NonZeroExitCode'",
        "squeue, FAILED|None|0:9, 'Job 3 failed, exit code 137'",
        "squeue, FAILED|JobLaunchFailure|0:53, Job 3 failed: JobLaunchFailure",
        "squeue, OUT_OF_MEMORY|OutOfMemory|253, Job 3 failed: OutOfMemory",
        "squeue, OUT_OF_MEMORY|OutOfMemory|0:125, Job 3 failed: OutOfMemory",
        "sacct, OUT_OF_MEMORY|0:125, Job 3 failed: OutOfMemory",
        "sacct, NODE_FAIL|0:0, Job 3 failed: NodeDown",
        "sacct, TIMEOUT|0:0, Job 3 timed out: TimeLimit",
        "sacct, PREEMPTED|0:0, Job 3 cancelled: pre-empted"
    })
    void anEndHasItsReasonAndNoInventedExitCode(String program, String row, String expected) {
        say(program, success("3|" + row + "\n"));

        assertThat(job("3").await()).hasToString(expected);
    }

    @ParameterizedTest
    @CsvSource({
        "squeue, 3|COMPLETED|None|0|n1|/home/other/job.sh|other",
        "squeue, 3|COMPLETED|None|0|n1|(null)|wrap",
        "squeue, 3|RUNNING|None|0|n1|/home/other/job.sh|other",
        "sacct, 3|COMPLETED|0:0|n1|sbatch --job-name=train --wrap true|train",
        "sacct, 3|COMPLETED|0:0|n1||allocation",
        "sacct, 3|COMPLETED|0:0|n1|sbatch /r/.fanfleet/ffffffffffffffffffffffffffffffff/job.sbatch"
    })
    void aJobThatReusedTheIdOfALostOneIsNeitherReportedNorCancelled(String program, String row) {
        say(program, success(row + "\n"));

        job("3").cancel();

        assertThat(job("3").status().state()).isEqualTo(JobState.UNKNOWN);
        assertThat(calls("scancel")).isEmpty();
    }

    @Test
    void aJobWhoseScriptTheSiteMovedIsKnownByItsName() {
        say("squeue", success("3|COMPLETED|None|0|n1|/tmp/filtered.sh|train\n"));

        assertThat(job("3").await().succeeded()).isTrue();
    }

    @ParameterizedTest
    @CsvSource({"train, SUCCEEDED", "other, UNKNOWN"})
    void anOlderSacctIsAskedForTheJobsName(String name, JobState state) {
        answers.put(
                "sacct",
                command -> command.arguments().stream().anyMatch(word -> word.contains("SubmitLine"))
                        ? failure("sacct: error: Invalid field requested: \"SubmitLine\"")
                        : success("3|COMPLETED|0:0|n1|" + name + "\n"));

        assertThat(job("3").await().state()).isEqualTo(state);
    }

    @Test
    void anotherClustersJobIsAskedAboutOnItsOwnCluster() {
        say("squeue", success("3|RUNNING|None\n"));
        Job job = job("3");
        Slurm other = Slurm.on(command -> success("3|COMPLETED|None|0\n"));

        assertThat(other.statuses(List.of(job)).get(0).state()).isEqualTo(JobState.RUNNING);
        assertThat(job.status().state()).isEqualTo(JobState.RUNNING);
    }

    @Test
    void aJobWhoseShellIsGoneIsFoundThroughANewOneOnlyOnItsOwnCluster() {
        Job job = Slurm.on(command -> {
                    throw new FanfleetException("The shell is closed");
                })
                .job(job("3").handle());

        say("squeue", success("3|COMPLETED|None|0|n1|/home/other/job.sh|other\n"));
        assertThatThrownBy(() -> slurm.statuses(List.of(job))).hasMessageContaining("closed");

        say("squeue", success("3|COMPLETED|None|0|n1|/" + TAG + "/job.sbatch|train\n"));
        assertThat(slurm.awaitAll(List.of(job), Duration.ofMinutes(1))).allMatch(JobResult::succeeded);
    }

    /** A link to itself stops root too, which a lack of permission would not. */
    private Path makeUnreadable(String name) throws IOException {
        return Files.createSymbolicLink(directory.resolve(name), directory.resolve(name));
    }

    @Test
    void recordsThatCannotBeReadAreTriedAgainAndThenAnError() throws IOException {
        makeUnreadable(TAG);

        assertThatThrownBy(() -> job("3").await()).hasMessageContainingAll("Cannot read", TAG, "symbolic links");
        assertThat(calls("squeue")).hasSizeGreaterThan(1);
    }

    @Test
    void recordsThatCannotBeReadDoNotHideWhatSlurmKnows() throws IOException {
        makeUnreadable(TAG);
        say("squeue", success("3|COMPLETED|None|0\n"));

        assertThat(job("3").await().succeeded()).isTrue();
    }

    @Test
    void aLogThatCannotBeReadIsNotTakenForAnEmptyOne() throws IOException {
        makeUnreadable("3.out");

        assertThatThrownBy(() -> job("3").output()).hasMessageContainingAll("Cannot read", "3.out");
        assertThat(job("4").output()).isEmpty();
    }

    @Test
    void aJobThatNeverStartedDoesNotShowTheLogOfAnEarlierOne() throws IOException {
        StubPrograms stubs = StubPrograms.ofCluster(directory);
        Slurm cluster = Slurm.on(stubs.shell(Map.of()));
        Path log = Files.writeString(directory.resolve("job-41.out"), "earlier\n");
        Files.setLastModifiedTime(log, FileTime.from(Instant.EPOCH));
        Job job = cluster.job(cluster.submit(sh("true").build()).handle());
        Job sharingItsLog = cluster.submit(sh("true").outputFile("shared.out").build());
        Path shared = Files.writeString(directory.resolve("shared.out"), "a job that is still running\n");
        Files.setLastModifiedTime(shared, FileTime.from(Instant.now().plusSeconds(9)));
        stubs.add("squeue", "#!/bin/sh\necho '41|CANCELLED|None|0'\n");
        List<String> followed = new ArrayList<>();

        job.follow(followed::add);

        assertThat(followed).isEmpty();
        assertThat(job.output()).isEmpty();
        assertThat(sharingItsLog.output()).isEmpty();

        Files.delete(log);
        Files.writeString(log, "slurmstepd: error: TaskProlog failed\n");
        Files.setLastModifiedTime(log, FileTime.from(Instant.now().plusSeconds(9)));
        assertThat(job.output()).as("why Slurm could not start the script").contains("TaskProlog");
    }

    @Test
    void aJobWhoseSaveFailedHasFailedThoughSlurmCallsItPreEmpted() throws IOException {
        writeResult("fanfleet-result 1\nexit 7\nreason task 0 on n1 exited with code 7\nsignal \nslurm RUNNING None\n");
        say("squeue", success("3|PREEMPTED|None|7:0\n"));

        assertThat(job("3").await()).hasToString("Job 3 failed, exit code 7: task 0 on n1 exited with code 7");
    }

    private void after(int seconds, Runnable action) {
        time.afterEachPause = () -> {
            if (time.now().getEpochSecond() >= seconds) {
                time.afterEachPause = () -> {};
                action.run();
            }
        };
    }

    private void write(String name, String text) {
        try {
            Files.createDirectories(directory.resolve(name).getParent());
            Files.writeString(directory.resolve(name), text);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aLogThatNfsShowsLateIsAwaited(boolean follow) {
        say("squeue", success("3|COMPLETED|None|0|n1\n"));
        after(45, () -> write("3.out", "late\n"));
        Job job = job("3");
        List<String> lines = new ArrayList<>();

        if (follow) {
            job.follow(lines::add);
        } else {
            job.await();
            lines.addAll(job.output().lines().toList());
        }

        assertThat(lines).containsExactly("late");
    }

    @ParameterizedTest
    @CsvSource({"COMPLETED|None|0|n1, 60", "CANCELLED|None|0, 0", "FAILED|NonZeroExitCode|256|n1, 60"})
    void missingFilesAreAwaitedOnceAndOnlyIfTheJobRan(String row, int seconds) {
        say("squeue", success("3|" + row + "\n"));
        Job job = job("3");

        job.await();
        job.await();

        assertThat(job.output() + job.output()).isEmpty();
        assertThat(time.now().getEpochSecond()).isEqualTo(seconds);
    }

    @Test
    void aResultFileThatNfsShowsLateStillNamesTheTask() {
        say("squeue", success("3|FAILED|NonZeroExitCode|256|n1\n"));
        after(30, () -> write(TAG + "/3.result", "fanfleet-result 1\nexit 7\nreason task 2 failed\nsignal \n"));
        Job job = job("3");

        assertThat(job.await(Duration.ofSeconds(5)).exitCode()).hasValue(1);
        assertThat(job.await()).hasToString("Job 3 failed on n1, exit code 7: task 2 failed");
    }

    @Test
    void theDirectoryIsListedBeforeALogCountsAsMissing() {
        StubPrograms stubs = StubPrograms.ofCluster(directory);
        stubs.add("ls", "#!/bin/sh\nfor last; do :; done; echo shown >\"$last/3.out\"\n");

        assertThat(Slurm.on(stubs.shell(Map.of())).job(job("3").handle()).output())
                .isEqualTo("shown\n");
    }

    private Slurm onceAMinute() {
        return Slurm.builder(this::answer)
                .time(time)
                .minQueryInterval(Duration.ofMinutes(1))
                .build();
    }

    @Test
    void allWaitsShareOneQueryInEachIntervalAndLogsAreReadInBetween() {
        List<Long> asked = new ArrayList<>();
        answers.put("squeue", command -> {
            asked.add(time.now().getEpochSecond());
            return success(
                    asked.size() < 3 ? "3|RUNNING|None\n4|RUNNING|None\n" : "3|COMPLETED|None|0\n4|COMPLETED|None|0\n");
        });
        Slurm limited = onceAMinute();
        Job other = limited.job(job("4").handle());
        after(5, () -> write("3.out", "early\n"));

        JobResult result = limited.job(job("3").handle()).follow(line -> {
            assertThat(asked).as("when the line came").hasSize(1);
            assertThat(other.await().succeeded())
                    .as("a second wait, within the first")
                    .isTrue();
        });

        assertThat(result.succeeded()).isTrue();
        assertThat(asked).hasSize(3);
        assertThat(List.of(asked.get(1) - asked.get(0), asked.get(2) - asked.get(1)))
                .allMatch(gap -> gap >= 60);
        assertThat(calls("squeue").get(2).arguments()).contains("--jobs=3,4");
    }

    @Test
    void anOutageStillEndsAWaitThatSeldomAsks() {
        say("squeue", failure("slurm_load_jobs error: Unable to contact slurm controller"));

        assertThatThrownBy(onceAMinute().job(job("3").handle())::await).hasMessageContaining("may still be running");
        assertThat(calls("squeue")).hasSizeBetween(10, 16);
    }
}
