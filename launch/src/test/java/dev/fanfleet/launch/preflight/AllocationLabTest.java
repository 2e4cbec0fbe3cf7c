package dev.fanfleet.launch.preflight;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.fanfleet.accelerators.DeviceSelector;
import dev.fanfleet.core.Command;
import dev.fanfleet.core.CommandResult;
import dev.fanfleet.core.Shell;
import dev.fanfleet.core.WaitTimeoutException;
import dev.fanfleet.core.internal.time.Deadline;
import dev.fanfleet.core.internal.time.Timekeeper;
import dev.fanfleet.launch.Container;
import dev.fanfleet.launch.Launch;
import dev.fanfleet.launch.Mpi;
import dev.fanfleet.launch.SlurmOptions;
import dev.fanfleet.testkit.lab.Lab;
import dev.fanfleet.testkit.lab.SlurmLab;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The launch profile on real Slurm, Apptainer and environment modules. Only {@code nvidia-smi} is stood in for. */
@Tag("lab")
class AllocationLabTest {
    private static SlurmLab lab;

    @TempDir
    Path directory;

    @BeforeAll
    static void startCluster() {
        lab = SlurmLab.start(2);
    }

    @AfterAll
    static void stopCluster() {
        lab.close();
    }

    /** A login node whose session has a low limit, which Slurm passes on to jobs, and whose PATH has the stand-in. */
    private Shell loginNode() throws IOException {
        Path tool = Files.createDirectories(directory.resolve("bin")).resolve("nvidia-smi");
        Files.writeString(tool, "#!/bin/sh\n" + StubHost.nvidiaSmi(4, "550.54", "Default", "8.0"));
        Files.setPosixFilePermissions(tool, PosixFilePermissions.fromString("rwxr-xr-x"));
        Files.writeString(
                Files.createDirectories(directory.resolve("modules")).resolve("apptainer"),
                "#%Module\nprepend-path PATH " + Lab.conda("apptainer").resolve("bin") + "\n");
        return command -> lab.shell()
                .run(Command.builder("prlimit")
                        .addArguments("--nofile=777:", command.program())
                        .addArguments(command.arguments())
                        .input(command.input())
                        .putEnvironment(command.environment())
                        .putEnvironment("PATH", tool.getParent() + ":/usr/bin:/bin")
                        .putEnvironment(
                                "MODULEPATH", directory.resolve("modules").toString())
                        .workingDirectory(command.workingDirectory().orElse(directory.toString()))
                        .build());
    }

    private Launch launch() throws IOException {
        Files.writeString(directory.resolve("image.sif"), "");
        return Launch.builder()
                .nodes(2)
                .tasksPerNode(2)
                .devicesPerTask(DeviceSelector.nvidia().count(1).model("fake").build())
                .mpi(Mpi.PMIX)
                .addModules("apptainer")
                .container(Container.apptainer("image.sif").build())
                .workingDirectory(directory.toString())
                .command("python")
                .build();
    }

    private static List<String> failures(Report report) {
        return report.problems().stream()
                .filter(finding -> finding.status() != Status.WARN)
                .map(finding -> finding.host() + ", " + finding.check() + ", " + StubHost.result(finding))
                .toList();
    }

    @Test
    void aRunningJobIsCheckedWithItsOwnLimitsAndDevices() throws IOException {
        Shell login = loginNode();
        String job = Lab.run(login, "sbatch", "--parsable", "-N2", "--gpus-per-node=1", "--wrap", "srun sleep 600")
                .strip();
        Deadline deadline = Timekeeper.SYSTEM.deadline(Duration.ofMinutes(1));
        while (Lab.run(login, "squeue", "-h", "-t", "RUNNING", "-j", job).isBlank() && !deadline.passed()) {
            deadline.pause(Duration.ofMillis(100));
        }
        Preflight preflight = Preflight.builder()
                .addChecks(Profiles.forLaunch(launch()))
                .addChecks(
                        Checks.openFiles(1000).onlyOn(List.of("node2")),
                        Checks.modules("absent").onlyOn(List.of("node1")))
                .build();

        Report report = preflight.runInAllocation(login, job);

        Lab.run(login, "scancel", job);
        assertThat(failures(report))
                .satisfiesExactly(
                        first -> assertThat(first)
                                .startsWith("node1, devices, fail")
                                .contains("only 1 fits"),
                        second -> assertThat(second)
                                .startsWith("node2, devices, fail")
                                .contains("only 1 fits"),
                        limit -> assertThat(limit).startsWith("node2, open files, fail: soft 777"),
                        module -> assertThat(module)
                                .startsWith("node1, modules, fail: absent")
                                .contains("Unable to locate"));
    }

    @Test
    void aLaunchGetsAnAllocationOfItsOwnAndGivesItBack() throws IOException {
        Launch launch = launch().toBuilder()
                .slurm(SlurmOptions.builder()
                        .array("0-3")
                        .addSbatchOptions("--hold")
                        .build())
                .build();
        Shell login = loginNode();

        Report report = Preflight.builder()
                .addChecks(Profiles.forLaunch(launch))
                .build()
                .runInAllocation(login, launch, Duration.ofMinutes(1));

        assertThat(report.hosts()).containsExactly("node1", "node2");
        assertThat(failures(report)).isEmpty();
        assertThat(report.findings())
                .extracting(Finding::found)
                .contains("2 devices", "pmix", "all load", "shared by 2 hosts");
        assertThat(Lab.run(login, "squeue", "-h", "-t", "PENDING,RUNNING")).isBlank();
        assertThat(directory.toFile().list()).containsExactlyInAnyOrder("bin", "modules", "image.sif");
    }

    @ParameterizedTest
    @CsvSource({"7, 1, 1, '0,1,2,3', '0,1,2'", "4, 2, 2, '0,1', '0,1'"})
    void aJobWithATotalOfGpusIsCheckedWithEachNodesOwn(int total, int nodes, int tasks, String first, String second) {
        Launch launch = Launch.builder()
                .nodes(nodes)
                .tasksPerNode(tasks)
                .devicesPerTask(DeviceSelector.nvidia().count(1).build())
                .slurm(SlurmOptions.builder().totalGpus(total).build())
                .command("true")
                .build();
        Check granted = Check.onEachHost("GPUs", "any", Probe.of("echo $CUDA_VISIBLE_DEVICES"), Verdict::pass);

        Report report = Preflight.builder()
                .addChecks(granted)
                .build()
                .runInAllocation(lab.shell(), launch, Duration.ofMinutes(1));

        assertThat(failures(report)).isEmpty();
        assertThat(report.findings()).extracting(Finding::found).endsWith(first, second);
    }

    @Test
    void portsAreLeftUncheckedAndNotCalledClosed() {
        Report report = Preflight.builder()
                .addChecks(Checks.ports(5000))
                .build()
                .runInAllocation(
                        lab.shell(), Launch.builder().nodes(2).command("true").build(), Duration.ofMinutes(1));

        assertThat(failures(report))
                .hasSize(2)
                .allMatch(line -> line.contains("could not check: Slurm ends a listener"));
    }

    @Test
    void aJobThatNeverStartsIsWithdrawnWithSlurmsReason() {
        Launch launch = Launch.builder().nodes(9).command("true").build();
        Preflight preflight =
                Preflight.builder().addChecks(Profiles.forLaunch(launch)).build();

        assertThatThrownBy(() -> preflight.runInAllocation(lab.shell(), launch, Duration.ofSeconds(2)))
                .isInstanceOf(WaitTimeoutException.class)
                .hasMessageContaining("PENDING (Partition");

        assertThat(Lab.run(lab.shell(), "squeue", "-h", "-t", "PENDING")).isBlank();
    }

    @ParameterizedTest
    @ValueSource(strings = {"Submitted batch job %s", "Queued."})
    void aJobIsFoundWhateverTheSitesSbatchPrints(String reply) {
        Shell login = command -> {
            CommandResult result = lab.shell().run(command);
            return command.arguments().contains("sbatch")
                    ? CommandResult.of(0, reply.formatted(result.stdout().strip()) + "\n", "")
                    : result;
        };
        Preflight preflight =
                Preflight.builder().addChecks(Checks.openFiles(10)).build();

        Report report = preflight.runInAllocation(
                login, Launch.builder().command("true").build(), Duration.ofMinutes(1));

        assertThat(report.findings()).extracting(Finding::status).containsOnly(Status.PASS);
    }
}
