package dev.fanfleet.launch.run;

import static dev.fanfleet.launch.JobFixtures.sh;
import static dev.fanfleet.launch.JobFixtures.until;
import static java.util.concurrent.TimeUnit.MINUTES;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.fanfleet.accelerators.Inventory;
import dev.fanfleet.core.InvalidValueException;
import dev.fanfleet.core.OperationInterruptedException;
import dev.fanfleet.launch.JobState;
import dev.fanfleet.launch.Launch;
import dev.fanfleet.launch.LocalLauncher;
import dev.fanfleet.launch.SlurmOptions;
import dev.fanfleet.launch.run.Attempt.Outcome;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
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
