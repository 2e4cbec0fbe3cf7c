package dev.fanfleet.launch;

import static dev.fanfleet.launch.JobFixtures.LIMIT;
import static dev.fanfleet.launch.JobFixtures.awaitOutput;
import static dev.fanfleet.launch.JobFixtures.sh;
import static dev.fanfleet.launch.JobFixtures.until;
import static org.assertj.core.api.Assertions.assertThat;

import dev.fanfleet.testkit.lab.Lab;
import dev.fanfleet.testkit.lab.SlurmLab;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * Each way that a job can end in the lab, as each source reports it: the queue, accounting and the job's result file.
 * Slurm 22.05 runs with accounting, and 24.11 without. Running out of memory needs control groups, which the lab lacks.
 */
@Tag("lab")
class EndingsLabTest {
    private static final String SAVES = "trap 'exit 0' TERM; echo ready; sleep 300 & wait";
    private static final String CONFIGURATION = """
            AuthInfo=cred_expire=5
            ReturnToService=0
            PreemptType=preempt/partition_prio
            PreemptMode=CANCEL
            PartitionName=low Nodes=node2 PriorityTier=1 GraceTime=20
            PartitionName=high Nodes=node2 PriorityTier=2""";

    /** Each has a pattern for its state, exit code and reason, and says whether the job leaves a result file. */
    enum Ending {
        SUCCESS("SUCCEEDED 0", true),
        FAILURE("FAILED 7.*", true),
        KILLED_TASK("FAILED 137.*", true),
        KILLED_SCRIPT("FAILED 137.*", false),
        TIME_LIMIT("TIMED_OUT TimeLimit", true),
        DEADLINE("TIMED_OUT DeadLine", false),
        CANCELLED_RUNNING("CANCELLED.*", true),
        CANCELLED_WAITING("CANCELLED", false),
        FAILED_DEPENDENCY("CANCELLED.*", false),
        PRE_EMPTED("CANCELLED.*", true),
        NODE_FAILURE("FAILED .*NodeDown", false),
        SUCCESS_AFTER_REQUEUE("SUCCEEDED 0", true),
        ARRAY("FAILED 5 .*\\[SUCCEEDED, FAILED, SUCCEEDED]", true);

        final String expected;
        final boolean leavesResult;

        Ending(String expected, boolean leavesResult) {
            this.expected = expected;
            this.leavesResult = leavesResult;
        }
    }

    /**
     * What Slurm 22.05 gets wrong, so that only the result file tells the truth. It calls a job that exits within its
     * grace time failed, and its sacct takes 128 off an exit code above 127.
     */
    private static final Map<Ending, String> OLD_QUEUE_ALONE = Map.of(Ending.PRE_EMPTED, "FAILED 143 NonZeroExitCode");

    private static final Map<Ending, String> OLD_ACCOUNTING_ALONE =
            Map.of(Ending.PRE_EMPTED, "FAILED 15", Ending.KILLED_TASK, "FAILED 9");

    private static final List<Cluster> clusters = new ArrayList<>();
    private static Cluster old;
    private static Cluster recent;

    @BeforeAll
    static void endJobsInEveryWay() {
        old = new Cluster(SlurmLab.start(3, Map.of("SLURM_LAB_CONF", CONFIGURATION, "SLURM_LAB_ACCOUNTING", "1")));
        clusters.add(old);
        recent = new Cluster(SlurmLab.startNew(3, Map.of("SLURM_LAB_CONF", CONFIGURATION)));
        clusters.add(recent);

        clusters.forEach(Cluster::submitJobs);
        clusters.forEach(Cluster::stopJobs);
        clusters.forEach(Cluster::lookWhileListed);
        clusters.forEach(cluster -> cluster.lab.reconfigure("MinJobAge=2"));
        clusters.forEach(Cluster::lookWhenForgotten);
    }

    @AfterAll
    static void stop() {
        clusters.forEach(Cluster::close);
    }

    @ParameterizedTest
    @EnumSource
    void theQueueReportsIt(Ending ending) {
        assertThat(old.listed.withFiles.get(ending)).matches(ending.expected);
        assertThat(old.listed.withoutFiles.get(ending)).matches(OLD_QUEUE_ALONE.getOrDefault(ending, ending.expected));
        assertThat(recent.listed.withFiles.get(ending)).matches(ending.expected);
        assertThat(recent.listed.withoutFiles.get(ending)).matches(ending.expected);
    }

    @ParameterizedTest
    @EnumSource
    void accountingReportsItOnceTheControllerHasForgottenTheJob(Ending ending) {
        assertThat(old.forgotten.withFiles.get(ending)).matches(ending.expected);
        assertThat(old.forgotten.withoutFiles.get(ending))
                .matches(OLD_ACCOUNTING_ALONE.getOrDefault(ending, ending.expected));
    }

    @ParameterizedTest
    @EnumSource
    void withoutAccountingOnlyAResultFileReportsIt(Ending ending) {
        assertThat(recent.forgotten.withFiles.get(ending)).matches(ending.leavesResult ? ending.expected : "UNKNOWN.*");
        assertThat(recent.forgotten.withoutFiles.get(ending)).startsWith("UNKNOWN");
    }

    @Test
    void everySourceGivesTheCauseAndTheTimesWhateverTheLoginNodesZone() {
        for (Reports reports : List.of(old.listed, old.forgotten, recent.listed, recent.forgotten)) {
            JobStatus failed = reports.status(Ending.FAILURE);
            assertThat(failed.name()).hasValue("job");
            assertThat(failed.failedHost()).hasValue("node1");
            assertThat(failed.lastLines()).containsExactly("MemoryError");
            assertThat(failed.cause()).hasValue(FailureCause.HOST_OUT_OF_MEMORY);
            assertThat(Stream.of(failed.submitTime(), failed.startTime(), failed.endTime())
                            .map(Optional::orElseThrow))
                    .isSorted()
                    .allSatisfy(time -> assertThat(time).isBetween(old.beginning, Instant.now()));
            assertThat(reports.status(Ending.TIME_LIMIT).cause()).hasValue(FailureCause.TIME_LIMIT);
            assertThat(reports.status(Ending.PRE_EMPTED).cause()).hasValue(FailureCause.PREEMPTED);
            assertThat(reports.status(Ending.CANCELLED_WAITING).startTime()).isEmpty();
        }
        for (Reports reports : List.of(old.listed, old.forgotten, recent.listed)) {
            assertThat(reports.status(Ending.NODE_FAILURE).cause()).hasValue(FailureCause.NODE_LOST);
            assertThat(reports.status(Ending.NODE_FAILURE).failedHost()).hasValue("node3");
        }
    }

    @Test
    void onlyAccountingFindsAForgottenJobByItsId() {
        Job failed = old.job(Ending.FAILURE);

        assertThat(old.slurm.find(failed.id()).map(Job::handle)).hasValue(failed.handle());
        assertThat(recent.slurm.find(recent.job(Ending.FAILURE).id())).isEmpty();
    }

    private record Reports(
            Map<Ending, JobStatus> statuses, Map<Ending, String> withFiles, Map<Ending, String> withoutFiles) {
        JobStatus status(Ending ending) {
            return Objects.requireNonNull(statuses.get(ending));
        }
    }

    private static final class Cluster {
        final Instant beginning = Instant.now().minusSeconds(1);
        final SlurmLab lab;
        final Slurm slurm;
        final Path directory = Lab.newDirectory("endings");
        final Map<Ending, Job> jobs = new EnumMap<>(Ending.class);
        Reports listed = new Reports(Map.of(), Map.of(), Map.of());
        Reports forgotten = listed;

        Cluster(SlurmLab lab) {
            this.lab = lab;
            this.slurm = Slurm.builder(lab.shell())
                    .pollInterval(Duration.ofMillis(500))
                    .build();
        }

        void submitJobs() {
            submit(Ending.TIME_LIMIT, sh(SAVES).timeLimit(Duration.ofMinutes(10)), on("node1"));
            submit(Ending.SUCCESS, sh("true"), on("node1"));
            submit(Ending.FAILURE, sh("echo MemoryError; exit 7"), on("node1"));
            submit(Ending.KILLED_TASK, sh("kill -KILL $$"), on("node1"));
            submit(Ending.KILLED_SCRIPT, sh("true").addSetupLines("kill -KILL $$"), on("node1"));
            submit(Ending.CANCELLED_RUNNING, sh(SAVES), on("node1"));
            submit(Ending.CANCELLED_WAITING, sh("true"), on("node1").addSbatchOptions("--hold"));
            submit(Ending.FAILED_DEPENDENCY, sh("true"), on("node1").afterSuccessOf(job(Ending.CANCELLED_WAITING)));
            submit(Ending.PRE_EMPTED, sh(SAVES), on("node2").partition("low"));
            submit(Ending.NODE_FAILURE, sh(SAVES), on("node3").addSbatchOptions("--no-requeue"));
            submit(Ending.SUCCESS_AFTER_REQUEUE, sh("[[ $SLURM_RESTART_COUNT ]] || { " + SAVES + "; }"), on("node1"));
            submit(
                    Ending.ARRAY,
                    sh("exit $((SLURM_ARRAY_TASK_ID == 1 ? 5 : 0))"),
                    on("node1").array("0-2"));
            running(Ending.NODE_FAILURE);
            submit(
                    Ending.DEADLINE,
                    sh("true").timeLimit(Duration.ofMinutes(1)),
                    on("node3").addSbatchOptions("--deadline=now+70", "--exclusive"));
        }

        /** With Slurm's own commands, so that the library has no note of what was done. */
        void stopJobs() {
            run("scontrol", "update", "JobId=" + running(Ending.TIME_LIMIT), "EndTime=now+2");
            run("scontrol", "requeue", running(Ending.SUCCESS_AFTER_REQUEUE));
            run(
                    "scancel",
                    running(Ending.CANCELLED_RUNNING),
                    job(Ending.CANCELLED_WAITING).id());
            running(Ending.PRE_EMPTED);
            run("sbatch", "--partition=high", "--exclusive", "--output=/dev/null", "--wrap=true");
            ProcessHandle.of(lab.pid("node3")).orElseThrow().destroyForcibly();
            run("scontrol", "update", "NodeName=node3", "State=DOWN", "Reason=test");
        }

        void lookWhileListed() {
            slurm.awaitAll(List.copyOf(jobs.values()), LIMIT);
            listed = look();
        }

        void lookWhenForgotten() {
            until(
                    "an empty queue",
                    () -> run("squeue", "--noheader", "--states=all").isEmpty());
            forgotten = look();
        }

        private Reports look() {
            Map<Ending, JobStatus> withFiles = report();
            run("mv", directory + "/.fanfleet", directory + "/aside");
            Map<Ending, JobStatus> withoutFiles = report();
            run("mv", "-T", directory + "/aside", directory + "/.fanfleet");
            return new Reports(withFiles, describe(withFiles), describe(withoutFiles));
        }

        /** As a process sees the jobs that has only their handles. */
        private Map<Ending, JobStatus> report() {
            Slurm farEast = Slurm.on(command -> lab.shell()
                    .run(command.toBuilder().putEnvironment("TZ", "EAST-11").build()));
            return jobs.keySet().stream()
                    .collect(Collectors.toMap(
                            ending -> ending,
                            ending -> farEast.job(job(ending).handle()).status()));
        }

        private static Map<Ending, String> describe(Map<Ending, JobStatus> statuses) {
            return statuses.entrySet().stream()
                    .collect(Collectors.toMap(Map.Entry::getKey, it -> describe(it.getValue())));
        }

        private static String describe(JobStatus status) {
            List<JobState> elements =
                    status.elements().values().stream().map(JobStatus::state).toList();
            return status.state()
                    + (status.exitCode().isPresent() ? " " + status.exitCode().getAsInt() : "")
                    + status.reason().map(reason -> " " + reason).orElse("")
                    + (elements.isEmpty() ? "" : " " + elements);
        }

        private static SlurmOptions.Builder on(String node) {
            return SlurmOptions.builder().nodeList(node);
        }

        private void submit(Ending ending, Launch.Builder launch, SlurmOptions.Builder options) {
            jobs.put(
                    ending,
                    slurm.submit(launch.workingDirectory(directory.toString())
                            .slurm(options.build())
                            .build()));
        }

        private Job job(Ending ending) {
            return Objects.requireNonNull(jobs.get(ending));
        }

        private String running(Ending ending) {
            awaitOutput(job(ending), "ready", 1);
            return job(ending).id();
        }

        private String run(String program, String... arguments) {
            return Lab.run(lab.shell(), program, arguments);
        }

        void close() {
            lab.close();
            Lab.delete(directory);
        }
    }
}
