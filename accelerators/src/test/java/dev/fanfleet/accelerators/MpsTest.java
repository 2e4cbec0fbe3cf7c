package dev.fanfleet.accelerators;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.fanfleet.accelerators.internal.mps.MpsDaemonGroup;
import dev.fanfleet.core.Command;
import dev.fanfleet.core.CommandResult;
import dev.fanfleet.core.CommandTimeoutException;
import dev.fanfleet.core.InvalidValueException;
import dev.fanfleet.core.Shell;
import dev.fanfleet.core.Size;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class MpsTest {
    private static final String PIPE = "CUDA_MPS_PIPE_DIRECTORY";
    private static final String MASK = "CUDA_VISIBLE_DEVICES";

    private final FakeMpsHost host = new FakeMpsHost();
    private final Selection gpus =
            DeviceSelector.nvidia().addIndices(2, 3).build().select(Synthetic.gpus(4));
    private final Accelerator second = gpus.devices().get(1);
    private Path directory;

    /** Not a @TempDir, whose path is too long for a socket on some systems. */
    @BeforeEach
    void makeDirectory() throws IOException {
        directory = Files.createTempDirectory(Path.of("/tmp"), "mps");
    }

    @AfterEach
    void nothingIsLeft() throws IOException {
        Files.delete(directory);
    }

    private Mps.Builder mps() {
        return Mps.builder().directory(directory.toString());
    }

    private MpsDaemon startInVirtualTime() {
        Mps mps = mps().build();
        return new MpsDaemon(
                mps, gpus.devices(), MpsDaemonGroup.start(mps, host, gpus.devices(), new VirtualTime(() -> {})));
    }

    @Test
    void daemonAndClientsShareAShortPrivateDirectory() throws IOException {
        Path pipe;
        try (MpsDaemon daemon = Mps.builder().threadPercentage(25).build().start(host, gpus)) {
            pipe = Path.of(host.daemons.keySet().iterator().next());
            assertThat(pipe.toString()).matches("/tmp/ff-mps\\.\\w+/pipe0");
            assertThat(Files.getPosixFilePermissions(pipe.getParent()))
                    .isEqualTo(PosixFilePermissions.fromString("rwx------"));
            assertThat(daemon.clientEnvironment(second))
                    .isEqualTo(
                            Map.of(MASK, "GPU-3f", PIPE, pipe.toString(), "CUDA_MPS_ACTIVE_THREAD_PERCENTAGE", "25"));
            assertThatThrownBy(() -> daemon.clientEnvironment(Synthetic.gpu(0).build()))
                    .isInstanceOf(InvalidValueException.class);
        }
        assertThat(host.daemons).isEmpty();
        assertThat(pipe.getParent()).doesNotExist();
    }

    @Test
    void aMemoryLimitIsKeyedByTheOrdinalWithinTheDaemonsMask() {
        MpsDaemon daemon =
                mps().putMemoryLimit("GPU-3f", Size.gibibytes(4)).build().start(host, gpus);

        assertThat(host.daemons.values())
                .extracting(environment -> environment.get(MASK))
                .containsExactly("GPU-2f,GPU-3f");
        assertThat(host.settings).containsExactly("set_default_device_pinned_mem_limit 1 4096M");
        daemon.close();
        assertThatThrownBy(() -> daemon.clientEnvironment(second)).hasMessageContaining("is closed");
    }

    @Test
    void eachGpuCanHaveItsOwnDaemon() {
        try (MpsDaemon daemon =
                mps().daemonPerGpu(true).memoryLimit(Size.gibibytes(1)).build().start(host, gpus)) {
            assertThat(host.daemons.get(daemon.clientEnvironment(second).get(PIPE)))
                    .containsEntry(MASK, "GPU-3f");
            assertThat(host.settings).hasSize(2).containsOnly("set_default_device_pinned_mem_limit 0 1024M");
        }
    }

    @Test
    void aContainerGetsTheUserTheIpcAndThePipes() {
        String uid = Shell.local().run(Command.of("id", "-u")).stdout().strip();
        String gid = Shell.local().run(Command.of("id", "-g")).stdout().strip();
        try (MpsDaemon daemon = mps().build().start(host, gpus)) {
            String pipe = daemon.clientEnvironment(second).get(PIPE);

            assertThat(daemon.dockerArguments(second))
                    .containsExactly(
                            "--gpus",
                            "\"device=GPU-3f\"",
                            "--ipc=host",
                            "--user",
                            uid + ":" + gid,
                            "--volume",
                            pipe + ":" + pipe,
                            "--env",
                            MASK + "=GPU-3f",
                            "--env",
                            PIPE + "=" + pipe);
            assertThat(daemon.apptainerArguments(second))
                    .containsSequence("--nv", "--bind", pipe)
                    .contains(PIPE + "=" + pipe);
            daemon.requireUser(Long.parseLong(uid));
            assertThatThrownBy(() -> daemon.requireUser(Long.parseLong(uid) + 1))
                    .hasMessageContaining("one user at a time");
        }
    }

    @Test
    void theSitesDaemonsAreProbedButNeverChangedOrStopped() {
        Mps bright = Mps.bright().memoryLimit(Size.gibibytes(2)).build();
        host.daemons.put("/var/spool/cuda_mps/mps_2", Map.of());
        assertThatThrownBy(() -> bright.start(host, gpus))
                .isInstanceOf(MpsException.class)
                .hasMessageContaining("mps_3");

        host.daemons.put("/var/spool/cuda_mps/mps_3", Map.of());
        try (MpsDaemon daemon = bright.start(host, gpus)) {
            assertThat(daemon.clientEnvironment(second))
                    .isEqualTo(Map.of(
                            MASK,
                            "0",
                            PIPE,
                            "/var/spool/cuda_mps/mps_3",
                            "CUDA_MPS_PINNED_DEVICE_MEM_LIMIT",
                            "0=2048M"));
        }
        assertThat(host.daemons).hasSize(2);
        assertThat(host.settings).isEmpty();
    }

    @Test
    void aFailedStartStopsWhatItStarted() {
        host.room = 1;
        assertThatThrownBy(() -> mps().daemonPerGpu(true).build().start(host, gpus))
                .isInstanceOf(MpsException.class)
                .hasMessageContainingAll("did not start", "out of order");
        host.answerToSettings = "Invalid command";
        assertThatThrownBy(() -> mps().memoryLimit(Size.gibibytes(1)).build().start(host, gpus))
                .hasMessageContaining("refused");
        assertThat(host.daemons).isEmpty();
    }

    @Test
    void aMissingProgramLeavesNothingBehind() {
        Shell bare = command -> command.program().startsWith("nvidia")
                ? CommandResult.of(127, "", "not found")
                : Shell.local().run(command);

        assertThatThrownBy(() -> mps().build().start(bare, gpus))
                .hasMessageContaining("on the PATH")
                .hasNoSuppressedExceptions();
    }

    @Test
    void aStartThatHangsIsAnMpsErrorAndItsDaemonIsStopped() {
        Shell slow = command -> {
            CommandResult result = host.run(command);
            if (command.arguments().equals(List.of("-d"))) {
                throw new CommandTimeoutException("node7", command);
            }
            return result;
        };

        assertThatThrownBy(() -> mps().build().start(slow, gpus))
                .isInstanceOf(MpsException.class)
                .hasMessageContaining("did not start within 30 s");
        assertThat(host.daemons).isEmpty();
    }

    @Test
    void eachMigSliceNeedsItsOwnDaemon() {
        Selection slices =
                DeviceSelector.nvidia().addUuids("MIG-b000", "MIG-b111").build().select(Synthetic.migHost());

        assertThatThrownBy(() -> mps().build().start(host, slices)).hasMessageContaining("daemonPerGpu must be true");
        try (MpsDaemon daemon = mps().daemonPerGpu(true).build().start(host, slices)) {
            assertThat(host.daemons.get(
                            daemon.clientEnvironment(slices.devices().get(1)).get(PIPE)))
                    .containsEntry(MASK, "MIG-b111");
        }
    }

    @Test
    void silenceIsAnError() {
        try (MpsDaemon daemon = startInVirtualTime()) {
            host.daemons.clear();
            assertThatThrownBy(daemon::probe).isInstanceOf(MpsException.class).hasMessageContaining("without MPS");
        }
        host.diesAtOnce = true;
        assertThatThrownBy(this::startInVirtualTime)
                .isInstanceOf(MpsException.class)
                .hasMessageContaining("does not answer");
    }

    @Test
    void closeReportsADaemonThatStaysAndTriesAgainEvenWhenInterrupted() {
        MpsDaemon daemon = startInVirtualTime();
        host.ignoresQuit = true;
        assertThatThrownBy(daemon::close).hasMessageContainingAll("still answers", "echo quit");
        assertThat(directory).isNotEmptyDirectory();

        host.ignoresQuit = false;
        Thread.currentThread().interrupt();
        daemon.close();
        daemon.close();
        assertThat(Thread.interrupted()).isTrue();
        assertThat(host.daemons).isEmpty();
    }

    @Test
    void ranksAreSpreadEvenlyUpToTheClientLimit() {
        try (MpsDaemon daemon = mps().build().start(host, gpus)) {
            assertThat(Synthetic.ids(daemon.spread(5)))
                    .containsExactly("GPU-2f", "GPU-2f", "GPU-2f", "GPU-3f", "GPU-3f");
            assertThat(daemon.spread(96)).hasSize(96);
            assertThatThrownBy(() -> daemon.spread(97)).hasMessageContaining("48 MPS clients");
        }
        assertThat(Mps.clientLimit(generation(6, 0).devices().get(0))).hasValue(16);
        assertThat(Mps.clientLimit(Synthetic.gpu(0).driverVersion("590.48.01").build()))
                .hasValue(60);
    }

    @Test
    void whatCannotWorkIsRefusedBeforehand() {
        assertThatThrownBy(() -> Mps.builder().directory("/" + "d".repeat(95)).build())
                .hasMessageContaining("socket's address");
        assertThatThrownBy(() -> mps().threadPercentage(0).build()).hasMessageContaining("threadPercentage");
        assertThatThrownBy(() -> Mps.bright().daemonPerGpu(true).build()).hasMessageContaining("daemonPerGpu");
        assertThatThrownBy(() -> mps().build().start(host, generation(3, 0))).hasMessageContaining("3.5 or more");
        assertThatThrownBy(() -> mps().threadPercentage(50).build().start(host, generation(6, 1)))
                .hasMessageContaining("7.0 or more for threadPercentage");
        assertThatThrownBy(() -> mps().putMemoryLimit("GPU-0f", Size.gibibytes(1))
                        .build()
                        .start(host, gpus))
                .hasMessageContaining("one of the selected");
        assertThatThrownBy(() -> mps().build().start(host, Synthetic.all(Synthetic.gaudiNode())))
                .hasMessageContaining("NVIDIA");
    }

    private static Selection generation(int major, int minor) {
        return Synthetic.all(Synthetic.host(Synthetic.gpu(0).computeCapability(ComputeCapability.of(major, minor))));
    }
}
