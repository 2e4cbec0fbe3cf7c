package dev.fanfleet.samples;

import static java.util.concurrent.TimeUnit.MINUTES;
import static org.assertj.core.api.Assertions.assertThat;

import dev.fanfleet.core.Listener;
import dev.fanfleet.core.Shell;
import dev.fanfleet.core.Ssh;
import dev.fanfleet.launch.FailureCause;
import dev.fanfleet.launch.Launch;
import dev.fanfleet.launch.Slurm;
import dev.fanfleet.launch.run.Attempt;
import dev.fanfleet.launch.run.Attempt.Outcome;
import dev.fanfleet.launch.run.Run;
import dev.fanfleet.launch.run.RunStatus;
import dev.fanfleet.launch.run.Runner;
import dev.fanfleet.oci.storage.Dataset;
import dev.fanfleet.oci.storage.Multiattach;
import dev.fanfleet.oci.storage.Nodes;
import dev.fanfleet.oci.storage.OciStorage;
import dev.fanfleet.testkit.SimulatedVolume;
import dev.fanfleet.testkit.lab.Lab;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** One run on real Slurm and disks, through every kind of failure. Its runners are processes of their own. */
@Tag("lab")
class UnluckyRunLabTest {
    private static final String SLURM_SETTINGS = """
            AuthInfo=cred_expire=5
            KillWait=2
            PreemptType=preempt/partition_prio
            PreemptMode=REQUEUE
            PartitionName=urgent Nodes=ALL PriorityTier=2""";

    private final List<Process> runners = new ArrayList<>();

    @TempDir
    Path laptop;

    @AfterEach
    void endRunners() {
        runners.forEach(Process::destroyForcibly);
    }

    @Test
    void endsWithTheRightAnswerAndLeavesNothing() throws Exception {
        try (LabCluster cluster = LabCluster.start(4, Map.of("SLURM_LAB_CONF", SLURM_SETTINGS))) {
            Dataset dataset = cluster.loadShards();
            Path work = Path.of(cluster.home(), "work");
            Runner watcher = Runner.on(Slurm.on(cluster.login()));
            Supplier<RunStatus> status = () -> watcher.runs(work.toString()).get(0);
            Path program = Files.createDirectory(laptop.resolve("src")).resolve("unlucky.py");
            Files.copy(Lab.root().resolve("samples/src/test/python/unlucky.py"), program);
            Process first = startRunner(cluster, dataset, work);

            awaitTraining(work, 3, first); // the first crashed, and the second hung
            Files.writeString(program, "raise SystemExit('a retry must not run this')");
            Lab.run(cluster.login(), "srun", "--partition=urgent", "--exclusive", "--nodes=4", "true");

            awaitTraining(work, 4, first);
            String failed = status.get().attempts().get(3).hosts().get(1);
            cluster.failNode(failed);

            awaitTraining(work, 5, first);
            first.destroyForcibly().waitFor();
            Process second = startRunner(cluster, dataset, work);
            Files.createFile(work.resolve("finish"));

            assertThat(second.waitFor(3, MINUTES)).as(this::log).isTrue();
            assertThat(second.exitValue()).as(this::log).isZero();
            assertThat(laptop.resolve("out/total")).hasContent(Long.toString(cluster.total()));
            List<Attempt> attempts = status.get().attempts();
            assertThat(attempts)
                    .as(this::log)
                    .extracting(Attempt::outcome)
                    .containsExactly(
                            Outcome.PROGRAM_FAILED,
                            Outcome.HUNG,
                            Outcome.CLUSTER_FAILED,
                            Outcome.CLUSTER_FAILED,
                            Outcome.SUCCEEDED);
            assertThat(attempts.get(3).cause()).contains(FailureCause.NODE_LOST);
            assertThat(attempts.get(4).hosts()).hasSize(2).doesNotContain(failed);

            assertThat(cluster.cloud().requests("CreateVolume"))
                    .as("the dataset, and one clone for all attempts")
                    .hasSize(2);
            assertThat(cluster.cloud().volumes())
                    .extracting(SimulatedVolume::name)
                    .containsExactly("shards");
            assertThat(cluster.cloud().attachments()).isEmpty();
            assertThat(cluster.disks().leftovers()).isEmpty();
            assertThat(Lab.run(cluster.login(), "squeue", "--noheader")).isEmpty();
            cluster.nodeShells()
                    .forEach(node -> assertThat(Lab.run(node, "findmnt")).doesNotContain("/mnt/shards"));
        }
    }

    private Process startRunner(LabCluster cluster, Dataset dataset, Path work) throws IOException {
        ProcessBuilder process = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-XX:TieredStopAtLevel=1",
                        "-cp",
                        System.getProperty("java.class.path"),
                        RunnerProcess.class.getName(),
                        cluster.cloud().configFile().toString(),
                        cluster.cloud().endpoint().toString(),
                        cluster.compartmentId(),
                        dataset.id(),
                        cluster.slurmDirectory().resolve("ssh/config").toString(),
                        cluster.tools(),
                        work.toString())
                .directory(laptop.toFile())
                .redirectErrorStream(true)
                .redirectOutput(
                        ProcessBuilder.Redirect.appendTo(laptop.resolve("log").toFile()));
        process.environment().put("PATH", cluster.slurmDirectory().resolve("bin") + ":" + System.getenv("PATH"));
        runners.add(process.start());
        return runners.get(runners.size() - 1);
    }

    private void awaitTraining(Path work, int attempt, Process runner) throws InterruptedException {
        Instant limit = Instant.now().plus(Duration.ofMinutes(4));
        while (!Files.exists(work.resolve("training-" + attempt))) {
            assertThat(runner.isAlive() && Instant.now().isBefore(limit))
                    .as(() -> "attempt " + attempt + " starts\n" + log())
                    .isTrue();
            Thread.sleep(200);
        }
    }

    private String log() {
        return Lab.run("cat", laptop.resolve("log").toString());
    }

    static final class RunnerProcess {
        /** Python is silent while it loads, which on a busy machine takes longer than this test's silence limit. */
        private static final String PRINT_UNTIL_TRAINING =
                "(until [[ -e training-$FANFLEET_ATTEMPT ]]; do echo starting; sleep 1; done &)";

        private RunnerProcess() {}

        public static void main(String[] arguments) {
            try (OciStorage oci = OciStorage.builder()
                    .configFile(Path.of(arguments[0]))
                    .endpoint(URI.create(arguments[1]))
                    .nodeShells(node -> Ssh.builder()
                            .host(node.name())
                            .configFile(Path.of(arguments[4]))
                            .build()
                            .open())
                    .listener(Listener.printing(System.out))
                    .build()) {
                Run run = Run.builder()
                        .name("unlucky")
                        .launch(Launch.builder()
                                .nodes(2)
                                .cpusPerTask(1)
                                .workingDirectory(arguments[6])
                                .addSetupLines("PATH=" + arguments[5] + ":$PATH", PRINT_UNTIL_TRAINING)
                                .torchrun("unlucky.py", "/mnt/shards")
                                .build())
                        .addDatasets(oci.supply(Multiattach.builder()
                                .name("unlucky")
                                .dataset(oci.dataset(arguments[3]))
                                .nodes(Nodes.granted(arguments[2]))
                                .mountAt("/mnt/shards")
                                .build()))
                        .upload(Path.of("src"))
                        .retries(2)
                        .retryPause(Duration.ZERO)
                        .silenceLimit(Duration.ofSeconds(12))
                        .download("results", Path.of("out"))
                        .build();
                Runner.builder(Slurm.builder(Shell.local())
                                .pollInterval(Duration.ofSeconds(1))
                                .build())
                        .leaseTime(Duration.ofSeconds(9))
                        .listener(Listener.printing(System.out))
                        .build()
                        .run(run)
                        .requireSuccess();
            }
        }
    }
}
