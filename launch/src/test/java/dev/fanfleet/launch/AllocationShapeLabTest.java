package dev.fanfleet.launch;

import static dev.fanfleet.launch.JobFixtures.gpus;
import static dev.fanfleet.launch.JobFixtures.lines;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.fanfleet.accelerators.DeviceSelector;
import dev.fanfleet.core.InvalidValueException;
import dev.fanfleet.core.Shell;
import dev.fanfleet.launch.internal.task.ExecLimits;
import dev.fanfleet.testkit.lab.Lab;
import dev.fanfleet.testkit.lab.SlurmLab;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The CPUs, GPUs, nodes and directory that a real Slurm gives a launch. Each of its two working nodes has four GPUs. */
@Tag("lab")
class AllocationShapeLabTest {
    /** The node that is down only declares GPU types. */
    private static final String CONFIGURATION = """
            NodeName=spare NodeAddr=127.0.0.1 Port=1 State=DOWN RealMemory=4096 Gres=gpu:H100:1,gpu:a100_3g.20gb:1
            PartitionName=rich Nodes=node[1-2] DefCpuPerGPU=3""";

    private static SlurmLab lab;
    private static Path directory;
    private static Slurm slurm;

    @BeforeAll
    static void start() {
        lab = SlurmLab.start(2, Map.of("SLURM_LAB_CONF", CONFIGURATION));
        directory = Lab.newDirectory("launch");
        slurm = Slurm.builder(lab.shell()).pollInterval(Duration.ofMillis(300)).build();
    }

    @AfterAll
    static void stop() {
        lab.close();
        Lab.delete(directory);
    }

    private static Launch.Builder sh(String script) {
        return JobFixtures.sh(script).workingDirectory(directory.toString());
    }

    private static Launch.Builder torchrun(String option, String script) {
        return sh("").addSetupLines("PATH=$PATH:" + Lab.conda("pytorch") + "/bin")
                .torchrun(option, "--no-python", "bash", "-c", script);
    }

    @Test
    void torchrunGetsACpuForEachWorkerOrTheSitesLargerDefault() {
        StubPrograms stubs = new StubPrograms(directory);
        stubs.add("torchrun", "#!/bin/sh\necho agent $RANK of $WORLD_SIZE cpus $SLURM_CPUS_ON_NODE\n");
        Launch.Builder launch = stubs.into(sh(""))
                .addSetupLines("srun echo set-up")
                .nodes(2)
                .tasksPerNode(2)
                .devices(gpus(2))
                .torchrun("train.py");

        Job plain = slurm.submit(launch.build());
        Job rich = slurm.submit(
                launch.slurm(SlurmOptions.builder().partition("rich").build()).build());

        assertThat(lines(plain, "")).containsExactly("agent 0 of 2 cpus 2", "agent 1 of 2 cpus 2", "set-up", "set-up");
        assertThat(lines(rich, "agent")).containsExactly("agent 0 of 2 cpus 6", "agent 1 of 2 cpus 6");
    }

    @Test
    void theRanksMeetWhereRankZeroIs() throws IOException {
        Path order = Files.writeString(directory.resolve("order"), "node2\nnode1\n");
        SlurmOptions reversed = SlurmOptions.builder()
                .addSrunOptions("--distribution=arbitrary", "--nodefile=" + order)
                .build();
        String script = "echo rank $RANK on $SLURMD_NODENAME calls $MASTER_ADDR";

        Job plain = slurm.submit(sh(script).nodes(2).slurm(reversed).build());
        Job agents = slurm.submit(
                torchrun("--max-restarts=0", script).nodes(2).slurm(reversed).build());

        for (Job job : List.of(plain, agents)) {
            assertThat(lines(job, "rank"))
                    .containsExactly("rank 0 on node2 calls node2", "rank 1 on node1 calls node2");
        }
    }

    @Test
    void theC10dRendezvousFormsOneWorld() {
        Job job = slurm.submit(torchrun("--rdzv-backend=c10d", "echo rank $RANK of $WORLD_SIZE")
                .nodes(2)
                .build());

        assertThat(lines(job, "rank")).containsExactly("rank 0 of 2", "rank 1 of 2");
    }

    @Test
    void aGpuTypeIsAskedForAsTheSiteSpellsIt() {
        Map<DeviceSelector.Builder, String> types = Map.of(
                DeviceSelector.nvidia().model("h100"), "H100:1",
                DeviceSelector.nvidia().model("FAKE"), "fake:1",
                DeviceSelector.nvidia().migProfile("3g.20gb"), "a100_3g.20gb:1");
        types.forEach((selector, type) -> {
            Job job = slurm.submit(sh("true")
                    .devices(selector.count(1).build())
                    .slurm(SlurmOptions.builder().addSbatchOptions("--hold").build())
                    .build());

            assertThat(Lab.run(lab.shell(), "squeue", "-h", "-j", job.id(), "-o", "%b")
                            .strip())
                    .endsWith("gpu:" + type);
            job.cancel();
        });
        Launch other = sh("true")
                .devices(DeviceSelector.nvidia().count(1).model("b200").build())
                .build();
        assertThatThrownBy(() -> slurm.validate(other))
                .hasMessageContainingAll("b200", "H100, a100_3g.20gb, fake", "deviceResource");
    }

    @Test
    void aWorkingDirectoryUnderTheHomeIsResolvedOnTheCluster() {
        String home = directory + "/home 100%j";
        Shell login = command ->
                lab.shell().run(command.toBuilder().putEnvironment("HOME", home).build());

        Job job = Slurm.on(login).submit(sh("pwd").workingDirectory("~/a run").build());

        assertThat(lines(slurm.job(job.handle()), "")).containsExactly(home + "/a run");
        assertThat(Path.of(home, "a run", "job-" + job.id() + ".out")).exists();
    }

    @Test
    void logsUnderTheHomeAreResolvedOnTheCluster() {
        String home = directory + "/logs' home 100%j";
        Shell login = command ->
                lab.shell().run(command.toBuilder().putEnvironment("HOME", home).build());
        Launch launch = sh("echo out; echo err >&2")
                .outputFile("~/logs/%j.out")
                .errorFile("~/%j.err")
                .build();

        Job job = Slurm.on(login).submit(launch);

        assertThat(lines(slurm.job(job.handle()), "")).containsExactly("out");
        assertThat(Path.of(home, "logs", job.id() + ".out")).hasContent("out");
        assertThat(Path.of(home, job.id() + ".err")).hasContent("err");
        assertThat(directory.resolve("~")).doesNotExist();
        assertThat(slurm.script(launch)).contains("--output=" + directory + "/%j.out\n");
    }

    @Test
    void theLargestEnvironmentThatIsAcceptedRuns() {
        Launch.Builder launch = sh("echo ran ${#V0}").putEnvironment("V0", "x".repeat(131_068));
        int size = 131_000;
        for (int i = 1; size > 100; i++) {
            Launch larger = launch.build().toBuilder()
                    .putEnvironment("V" + i, "x".repeat(size))
                    .build();
            try {
                ExecLimits.checkOnHost(larger, lab.shell());
                launch = larger.toBuilder();
            } catch (InvalidValueException e) {
                size /= 2;
            }
        }

        assertThat(lines(slurm.submit(launch.nodes(2).build()), "")).containsExactly("ran 131068", "ran 131068");
    }

    @Test
    void aTotalOfGpusGivesEachARankOnNodesThatSlurmChooses() {
        String script = "echo rank $RANK/$WORLD_SIZE local $LOCAL_RANK/$LOCAL_WORLD_SIZE gpu $CUDA_VISIBLE_DEVICES";
        SlurmOptions six = SlurmOptions.builder().totalGpus(6).build();

        Job pinned = slurm.submit(sh(script).devicesPerTask(gpus(1)).slurm(six).build());
        Job workers = slurm.submit(torchrun("--max-restarts=0", script)
                .cpusPerTask(2)
                .devicesPerTask(gpus(1))
                .slurm(six)
                .build());

        assertThat(lines(pinned, "rank"))
                .containsExactly(
                        "rank 0/6 local 0/4 gpu 0",
                        "rank 1/6 local 1/4 gpu 1",
                        "rank 2/6 local 2/4 gpu 2",
                        "rank 3/6 local 3/4 gpu 3",
                        "rank 4/6 local 0/2 gpu 0",
                        "rank 5/6 local 1/2 gpu 1");
        assertThat(lines(workers, "rank"))
                .containsExactlyElementsOf(lines(pinned, "rank").stream()
                        .map(line ->
                                line.replaceFirst("4 gpu .", "4 gpu 0,1,2,3").replaceFirst("2 gpu .", "2 gpu 0,1"))
                        .toList());
    }

    @Test
    void aTotalOfGpusKeepsTheShapeThatALaunchStates() {
        Job job = slurm.submit(sh("echo $SLURM_GPUS $SLURMD_NODENAME $CUDA_VISIBLE_DEVICES")
                .nodes(2)
                .devices(gpus(2))
                .slurm(SlurmOptions.builder().totalGpus(4).build())
                .build());

        assertThat(lines(job, "")).containsExactly("4 node1 0,1", "4 node2 0,1");
    }
}
