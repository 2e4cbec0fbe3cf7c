package dev.fanfleet.launch.watch;

import static dev.fanfleet.launch.JobFixtures.until;
import static java.util.concurrent.TimeUnit.MINUTES;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.fanfleet.accelerators.Accelerator;
import dev.fanfleet.accelerators.Vendor;
import dev.fanfleet.core.CommandResult;
import dev.fanfleet.core.HostUnreachableException;
import dev.fanfleet.core.Notebook;
import dev.fanfleet.core.OperationInterruptedException;
import dev.fanfleet.core.Shell;
import dev.fanfleet.core.Size;
import dev.fanfleet.launch.Job;
import dev.fanfleet.launch.JobResult;
import dev.fanfleet.launch.JobState;
import dev.fanfleet.launch.Launch;
import dev.fanfleet.launch.Slurm;
import dev.fanfleet.launch.SlurmOptions;
import dev.fanfleet.launch.run.Run;
import dev.fanfleet.launch.run.RunResult;
import dev.fanfleet.launch.run.RunStatus;
import dev.fanfleet.launch.run.Runner;
import dev.fanfleet.launch.testing.FakeJob;
import dev.fanfleet.launch.testing.FakeLauncher;
import dev.fanfleet.testkit.FakeSlurm;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class WatcherTest {
    private static final Launch IN_HOME =
            Launch.builder().command("a").workingDirectory("~/train").build();

    private final List<String> displays = new CopyOnWriteArrayList<>();
    private final Watcher watcher = Watcher.in(Notebook.of(
            html -> {
                displays.add(html);
                return Integer.toString(displays.size() - 1);
            },
            (id, html) -> displays.set(Integer.parseInt(id), html),
            () -> 1));

    private void awaitShown(String text) {
        until(
                text,
                () -> !displays.isEmpty() && displays.get(displays.size() - 1).contains(text));
    }

    private static Thread start(FutureTask<?> cell) {
        Thread thread = new Thread(cell);
        thread.start();
        return thread;
    }

    @Test
    void aJobIsDrawnAsItGoesAndStopLeavesItRunning() throws Exception {
        FakeJob job = FakeLauncher.create()
                .submit(Launch.builder().name("<train>").command("a").build());
        FutureTask<JobResult> cell = new FutureTask<>(() -> watcher.watch(job));
        Thread thread = start(cell);
        awaitShown("pending");

        job.start("gpu-1", "gpu-2").print("step=1 loss=0.9 <b>", "step=2 loss=0.31");
        awaitShown("loss = 0.31");
        awaitShown("gpu-[1-2]");
        thread.interrupt();

        assertThatThrownBy(() -> cell.get(1, MINUTES)).hasCauseInstanceOf(OperationInterruptedException.class);
        assertThat(job.status().state()).isEqualTo(JobState.RUNNING);
        assertThat(displays)
                .singleElement()
                .asString()
                .contains("&lt;train&gt;", "&lt;b&gt;", "No longer watching")
                .doesNotContain("<b>");
        assertThat(Thread.getAllStackTraces().keySet())
                .noneMatch(other -> other.getName().startsWith("fanfleet-watch"));

        job.print("loss=0.2").succeed();
        assertThat(watcher.watch(job).succeeded()).isTrue();
        assertThat(displays.get(1)).contains("succeeded", "loss = 0.2", "3 values");
    }

    @Test
    void aRunsCurveGoesOnAcrossAttemptsAndTheRunOutlivesStop() throws Exception {
        try (FakeSlurm cluster = FakeSlurm.start(1)) {
            Runner runner = Runner.on(
                    Slurm.builder(cluster).pollInterval(Duration.ofMillis(200)).build());
            Run run = Run.builder()
                    .name("train")
                    .retries(1)
                    .retryPause(Duration.ZERO)
                    .launch(Launch.builder()
                            .command("a")
                            .workingDirectory("~/train")
                            .build())
                    .build();
            cluster.onStart(job -> {
                if (cluster.jobs().size() == 1) {
                    job.print("loss=0.9", "loss=0.8").fail(1, "broken");
                } else {
                    job.print("loss=0.7");
                }
            });
            FutureTask<RunResult> cell = new FutureTask<>(() -> watcher.run(runner, run));
            Thread thread = start(cell);
            awaitShown("3 values");
            thread.interrupt();
            assertThatThrownBy(() -> cell.get(1, MINUTES)).hasCauseInstanceOf(OperationInterruptedException.class);

            cluster.jobs().get(1).print("loss=0.6").succeed();

            assertThat(watcher.watch(runner, run).state()).isEqualTo(JobState.SUCCEEDED);
            assertThat(displays.get(1))
                    .contains(
                            "Run train", "program failed", "node1", "Time of the latest job", "loss = 0.6", "4 values");
            until(
                    "the runner's end",
                    () -> Thread.getAllStackTraces().keySet().stream()
                            .noneMatch(other -> other.getName().equals("fanfleet-run-train")));
        }
    }

    @Test
    void aRunWithNoRunnerIsSaidToHaveNoneAndIsWatchedOnlyUntilItsJobEnds() {
        try (FakeSlurm cluster = FakeSlurm.start(1)) {
            Runner runner = Runner.on(
                    Slurm.builder(cluster).pollInterval(Duration.ofMillis(200)).build());
            Run run = Run.builder().name("train").launch(IN_HOME).build();
            AtomicBoolean started = new AtomicBoolean();
            cluster.onStart(job -> started.set(true));
            CompletableFuture<RunResult> running = runner.runAsync(run);
            until("the start of the tasks", started::get);
            running.cancel(true);

            FutureTask<RunStatus> cell = new FutureTask<>(() -> watcher.watch(runner, run));
            start(cell);
            awaitShown("has no runner");
            assertThat(cell).isNotDone();
            cluster.jobs().get(0).print("the last line").succeed();

            assertThatThrownBy(() -> cell.get(1, MINUTES)).hasMessageContaining("Run train has no runner");
            assertThat(displays.get(0)).contains("the last line");
        }
    }

    @Test
    void aViewAddsNoQueryToThoseThatTheLauncherAllows() {
        try (FakeSlurm cluster = FakeSlurm.start(1);
                JobView view = new JobView(false)) {
            AtomicInteger queries = new AtomicInteger();
            Shell counting = command -> {
                queries.addAndGet(command.arguments().contains("squeue") ? 1 : 0);
                return cluster.run(command);
            };
            Job job = Slurm.builder(counting)
                    .minQueryInterval(Duration.ofHours(1))
                    .build()
                    .submit(IN_HOME);
            queries.set(0);

            view.follow(job);
            until("the start", () -> view.status().state() == JobState.RUNNING);

            assertThat(queries).hasValue(1);
        }
    }

    @Test
    void theGpusOfAnArrayAreThoseOfItsFirstRunningElement() {
        try (FakeSlurm cluster = FakeSlurm.start(2)) {
            Shell login = command -> String.join(" ", command.arguments()).matches("(?s).*show job \\d+_0")
                    ? CommandResult.of(0, "JobId=77 ArrayJobId=76 ArrayTaskId=0\n   JobState=RUNNING\n", "")
                    : command.arguments().contains("--jobs=77")
                            ? CommandResult.of(0, "77|RUNNING|node1\n", "")
                            : cluster.run(command);
            Job array = Slurm.on(login)
                    .submit(IN_HOME.toBuilder()
                            .slurm(SlurmOptions.builder().array("0-1").build())
                            .build());

            for (Job job : List.of(array, array.elements().get(0))) {
                assertThat(GpuUse.hostsOf(job, job.status())).map(Shell::name).containsExactly("node1");
            }
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            step=%s loss=%s                                    | loss = 0.25
            {'epoch': %s, 'loss': %s}                          | loss = 0.25
            3: [12:00:01] iteration: %s, train/loss: %s.       | train/loss = 0.25
            %s/9 [00:01<00:09, 3.2it/s, loss=tensor(%s)]       | loss = 0.25
            """)
    void numbersAreFoundAsProgramsPrintThem(String form, String label) {
        Output output = new Output();
        output.add(form.formatted(1, "5e-1"));
        output.add(form.formatted(2, "0.25"));

        assertThat(output.curvesHtml()).containsOnlyOnce("<svg").contains(label, ">0.5<");
    }

    @Test
    void whatOnlyLooksLikeANumberIsNotDrawn() {
        Output output = new Output();
        List.of("1", "2")
                .forEach(digit -> output.add(
                        "loss=0,@ at=12:0@ addr=10.0.0.@ date=2026-01-0@ done=@/9 id=@f seed=7".replace("@", digit)));

        assertThat(output.curvesHtml()).isEmpty();
    }

    @Test
    void aLongCurveStaysSmallAndKeepsItsPeakAndALossThatIsNoNumber() {
        Output output = new Output();
        IntStream.range(0, 1_000).forEach(setting -> output.add("setting" + setting + "=1"));
        IntStream.range(0, 50_000).forEach(step -> output.add("loss=" + (step == 12_345 ? 900 : step % 7)));
        output.add("loss=nan");

        assertThat(output.curvesHtml())
                .contains("loss = nan", ">900<", "50,001 values")
                .hasSizeLessThan(20_000);
    }

    @Test
    void gpusAreShownWithTheirUseAndMemoryOrWithWhyNot() {
        Shell unreachable = command -> {
            throw new HostUnreachableException("gpu-1", "no route");
        };

        assertThat(GpuUse.read(() -> List.of(unreachable))).contains("Cannot read the GPUs", "no route");
        assertThat(GpuUse.row(
                        "gpu-1",
                        Accelerator.builder(Vendor.NVIDIA)
                                .index(3)
                                .utilization(97)
                                .usedMemory(Size.gibibytes(20))
                                .totalMemory(Size.gibibytes(80))
                                .build()))
                .containsSubsequence("gpu-1", ">3<", "width:97%", "width:25%", "20 GiB of 80 GiB");
    }
}
