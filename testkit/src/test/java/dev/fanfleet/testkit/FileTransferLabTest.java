package dev.fanfleet.testkit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.fanfleet.core.FileTransfer;
import dev.fanfleet.core.Shell;
import dev.fanfleet.testkit.lab.Lab;
import dev.fanfleet.testkit.lab.SshHost;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Random;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Over real SSH, as an ordinary user whose login script prints. */
@Tag("lab")
class FileTransferLabTest {
    private static final String SETUP = """
            { cat /etc/passwd; echo 'user:*:4242:4242::/run/user:/bin/bash'; } >/run/passwd
            mount --bind /run/passwd /etc/passwd
            mkdir -p /run/user/run/disk /run/user/results
            mount -t tmpfs disk /run/user/run/disk
            echo old >/run/user/run/disk/model
            echo 1 >/run/user/results/loss
            echo 'echo Welcome' >/run/user/.bashrc
            chown -R 4242 /run/user
            mkdir -m 700 /run/user/results/private
            """;

    private final SshHost host = SshHost.start("node1", SETUP);
    private final Shell shell = host.ssh().toBuilder().user("user").build().open();

    @TempDir
    Path here;

    @AfterEach
    void close() {
        shell.close();
        host.close();
    }

    @Test
    void aFolderGoesThereAndBackThoughPartOfTheTargetIsAnotherDisk() throws IOException {
        byte[] model = new byte[9_000_000];
        new Random(1).nextBytes(model);
        Files.write(Files.createDirectories(here.resolve("from/disk")).resolve("model"), model);

        FileTransfer.on(shell).upload(here.resolve("from"), "~/run");
        FileTransfer.on(shell).download("run/", here.resolve("back"));

        assertThat(Files.mismatch(here.resolve("from/disk/model"), here.resolve("back/disk/model")))
                .isEqualTo(-1);
        assertThat(Lab.run(shell, "ls", "-A", "run")).isEqualTo("disk\n");
    }

    @Test
    void aFolderThatCannotBeReadFailsADownloadUnlessItIsExcluded() {
        assertThatThrownBy(() -> FileTransfer.on(shell).download("results", here))
                .hasMessageContaining("permission denied for ./private");
        assertThat(here).isEmptyDirectory();

        FileTransfer.builder(shell).addExclusions("private").build().download("results", here);

        assertThat(here.resolve("loss")).hasContent("1");
    }
}
