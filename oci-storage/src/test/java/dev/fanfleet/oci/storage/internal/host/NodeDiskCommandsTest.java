package dev.fanfleet.oci.storage.internal.host;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.fanfleet.core.Command;
import dev.fanfleet.core.CommandResult;
import dev.fanfleet.core.Shell;
import dev.fanfleet.testkit.ScriptedShell;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class NodeDiskCommandsTest {
    private static final MountPoint POINT = new MountPoint("/mnt//data/", "id", "train", true);
    private static final Disk DISK = Disk.iscsi(
            new Disk.Target("iqn.a", "127.0.0.9", 3260, Optional.of(new Disk.Chap("user", "hunter2"))),
            Optional.empty(),
            false,
            false);

    @Test
    void theChapSecretIsOnlyInTheMountScript() {
        ScriptedShell shell = ScriptedShell.named("n").on("fanfleet-mount", CommandResult.of(1, "", "bad: hunter2"));
        assertThatThrownBy(() -> host(shell).mount(List.of(DISK), POINT, List.of("attachment"), ""))
                .hasMessage("Cannot mount train at /mnt/data on gpu-7: bad: ***");
        assertThat(shell.commands() + " " + DISK + NodeDiskCommands.unmountScript("gpu-7", List.of(DISK)))
                .doesNotContain("hunter2");
        assertThat(NodeDiskCommands.mountScript("gpu-7", List.of(DISK), POINT, Duration.ofMinutes(1)))
                .contains("hunter2");
    }

    @Test
    void aParavirtualizedDiskWithoutAPathIsNeverGuessed() {
        ScriptedShell shell = ScriptedShell.named("n");
        assertThatThrownBy(() -> host(shell)
                        .mount(List.of(Disk.paravirtualized(Optional.empty())), POINT, List.of("attachment"), ""))
                .hasMessageContainingAll("gpu-7", "no consistent device path", "iSCSI");
        assertThat(shell.commands()).isEmpty();
    }

    @Test
    void aMissingSudoIsExplained(@TempDir Path bin) throws IOException {
        Files.writeString(bin.resolve("id"), "#!/bin/sh\necho 1000\n").toFile().setExecutable(true);
        Shell withoutSudo = command -> Shell.local()
                .run(Command.builder("/bin/sh")
                        .addArguments(command.arguments())
                        .putEnvironment("PATH", bin.toString())
                        .build());
        assertThatThrownBy(() -> host(withoutSudo).mount(List.of(DISK), POINT, List.of("attachment"), ""))
                .hasMessageContainingAll("gpu-7", "sudo is not installed", "connect as root");
    }

    @Test
    void theRootAndDotsAreNoMountPoints() {
        assertThatThrownBy(() -> MountPoint.checkedPath("mountAt", "//")).hasMessageContaining("below the root");
        assertThatThrownBy(() -> MountPoint.checkedPath("mountAt", "/mnt/..")).hasMessageContaining("\"..\"");
    }

    private static NodeDiskCommands host(Shell shell) {
        return new NodeDiskCommands(shell, "gpu-7", Duration.ofSeconds(1));
    }
}
