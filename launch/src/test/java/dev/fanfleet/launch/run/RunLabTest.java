package dev.fanfleet.launch.run;

import static dev.fanfleet.launch.JobFixtures.sh;
import static dev.fanfleet.launch.JobFixtures.until;
import static java.util.concurrent.TimeUnit.MINUTES;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.fanfleet.core.Listener;
import dev.fanfleet.core.OperationInterruptedException;
import dev.fanfleet.launch.JobState;
import dev.fanfleet.launch.Launch;
import dev.fanfleet.launch.Slurm;
import dev.fanfleet.launch.SlurmOptions;
import dev.fanfleet.launch.preflight.Check;
import dev.fanfleet.launch.preflight.Preflight;
import dev.fanfleet.launch.preflight.Probe;
import dev.fanfleet.launch.preflight.Verdict;
import dev.fanfleet.launch.run.Attempt.Outcome;
import dev.fanfleet.testkit.lab.Lab;
import dev.fanfleet.testkit.lab.SlurmLab;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Runs on a real Slurm. The one through every kind of failure, with real disks, is in {@code samples}. */
@Tag("lab")
class RunLabTest {
    private static SlurmLab lab;
    private static Path directory;
    private static Slurm slurm;
    private static Runner runner;

    @BeforeAll
    static void start() {
        lab = SlurmLab.start(2, Map.of("SLURM_LAB_CONF", "AuthInfo=cred_expire=5"));
        directory = Lab.newDirectory("runs");
        slurm = Slurm.builder(lab.shell()).pollInterval(Duration.ofMillis(500)).build();
        runner = Runner.on(slurm);
    }

    @AfterAll
    static void stop() {
        lab.close();
        Lab.delete(directory);
    }

    @AfterEach
    void noJobIsLeft() {
        assertThat(Lab.run(lab.shell(), "squeue", "--noheader")).isEmpty();
    }

    private static Run.Builder run(String name, Launch.Builder launch) {
        return Run.builder()
                .name(name)
                .retryPause(Duration.ZERO)
                .launch(launch.workingDirectory(directory.resolve(name).toString())
                        .build());
    }

    private static Preflight failingOn(String host) {
        Check check = Check.onEachHost(
                "cable",
                "plugged in",
                Probe.of("hostname"),
                name -> name.strip().equals(host) ? Verdict.fail("loose") : Verdict.pass("in"));
        return Preflight.builder().addChecks(check).build();
    }

    @Test
    void aHostThatFailsThePreflightRunsNoTaskAndIsLeftOut() {
        FolderSupply data = new FolderSupply(directory.resolve("checked-data"));
        Run run = run("checked", sh("echo $FANFLEET_ATTEMPT $(hostname) >>ran"))
                .addDatasets(data)
                .preflight(failingOn("node1"))
                .build();

        Lab.run(lab.shell(), "scontrol", "update", "NodeName=node2", "State=DRAIN", "Reason=maintenance");
        Listener resumeOnceAwaited = event -> {
            if (event.step().equals("submit") && data.calls.contains("serve []")) {
                Lab.run(lab.shell(), "scontrol", "update", "NodeName=node2", "State=RESUME");
            }
        };

        RunResult result = Runner.builder(slurm)
                .listener(resumeOnceAwaited)
                .build()
                .run(run)
                .requireSuccess();

        assertThat(result.attempts())
                .extracting(Attempt::outcome)
                .containsExactly(Outcome.PREFLIGHT_FAILED, Outcome.SUCCEEDED);
        assertThat(result.status().excludedHosts()).containsExactly("node1");
        assertThat(data.calls)
                .containsSubsequence("prepare 1", "serve [node1]", "serve []", "serve [node2]", "release");
        assertThat(runner.run(run)).as("run again").isEqualTo(result);
        assertThat(directory.resolve("checked/ran")).hasContent("2 node2");
    }

    @Test
    void aRunThatNeedsTheSickHostEnds() {
        RunResult result = runner.run(
                run("both", sh("true").nodes(2)).preflight(failingOn("node2")).build());

        assertThat(result.state()).isEqualTo(JobState.FAILED);
        assertThat(result.toString())
                .contains("cannot run the job without node2", "loose", "node configuration is not available");
    }

    @Test
    void aJobThatSlurmRefusesLeavesNothing() {
        FolderSupply data = new FolderSupply(directory.resolve("refused-data"));
        Launch.Builder launch =
                sh("true").slurm(SlurmOptions.builder().partition("gpus").build());

        assertThatThrownBy(() ->
                        runner.run(run("refused", launch).addDatasets(data).build()))
                .hasMessageContaining("partition");
        assertThat(data.calls).endsWith("release");
    }

    @Test
    void aSecondRunnerIsRefusedButCanCancel() throws Exception {
        FolderSupply data = new FolderSupply(directory.resolve("long-data"));
        Run run = run("long", sh("touch started; sleep 100")).addDatasets(data).build();
        FutureTask<RunResult> first = new FutureTask<>(() ->
                Runner.builder(slurm).leaseTime(Duration.ofSeconds(18)).build().run(run));
        new Thread(first).start();
        until("the job's start", () -> Files.exists(directory.resolve("long/started")));

        assertThatThrownBy(() -> runner.run(run)).hasMessageContaining("already has a runner");
        RunResult cancelled = runner.cancel(run);

        assertThat(cancelled.state()).isEqualTo(JobState.CANCELLED);
        assertThat(first.get(1, MINUTES)).isEqualTo(cancelled);
        assertThat(data.calls).containsOnlyOnce("release");
    }

    @Test
    void withNoRunnerAJobGivesItsNodesBackAndTheNextRunnerCarriesOn() {
        Run run = run("alone", sh("echo $FANFLEET_ATTEMPT >>ran")).build();
        Thread caller = Thread.currentThread();
        Runner interrupted = Runner.builder(slurm)
                .goAheadLimit(Duration.ofSeconds(1))
                .listener(event -> {
                    if (event.step().equals("submit")) {
                        caller.interrupt();
                    }
                })
                .build();
        assertThatThrownBy(() -> interrupted.run(run)).isInstanceOf(OperationInterruptedException.class);
        assertThat(Thread.interrupted()).isTrue();
        until(
                "the job's end",
                () -> Lab.run(lab.shell(), "squeue", "--noheader").isEmpty());

        RunResult result = runner.run(run).requireSuccess();

        assertThat(result.attempts().get(0).toString()).contains("cluster failed", "no go-ahead within 1 s");
        assertThat(directory.resolve("alone/ran")).hasContent("2");
    }

    @Test
    void aRequeueAfterTheWarningOfTheTimeLimitIsNoFailure() {
        Launch.Builder launch = sh("""
                ((FANFLEET_ATTEMPT > 1)) && exit
                sleep 100 & trap 'kill $!; exit 0' USR1; scancel --batch --signal=USR1 $SLURM_JOB_ID; wait""")
                .timeLimit(Duration.ofHours(1))
                .slurm(SlurmOptions.builder()
                        .warningTime(Duration.ofMinutes(1))
                        .requeueLimit(1)
                        .build());

        RunResult result = runner.run(run("warned", launch).clusterRetries(0).build());

        assertThat(result.attempts())
                .extracting(Attempt::outcome)
                .containsExactly(Outcome.CONTINUED, Outcome.SUCCEEDED);
    }
}
