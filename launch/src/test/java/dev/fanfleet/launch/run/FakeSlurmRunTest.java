package dev.fanfleet.launch.run;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.fanfleet.core.Command;
import dev.fanfleet.core.Event;
import dev.fanfleet.core.Shell;
import dev.fanfleet.launch.FailureCause;
import dev.fanfleet.launch.Launch;
import dev.fanfleet.launch.Slurm;
import dev.fanfleet.testkit.FakeSlurm;
import dev.fanfleet.testkit.FakeSlurmJob;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Runs as a user would test them: with the public API and the fake Slurm alone. */
@Timeout(120)
class FakeSlurmRunTest {
    @TempDir
    Path directory;

    private final FakeSlurm cluster = FakeSlurm.start(3);
    private final FolderSupply data = new FolderSupply(cluster.home().resolve("data"));
    private final List<Event> events = new CopyOnWriteArrayList<>();
    private final Runner runner = Runner.builder(
                    Slurm.builder(cluster).pollInterval(Duration.ofMillis(100)).build())
            .listener(events::add)
            .build();

    @AfterEach
    void close() {
        cluster.close();
    }

    private Run.Builder train() {
        return Run.builder()
                .name("train")
                .launch(Launch.builder()
                        .nodes(2)
                        .workingDirectory("~/work")
                        .torchrun("train.py")
                        .build())
                .addDatasets(data)
                .retryPause(Duration.ZERO);
    }

    @Test
    void aRunGoesThroughACrashARequeueAndALostNode() throws IOException {
        Path source = Files.createDirectory(directory.resolve("src"));
        Files.writeString(source.resolve("train.py"), "print(1)");
        Iterator<Consumer<FakeSlurmJob>> fates = List.<Consumer<FakeSlurmJob>>of(
                        job -> job.fail(1, "CUDA out of memory"),
                        FakeSlurmJob::requeue,
                        job -> cluster.failNode("node2"),
                        FakeSlurmJob::succeed)
                .iterator();
        cluster.onStart(job -> fates.next().accept(job));

        RunResult result = runner.runAsync(train().retries(1)
                        .upload(source)
                        .download("train.py", directory.resolve("back.py"))
                        .build())
                .join();

        assertThat(result.attempts())
                .map(attempt -> attempt.outcome() + " " + attempt.hosts())
                .containsExactly(
                        "PROGRAM_FAILED [node1, node2]",
                        "CLUSTER_FAILED [node1, node2]",
                        "CLUSTER_FAILED [node1, node2]",
                        "SUCCEEDED [node1, node3]");
        assertThat(result.attempts().get(0).cause()).hasValue(FailureCause.GPU_OUT_OF_MEMORY);
        assertThat(data.calls).contains("serve [node1, node3]").endsWith("release");
        assertThat(directory.resolve("back.py")).hasContent("print(1)");
        assertThat(events)
                .map(event ->
                        event.operation().orElseThrow() + " " + event.run().orElseThrow())
                .containsOnly("run train");
    }

    @Test
    void cancellingTheFutureLeavesTheJobAndItsDataForTheNextCall() {
        CompletableFuture<FakeSlurmJob> started = new CompletableFuture<>();
        cluster.onStart(started::complete);
        CompletableFuture<RunResult> future = runner.runAsync(train().build());
        FakeSlurmJob job = started.join();

        assertThat(future.cancel(true)).isTrue();
        assertThat(job.state()).isEqualTo("RUNNING");
        assertThat(data.calls).endsWith("serve [node1, node2]");

        job.succeed();
        assertThat(runner.run(train().build()).succeeded()).isTrue();
        assertThat(cluster.jobs()).hasSize(1);
    }

    @Test
    void aSupplyFollowsOneRunAtATime() {
        CompletableFuture<FakeSlurmJob> started = new CompletableFuture<>();
        cluster.onStart(started::complete);
        CompletableFuture<RunResult> first = runner.runAsync(train().build());
        FakeSlurmJob job = started.join();
        Run beside = train().name("other").build();
        Run elsewhere = beside.toBuilder()
                .launch(beside.launch().toBuilder().workingDirectory("~/other").build())
                .build();

        assertThatThrownBy(() -> runner.run(elsewhere)).hasMessageContainingAll("Run train has not ended", "supply");
        assertThatThrownBy(() -> Runner.on(Slurm.on(cluster)).run(beside))
                .hasMessageContainingAll("Run train has not ended", "supply");
        assertThat(data.calls).endsWith("serve [node1, node2]");

        job.succeed();
        first.join().requireSuccess();
        cluster.onStart(FakeSlurmJob::succeed);
        assertThat(runner.run(beside).succeeded()).isTrue();
    }

    @Test
    void aControllerThatIsDownAtTheSubmissionIsWaitedFor() {
        String error =
                "sbatch: error: Batch job submission failed: Unable to contact slurm controller (connect failure)";
        Command failure = Command.builder("sh")
                .addArguments("-c", "echo \"$0\" >&2; exit 1", error)
                .build();
        AtomicBoolean down = new AtomicBoolean(true);
        Shell login = command -> command.arguments().contains("sbatch") && down.getAndSet(false)
                ? Shell.local().run(failure)
                : cluster.run(command);
        cluster.onStart(FakeSlurmJob::succeed);

        RunResult result = Runner.on(Slurm.on(login)).run(train().build());

        assertThat(down).isFalse();
        assertThat(result.succeeded()).isTrue();
        assertThat(cluster.jobs()).hasSize(1);
    }
}
