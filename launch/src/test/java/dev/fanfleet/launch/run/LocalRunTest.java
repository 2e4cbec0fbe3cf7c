package dev.fanfleet.launch.run;

import static dev.fanfleet.launch.JobFixtures.sh;
import static dev.fanfleet.launch.JobFixtures.until;
import static java.util.concurrent.TimeUnit.MINUTES;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.fanfleet.accelerators.Accelerator;
import dev.fanfleet.accelerators.DeviceSelector;
import dev.fanfleet.accelerators.Inventory;
import dev.fanfleet.accelerators.Leases;
import dev.fanfleet.accelerators.Vendor;
import dev.fanfleet.core.InvalidValueException;
import dev.fanfleet.core.OperationInterruptedException;
import dev.fanfleet.launch.JobState;
import dev.fanfleet.launch.Launch;
import dev.fanfleet.launch.LocalLauncher;
import dev.fanfleet.launch.SlurmOptions;
import dev.fanfleet.launch.preflight.Check;
import dev.fanfleet.launch.preflight.Preflight;
import dev.fanfleet.launch.preflight.Probe;
import dev.fanfleet.launch.preflight.Verdict;
import dev.fanfleet.launch.run.Attempt.Outcome;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs with real processes and files on this machine. */
class LocalRunTest {
    private final LocalLauncher local =
            LocalLauncher.builder().inventory(Inventory.builder().build()).build();
    private final Runner runner = Runner.on(local);

    @TempDir
    Path temp;

    @AfterEach
    void close() {
        local.close();
    }

    private Path work() {
        return temp.resolve("work $(dir)");
    }

    private Run.Builder run(String script) {
        return Run.builder()
                .name("train")
                .retryPause(Duration.ZERO)
                .launch(sh(script).workingDirectory(work().toString()).build());
    }

    @Test
    void goesFromUploadedCodeThroughAFailureToADownloadedResult() throws IOException {
        Path source = Files.createDirectories(temp.resolve("src"));
        Files.writeString(source.resolve("secret.key"), "");
        Files.writeString(source.resolve("train.sh"), """
                echo "attempt $FANFLEET_ATTEMPT"
                echo 'echo edited' >"$2/train.sh"
                ((FANFLEET_ATTEMPT > 1)) || exit 3
                mkdir results && cp "$1/shard" results/answer""");
        FolderSupply data = new FolderSupply(temp.resolve("data"));
        Run run = run("bash train.sh %s %s".formatted(temp.resolve("data"), source))
                .addDatasets(data)
                .upload(source)
                .addUploadExclusions("*.key")
                .retries(1)
                .download("results", temp.resolve("out"))
                .build();

        assertThat(runner.plan(run).toString())
                .containsSubsequence("starts", "Upload", "numbers", "Release", "Download");
        assertThat(work()).as("after the plan").doesNotExist();
        RunResult result = runner.run(run).requireSuccess();

        assertThat(result.attempts())
                .extracting(Attempt::outcome)
                .containsExactly(Outcome.PROGRAM_FAILED, Outcome.SUCCEEDED);
        result.attempts()
                .forEach(attempt ->
                        assertThat(Path.of(attempt.logFile())).content().contains("attempt " + attempt.number()));
        assertThat(temp.resolve("out/answer")).hasContent("42");
        assertThat(work().resolve("secret.key")).doesNotExist();
        assertThat(data.calls)
                .startsWith("prepare 1", "serve [localhost]", "serve []")
                .endsWith("serve [localhost]", "release");
        assertThat(runner.runs(work().toString())).containsExactly(result.status());
    }

    @Test
    void aSilentAttemptIsEndedAndTheFailureSaysSo() {
        RunResult result = runner.run(run("echo started; sleep 100")
                .silenceLimit(Duration.ofMillis(500))
                .build());

        assertThat(result.attempts()).extracting(Attempt::outcome).containsExactly(Outcome.HUNG);
        assertThatThrownBy(result::requireSuccess)
                .isInstanceOf(RunFailedException.class)
                .hasMessageContainingAll("train failed", "retries(0)", "logs did not grow");
    }

    @Test
    void anInterruptEndsTheJobAndReleasesTheDatasets() throws Exception {
        FolderSupply data = new FolderSupply(temp.resolve("data"));
        Run run = run("echo $$ >pid.new; mv pid.new pid; exec sleep 100")
                .addDatasets(data)
                .build();
        FutureTask<RunResult> call = new FutureTask<>(() -> runner.run(run));
        Thread thread = new Thread(call);
        thread.start();
        until("the job's start", () -> Files.exists(work().resolve("pid")));

        thread.interrupt();

        assertThatThrownBy(() -> call.get(1, MINUTES)).hasCauseInstanceOf(OperationInterruptedException.class);
        assertThat(ProcessHandle.of(
                        Long.parseLong(Files.readString(work().resolve("pid")).strip())))
                .isEmpty();
        assertThat(data.calls).endsWith("release");
        assertThat(runner.status(run).orElseThrow().state()).isEqualTo(JobState.CANCELLED);
        assertThat(Thread.getAllStackTraces().keySet())
                .noneMatch(other -> other.getName().equals("fanfleet-run-train"));
    }

    @Test
    void aJobThatQueuesForDevicesKeepsItsDataAndIsNeitherRequeuedNorHung() throws Exception {
        Inventory oneGpu = Inventory.builder()
                .addDevices(Accelerator.builder(Vendor.NVIDIA)
                        .index(0)
                        .uuid("GPU-0")
                        .build())
                .build();
        Leases leases = Leases.builder()
                .directory(temp.resolve("leases"))
                .inventory(() -> oneGpu)
                .build();
        Launch.Builder launch =
                sh("true").devices(DeviceSelector.nvidia().count(1).build());
        FolderSupply data = new FolderSupply(temp.resolve("data"));
        try (LocalLauncher queue = LocalLauncher.builder()
                .leases(leases)
                .queueJobs(true)
                .deviceWaitLimit(Duration.ofMinutes(1))
                .build()) {
            queue.submit(sh("sleep 3")
                    .devices(DeviceSelector.nvidia().count(1).build())
                    .build());

            RunResult result = Runner.on(queue)
                    .run(run("true")
                            .launch(launch.workingDirectory(work().toString()).build())
                            .addDatasets(data)
                            .clusterRetries(0)
                            .silenceLimit(Duration.ofSeconds(2))
                            .build());

            assertThat(result.attempts()).extracting(Attempt::outcome).containsExactly(Outcome.SUCCEEDED);
            assertThat(data.calls).containsExactly("prepare 1", "serve [localhost]", "release");
        }
    }

    @Test
    void aCheckThatGotNoAnswerDoesNotRuleOutItsHost() {
        Iterator<Verdict> verdicts =
                List.of(Verdict.couldNotCheck("no answer"), Verdict.pass("in")).iterator();
        Check cable = Check.onEachHost("cable", "plugged in", Probe.of("true"), output -> verdicts.next());

        RunResult result = runner.run(run("true")
                .preflight(Preflight.builder().addChecks(cable).build())
                .build());

        assertThat(result.attempts())
                .extracting(Attempt::outcome)
                .containsExactly(Outcome.CLUSTER_FAILED, Outcome.SUCCEEDED);
        assertThat(result.attempts().get(0).toString()).contains("cable", "no answer");
        assertThat(result.status().excludedHosts()).isEmpty();
    }

    @Test
    void aMissingUploadIsRefusedBeforeAnythingIsMade() {
        FolderSupply data = new FolderSupply(temp.resolve("data"));
        Run run = run("true").addDatasets(data).upload(temp.resolve("scr")).build();

        assertThatThrownBy(() -> runner.run(run))
                .isInstanceOf(InvalidValueException.class)
                .hasMessageContaining("scr");
        assertThat(data.calls).isEmpty();
        assertThat(runner.status(run)).isEmpty();
    }

    @Test
    void whatCannotBePartOfARunIsRefusedByName() {
        Launch launch = run("true").build().launch();
        SlurmOptions array = SlurmOptions.builder().array("0-3").build();
        Map<String, Run.Builder> refused = Map.of(
                "name", run("true").name("../train"),
                "retries", run("true").retries(-1),
                "silenceLimit", run("true").silenceLimit(Duration.ZERO),
                "workingDirectory", run("true").launch(sh("true").build()),
                "array", run("true").launch(launch.toBuilder().slurm(array).build()),
                "FANFLEET_ATTEMPT",
                        run("true")
                                .launch(launch.toBuilder()
                                        .putEnvironment("FANFLEET_ATTEMPT", "1")
                                        .build()));

        refused.forEach((word, run) -> assertThatThrownBy(run::build)
                .isInstanceOf(InvalidValueException.class)
                .hasMessageContaining(word));
    }
}
