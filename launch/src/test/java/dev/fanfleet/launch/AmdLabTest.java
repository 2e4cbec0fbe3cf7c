package dev.fanfleet.launch;

import static dev.fanfleet.launch.JobFixtures.lines;
import static org.assertj.core.api.Assertions.assertThat;

import dev.fanfleet.accelerators.DeviceSelector;
import dev.fanfleet.accelerators.Vendor;
import dev.fanfleet.core.Command;
import dev.fanfleet.core.internal.time.Timekeeper;
import dev.fanfleet.testkit.lab.Lab;
import dev.fanfleet.testkit.lab.SlurmLab;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Real Slurm, torchrun and Apptainer with AMD's GRES flags. There is no GPU, so the tasks print their variables. */
@Tag("lab")
class AmdLabTest {
    /** The second node gives its grant in all of Slurm's variables, as one without flags does. */
    private static final String GRES = """
            NodeName=node[1,3,4] Name=gpu Type=fake File=/run/gpu[0-3] Flags=amd_gpu_env
            NodeName=node2 Name=gpu Type=fake File=/run/gpu[0-3] Flags=amd_gpu_env,nvidia_gpu_env,opencl_env""";

    private static final String SHOW = "echo saw $RANK $ROCR_VISIBLE_DEVICES"
            + " ${HIP_VISIBLE_DEVICES+hip}${CUDA_VISIBLE_DEVICES+cuda}${GPU_DEVICE_ORDINAL+opencl}$HSA_XNACK";

    private static SlurmLab lab;
    private static Path directory;
    private static Slurm slurm;

    @BeforeAll
    static void start() {
        lab = SlurmLab.start(4, Map.of("SLURM_LAB_GRES", GRES));
        directory = Lab.newDirectory("amd");
        slurm = Slurm.builder(lab.shell()).pollInterval(Duration.ofMillis(300)).build();
    }

    @AfterAll
    static void stop() {
        lab.close();
        Lab.delete(directory);
    }

    private static Launch.Builder twoByTwo() {
        return JobFixtures.sh(SHOW)
                .nodes(2)
                .tasksPerNode(2)
                .devices(DeviceSelector.amd().count(4).build())
                .slurm(SlurmOptions.builder().nodeList("node[1-2]").build())
                .workingDirectory(directory.toString());
    }

    @Test
    void eachTaskGetsItsOwnGpusInOneVariable() {
        Job job = slurm.submit(
                twoByTwo().addSetupLines("export HIP_VISIBLE_DEVICES=2,3").build());

        assertThat(lines(job, "saw")).containsExactly("saw 0 0,1", "saw 1 2,3", "saw 2 0,1", "saw 3 2,3");
    }

    @Test
    void torchrunsWorkersSeeAllOfTheirNodesGpus() {
        Job job = slurm.submit(twoByTwo()
                .addSetupLines("PATH=$PATH:" + Lab.conda("pytorch") + "/bin")
                .tasksPerNode(1)
                .torchrun("--no-python", "bash", "-c", SHOW)
                .build());

        assertThat(lines(job, "saw")).containsExactly("saw 0 0,1,2,3", "saw 1 0,1,2,3");
    }

    @Test
    void aCleanContainerKeepsTheGpusAndRocmsSettings() {
        String path = System.getenv("PATH") + ":" + Lab.conda("apptainer") + "/bin";
        Lab.run("env", "PATH=" + path, Lab.script("examples/build-site").toString(), directory.toString());
        Launch launch = twoByTwo()
                .addSetupLines("export PATH=" + path + " HSA_XNACK=1 APPTAINER_NO_PRIVS=1")
                .container(
                        Container.apptainer("mini.sif").cleanEnvironment(true).build())
                .build();

        assertThat(slurm.script(launch)).contains("--rocm").doesNotContain("--nv");
        assertThat(lines(slurm.submit(launch), "saw"))
                .containsExactly("saw 0 0,1 1", "saw 1 2,3 1", "saw 2 0,1 1", "saw 3 2,3 1");
    }

    /** The stand-in for rccl-tests is slow on node1, and hangs or gets values wrong on node2. */
    @ParameterizedTest
    @CsvSource({
        "node2) touch hung.$SLURM_JOB_ID; exec sleep 600, did not end within 5 min",
        "node2) wrong=3, 3 values came out wrong"
    })
    @Timeout(180)
    void aSearchNamesTheBadNodesForALaunchToAvoid(String fault, String reason) {
        String program = new StubPrograms(directory)
                .add(
                        "all_reduce_perf",
                        """
                        #!/bin/bash
                        bandwidth=200 wrong=0
                        for node in $(scontrol show hostnames); do
                          case $node in node1) bandwidth=20 ;; FAULT ;; esac
                        done
                        ((RANK == 0)) || exit 0
                        cat <<TABLE
                        """.replace("FAULT", fault) + NcclSearchTest.table("${bandwidth}", "$wrong") + "TABLE\n");
        NcclCheck check = NcclCheck.builder()
                .vendor(Vendor.AMD)
                .nodes(4)
                .gpusPerNode(1)
                .minPeakBusBandwidth(100)
                .program(program)
                .build();

        NcclSearchResult found = NcclSearch.builder()
                .check(check)
                .nodeList("node[1-4]")
                .launch(check.launch().toBuilder()
                        .workingDirectory(directory.toString())
                        .build())
                .build()
                .run(slurm, new HangClock());

        assertThat(found.excludedNodes()).as("%s", found).contains("node[1-2]");
        assertThat(found.toString()).containsSubsequence("node1 is bad", "20.00 GB/s", "node2 is bad", reason);
        Job job = slurm.submit(twoByTwo()
                .slurm(SlurmOptions.builder()
                        .excludedNodes(found.excludedNodes().orElseThrow())
                        .build())
                .build());
        assertThat(job.await(JobFixtures.LIMIT).status().hosts()).containsExactly("node3", "node4");
    }

    /** Moves only while every job in the queue has hung, so a busy machine cannot make a healthy pair late. */
    private static final class HangClock implements Timekeeper {
        private Duration passed = Duration.ZERO;

        @Override
        public Instant now() {
            return Instant.EPOCH.plus(passed);
        }

        @Override
        public long nanoTime() {
            return passed.toNanos();
        }

        @Override
        public void sleep(Duration duration) {
            Timekeeper.SYSTEM.sleep(Duration.ofMillis(300));
            Command queue = Command.builder("squeue")
                    .addArguments("--noheader", "--format=%i")
                    .build();
            List<String> jobs = lab.shell().run(queue).stdout().lines().toList();
            if (!jobs.isEmpty() && jobs.stream().allMatch(id -> Files.exists(directory.resolve("hung." + id)))) {
                passed = passed.plusMinutes(5);
            }
        }
    }
}
