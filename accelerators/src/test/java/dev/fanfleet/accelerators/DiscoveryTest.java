package dev.fanfleet.accelerators;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.entry;

import dev.fanfleet.accelerators.internal.profile.VendorProfile;
import dev.fanfleet.core.Command;
import dev.fanfleet.core.CommandResult;
import dev.fanfleet.core.CommandTimeoutException;
import dev.fanfleet.core.Shell;
import dev.fanfleet.core.Size;
import dev.fanfleet.testkit.ScriptedShell;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DiscoveryTest {
    private static final String MISMATCH =
            "Failed to initialize NVML: Driver/library version mismatch\nNVML library version: 580.1\n";
    private static final String LOST = "Unable to determine the device handle for GPU0000:5E:00.0: Unknown Error\n";

    private final Map<String, String> environment = new HashMap<>();

    /** The masks are read by a real sh, which does not see this machine's own GPUs. */
    private final ScriptedShell shell = ScriptedShell.named("node7")
            .on(
                    "sh -c",
                    command -> Shell.local()
                            .run(Command.builder("sh")
                                    .addArguments(
                                            "-c", command.arguments().get(1).replace("/sys/", "/absent/"))
                                    .removeEnvironment(
                                            VendorProfile.allDeviceVariables().toArray(String[]::new))
                                    .putEnvironment(environment)
                                    .build()));

    private ScriptedShell withGpus() {
        return shell.on("--query-gpu", Synthetic.QUERY)
                .on("nvidia-smi -L", Synthetic.LIST)
                .on("topo -m", Synthetic.TOPOLOGY);
    }

    @Test
    void findsWhatParsingFinds() {
        assertThat(Inventory.discover(withGpus())).isEqualTo(Synthetic.migHost());
    }

    @Test
    void aHostWithoutToolsOrCardsHasNoDevices() {
        assertThat(Inventory.discover(shell)).hasToString("No devices");
        assertThat(Inventory.discover(shell.on("nvidia-smi", CommandResult.of(6, "No devices were found\n", ""))))
                .hasToString("No devices");
    }

    @Test
    void anErrorOnStandardOutputIsNeitherDevicesNorNone() {
        shell.on("nvidia-smi", CommandResult.of(18, MISMATCH, ""));

        assertThatThrownBy(() -> Inventory.discover(shell))
                .isInstanceOf(DiscoveryException.class)
                .hasMessageContainingAll("node7", "version mismatch", "580.1", "reboot", "exit code 18");
    }

    @Test
    void aToolThatCannotLoadIsNotTakenForAMissingOne() {
        shell.on("hl-smi", CommandResult.of(127, "", "hl-smi: error while loading shared libraries: libhlml.so"));

        assertThatThrownBy(() -> Inventory.discover(shell))
                .isInstanceOf(DiscoveryException.class)
                .hasMessageContaining("libhlml.so");
    }

    @Test
    void oneVendorsFailureIsAFaultBesideAnothersDevices() {
        Inventory host = Inventory.discover(
                shell.on("nvidia-smi", CommandResult.of(18, MISMATCH, "")).on("hl-smi -Q", Synthetic.GAUDI_QUERY));

        assertThat(host.devices()).hasSize(2);
        assertThat(host.faults()).singleElement().asString().contains("NVIDIA", "mismatch");
    }

    @Test
    void aLostGpuDoesNotHideTheOthers() {
        shell.on("nvidia-smi", CommandResult.of(255, LOST, ""))
                .on("nvidia-smi -L", CommandResult.of(15, LOST + "GPU 1: Tesla T4 (UUID: GPU-bbbb)\n", ""));
        Inventory host = Inventory.discover(shell);

        assertThat(Synthetic.indices(Synthetic.all(host))).containsExactly(1);
        assertThat(host.faults()).extracting(DeviceFault::pciAddress).containsExactly(Optional.of("0000:5e:00.0"));
        assertThatThrownBy(() -> Synthetic.all(host).byIndex().environment()).hasMessageContaining("lost GPU");
        assertThatThrownBy(() -> Synthetic.all(Synthetic.masked(host, "CUDA_VISIBLE_DEVICES", "1")))
                .hasMessageContaining("lost GPU");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "0|0, GPU-aaaa, 00000000:01:00.0, [GPU is lost]",
                "0|Unable to determine the device handle for gpu 0: Unknown Error",
                "15|''"
            })
    void indicesAreNotTrustedHoweverAGpuIsReportedLost(int exitCode, String line) {
        String query = "index, uuid, pci.bus_id, memory.used\n" + line + "\n1, GPU-bbbb, 00000000:02:00.0, 4 MiB";
        Inventory host = Inventory.discover(shell.on("--query-gpu", CommandResult.of(exitCode, query, ""))
                .on("nvidia-smi -L", "GPU 1: Tesla T4 (UUID: GPU-bbbb)"));

        assertThat(Synthetic.all(host).environment()).containsOnly(entry("CUDA_VISIBLE_DEVICES", "GPU-bbbb"));
        assertThatThrownBy(() -> Synthetic.all(host).byIndex().environment()).hasMessageContaining("lost GPU");
        assertThatThrownBy(() -> Synthetic.all(Synthetic.masked(host, "CUDA_VISIBLE_DEVICES", "1")))
                .hasMessageContaining("lost GPU");
    }

    @Test
    void masksThatCannotBeReadFailDiscoveryAndNameTheHost() {
        assertThatThrownBy(() -> Inventory.discover(withGpus().hangOn("sh -c")))
                .isInstanceOfSatisfying(
                        DiscoveryException.class, e -> assertThat(e.host()).contains("node7"))
                .hasMessageContaining("masks cannot be read");
    }

    @Test
    void anExitCodeBesideANormalTableIsAFault() {
        Inventory host = Inventory.discover(withGpus().on("--query-gpu", CommandResult.of(14, Synthetic.QUERY, "")));

        assertThat(host.cards()).hasSize(2);
        assertThat(host.faults()).singleElement().asString().contains("exit code 14");
    }

    @Test
    void aFailedListDoesNotPassForAGpuWithoutSlices() {
        Inventory host =
                Inventory.discover(withGpus().on("nvidia-smi -L", CommandResult.of(4, "", "Insufficient Permissions")));

        assertThat(host.faults()).singleElement().asString().contains("exit code 4", "Insufficient Permissions");
    }

    @Test
    void anOldToolIsAskedAgainWithoutEachFieldItRejects() {
        shell.on("nvidia-smi -L", "GPU 0: Tesla V100 (UUID: GPU-aaaa)")
                .on("--query-gpu", "index, uuid, memory.total [MiB]\n0, GPU-aaaa, 16160 MiB");
        for (String field : List.of("gpu_recovery_action", "compute_cap")) {
            shell.on(field, CommandResult.of(2, "Field \"" + field + "\" is not a valid field to query.\n", ""));
        }
        Accelerator gpu = Inventory.discover(shell).devices().get(0);

        assertThat(gpu.totalMemory()).contains(Size.mebibytes(16160));
        assertThat(gpu.computeCapability()).isEmpty();
    }

    @Test
    void aHungToolFailsAtItsLimit() {
        shell.hangOn("nvidia-smi");

        assertThatThrownBy(() -> Inventory.discover(shell, Duration.ofSeconds(3)))
                .isInstanceOf(DiscoveryException.class)
                .hasMessageContaining("nvidia-smi did not answer within 3 s");
        assertThat(shell.commands()).extracting(Command::timeLimit).containsOnly(Duration.ofSeconds(3));
    }

    @Test
    void aRealProcessThatHangsFailsDiscovery(@TempDir Path tools) throws IOException {
        Path tool = Files.writeString(tools.resolve("nvidia-smi"), "#!/bin/sh\nexec sleep 600\n");
        Files.setPosixFilePermissions(tool, PosixFilePermissions.fromString("rwx------"));
        shell.on(
                "nvidia-smi",
                command -> Shell.local()
                        .run(command.toBuilder()
                                .putEnvironment("PATH", tools + ":/usr/bin:/bin")
                                .build()));

        assertThatThrownBy(() -> Inventory.discover(shell, Duration.ofSeconds(2)))
                .isInstanceOf(DiscoveryException.class)
                .hasRootCauseInstanceOf(CommandTimeoutException.class);
    }

    @Test
    void readsTheShellsMasksAndTellsEmptyFromUnset() {
        environment.putAll(Map.of("CUDA_VISIBLE_DEVICES", "", "HABANA_VISIBLE_MODULES", "0, 1 *", "TOKEN", "secret"));

        assertThat(Inventory.discover(withGpus()).inheritedEnvironment())
                .containsOnly(entry("CUDA_VISIBLE_DEVICES", ""), entry("HABANA_VISIBLE_MODULES", "0, 1 *"));
    }

    @Test
    void lookingForAmdGpusCostsAnNvidiaHostNoCommandAndAddsNoMask() {
        environment.putAll(Map.of("CUDA_VISIBLE_DEVICES", "0", "ROCR_VISIBLE_DEVICES", "0"));

        assertThat(Inventory.discover(withGpus()).inheritedEnvironment()).containsOnlyKeys("CUDA_VISIBLE_DEVICES");
        assertThat(shell.commands())
                .extracting(Command::program)
                .containsExactly("nvidia-smi", "nvidia-smi", "nvidia-smi", "hl-smi", "sh");
    }
}
