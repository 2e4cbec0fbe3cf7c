package dev.fanfleet.launch;

import static dev.fanfleet.launch.JobFixtures.LIMIT;
import static dev.fanfleet.launch.JobFixtures.awaitOutput;
import static dev.fanfleet.launch.JobFixtures.gpus;
import static dev.fanfleet.launch.JobFixtures.lines;
import static dev.fanfleet.launch.JobFixtures.sh;
import static org.assertj.core.api.Assertions.assertThat;

import dev.fanfleet.accelerators.Accelerator;
import dev.fanfleet.accelerators.DeviceSelector;
import dev.fanfleet.accelerators.Inventory;
import dev.fanfleet.accelerators.Vendor;
import dev.fanfleet.core.Mount;
import dev.fanfleet.core.Size;
import dev.fanfleet.launch.preflight.Checks;
import dev.fanfleet.launch.preflight.Finding;
import dev.fanfleet.launch.preflight.Preflight;
import dev.fanfleet.launch.preflight.Status;
import dev.fanfleet.testkit.lab.DockerLab;
import dev.fanfleet.testkit.lab.Lab;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Local jobs on a real Docker engine, with made-up devices. */
@Tag("lab")
class DockerLabTest {
    private static final String UNTIL_GO = "echo ready; until [[ -e go ]]; do sleep 0.1; done";
    private static final String STUBBORN = "trap '' TERM; echo ready; while :; do sleep 0.2; done";

    private static DockerLab lab;

    @TempDir
    Path directory;

    private final LocalLauncher launcher = LocalLauncher.builder()
            .inventory(devices())
            .stopLimit(Duration.ofSeconds(1))
            .build();

    @BeforeAll
    static void start() {
        lab = DockerLab.start();
    }

    @AfterAll
    static void stop() {
        lab.close();
    }

    @AfterEach
    void noContainerIsLeft() {
        launcher.close();
        assertThat(lab.docker("ps", "--all", "--quiet")).isEmpty();
    }

    private static Inventory devices() {
        Inventory.Builder devices = Inventory.builder();
        for (int i = 0; i < 4; i++) {
            devices.addDevices(
                    Accelerator.builder(Vendor.NVIDIA).index(i).uuid(gpu(i)).build(),
                    Accelerator.builder(Vendor.GAUDI).index(i).moduleId(3 - i).build(),
                    Accelerator.builder(Vendor.AMD)
                            .index(i)
                            .putProperty("drm_render_minor", "13" + i)
                            .putProperty("device_groups", "109")
                            .build());
        }
        return devices.build();
    }

    private static String gpu(int index) {
        return "GPU-0000000" + index + "-0000-0000-0000-000000000000";
    }

    private static Container.Builder image() {
        return Container.docker(DockerLab.IMAGE);
    }

    private Job submit(Launch.Builder launch, Container.Builder container) {
        return launcher.submit(launch.container(container.build())
                .workingDirectory(directory.toString())
                .addSetupLines("export PATH=" + lab.bin() + ":$PATH")
                .build());
    }

    private void go() throws IOException {
        Files.createFile(directory.resolve("go"));
    }

    @Test
    void aContainerGetsItsGpusItsLimitsAndValuesThatNoCommandLineShows() throws IOException {
        String secret = "hunter2 $(id) \"a\",b=c\nnext";
        String script = "echo gpus $NVIDIA_VISIBLE_DEVICES; printf '%s|' \"$0\" \"$TOKEN\" >seen; " + UNTIL_GO;
        Job job = submit(
                Launch.builder()
                        .command("bash", "-c", script, "a b")
                        .devices(gpus(2))
                        .cpusPerTask(1)
                        .memoryPerNode(Size.gibibytes(1))
                        .putEnvironment("TOKEN", secret),
                image());
        awaitOutput(job, "ready", 1);

        assertThat(Lab.run("ps", "-A", "-ww", "-o", "args").lines().filter(line -> line.contains(job.id())))
                .anyMatch(line -> line.contains("--env TOKEN") && line.contains("--memory 1073741824"))
                .noneMatch(line -> line.contains("hunter2"));
        assertThat(lab.docker("inspect", "--format", "{{.HostConfig.NanoCpus}}", job.id() + "-0"))
                .isEqualTo("1000000000");
        go();

        assertThat(lines(job, "gpus")).containsExactly("gpus " + gpu(0) + "," + gpu(1));
        assertThat(directory.resolve("seen")).hasContent("a b|" + secret + "|");
    }

    @Test
    void gaudiCardsAreNamedByTheirIndexOnTheHost() throws IOException {
        Job job = submit(
                sh("echo cards $HABANA_VISIBLE_DEVICES $HABANA_VISIBLE_MODULES; " + UNTIL_GO)
                        .devices(DeviceSelector.gaudi().addModules(2, 3).build()),
                image());
        awaitOutput(job, "ready", 1);

        assertThat(lab.docker(
                        "inspect",
                        "--format",
                        "{{.HostConfig.Runtime}} {{.HostConfig.DeviceRequests}}",
                        job.id() + "-0"))
                .isEqualTo("habana []");
        go();

        assertThat(lines(job, "cards")).singleElement().asString().matches("cards (0,1|1,0) 2,3");
    }

    /** This machine has no AMD device files, so a wrapper has the engine put /dev/null in their places. */
    @Test
    void amdGpusAreNumberedAsTheContainerSeesThem() {
        StubPrograms stubs = new StubPrograms(directory);
        stubs.add("docker", "#!/bin/bash\nexec " + lab.bin() + "/docker \"${@/#\\/dev\\///dev/null:/dev/}\"\n");
        Launch.Builder launch = sh("echo saw $RANK $ROCR_VISIBLE_DEVICES /dev/kf? /dev/dri/* $(id -G)")
                .tasksPerNode(2)
                .devices(DeviceSelector.amd().addIndices(3, 1).build())
                .container(image().build())
                .workingDirectory(directory.toString());

        assertThat(lines(launcher.submit(stubs.into(launch).build()), "saw"))
                .containsExactly(
                        "saw 0 1 /dev/kfd /dev/dri/renderD131 /dev/dri/renderD133 0 109",
                        "saw 1 0 /dev/kfd /dev/dri/renderD131 /dev/dri/renderD133 0 109");
    }

    @Test
    void aDatasetIsReadOnlyAndOpenOnTheHostWhileTheCommandRuns() throws IOException {
        Mount mount = JobFixtures.dataset(directory);
        Job job = submit(
                sh("ls \"$DATA\"; touch \"$DATA/new\"; " + UNTIL_GO)
                        .putEnvironment("DATA", mount.path())
                        .addMounts(mount),
                image());
        awaitOutput(job, "ready", 1);

        assertThat(Lab.run("bash", "-c", "find /proc/[0-9]*/fd -lname \"$0\" || true", mount.path()))
                .isNotEmpty();
        go();

        assertThat(lines(job, "")).contains("shard").anyMatch(line -> line.contains("Read-only file system"));
    }

    @Test
    void aMissingSourceIsCreatedOnlyForAWritableBind() {
        Path missing = directory.resolve("mis typed");

        JobResult result = submit(sh("true"), image().addReadOnlyBind(missing.toString(), "/data"))
                .await(LIMIT);

        assertThat(result.state()).isEqualTo(JobState.FAILED);
        assertThat(result.reason().orElseThrow()).contains(missing.toString(), "does not exist");
        assertThat(missing).doesNotExist();

        lines(submit(sh("touch /out/result"), image().addBind(missing.toString(), "/out")), "");
        assertThat(missing.resolve("result")).exists();
    }

    @Test
    void aBindMayStartWithTheHomeDirectoryOrAVariable() throws IOException {
        Files.writeString(Files.createDirectory(directory.resolve("data")).resolve("a"), "shard");
        Launch.Builder launch =
                sh("cat /data/a >/out/copy").addSetupLines("export HOME=$PWD", "export DISK=\"$PWD/node disk\"");

        lines(submit(launch, image().addReadOnlyBind("~/data", "/data").addBind("$DISK/out", "/out")), "");
        JobResult unset =
                submit(launch, image().addBind("$NO_DISK/out", "/out")).await(LIMIT);

        assertThat(directory.resolve("node disk/out/copy")).hasContent("shard");
        assertThat(unset.reason().orElseThrow()).contains("cannot bind $NO_DISK");
    }

    @Test
    void aFailingTaskGivesItsExitCodeAndEndsTheOtherContainers() {
        String script = "((RANK == 0)) && { touch go; %s; }; %s; exit 7".formatted(STUBBORN, UNTIL_GO);

        JobResult result = submit(sh(script).tasksPerNode(2), image()).await(LIMIT);

        assertThat(result.exitCode()).hasValue(7);
        assertThat(result.reason().orElseThrow()).startsWith("task 1 ");
    }

    @Test
    void aCancelOrTheTimeLimitRemovesContainersThatIgnoreSigterm() {
        Job late = submit(sh(STUBBORN).timeLimit(Duration.ofSeconds(4)), image());
        Job cancelled = submit(sh(STUBBORN).tasksPerNode(2), image());
        awaitOutput(cancelled, "ready", 2);

        cancelled.cancel();

        assertThat(List.of(cancelled.await(LIMIT).state(), late.await(LIMIT).state()))
                .containsExactly(JobState.CANCELLED, JobState.TIMED_OUT);
    }

    @Test
    void aPreflightTellsAMissingImageFromAStoppedEngine() {
        assertThat(check(lab, DockerLab.IMAGE).status()).isEqualTo(Status.PASS);
        assertThat(check(lab, "absent:2").remedy()).containsExactly("docker pull absent:2");
        try (DockerLab stopped = DockerLab.start()) {
            stopped.stopEngine();
            assertThat(check(stopped, DockerLab.IMAGE).found()).contains("Cannot connect to the Docker daemon");
        }
    }

    private static Finding check(DockerLab host, String image) {
        return Preflight.builder()
                .addChecks(Checks.container(Container.docker(image).build()))
                .build()
                .run(List.of(host.shell()))
                .findings()
                .stream()
                .filter(finding -> finding.check().equals("container"))
                .findFirst()
                .orElseThrow();
    }
}
