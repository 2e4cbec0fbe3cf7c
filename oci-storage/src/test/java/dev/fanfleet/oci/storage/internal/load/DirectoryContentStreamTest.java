package dev.fanfleet.oci.storage.internal.load;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.management.ThreadMXBean;
import dev.fanfleet.core.Command;
import dev.fanfleet.core.Shell;
import dev.fanfleet.core.internal.files.DirectoryContentStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.RandomAccessFile;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.BitSet;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DirectoryContentStreamTest {
    @TempDir
    Path root;

    @Test
    void aLargeFileIsStreamedWithoutBeingHeldInMemory() throws IOException {
        long size = 256 << 20;
        try (RandomAccessFile sparse = new RandomAccessFile(root.resolve("big").toFile(), "rw")) {
            sparse.setLength(size);
        }
        ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
        LocalDirectory directory = LocalDirectory.scan(root);
        long before = threads.getCurrentThreadAllocatedBytes();
        try (InputStream archive = archive(directory)) {
            assertThat(archive.transferTo(OutputStream.nullOutputStream())).isGreaterThan(size);
        }
        assertThat(threads.getCurrentThreadAllocatedBytes() - before).isBetween(1L, size / 16);
    }

    @Test
    void aFileThatChangesWhileItIsReadFailsTheStream() throws IOException {
        Files.write(root.resolve("file"), new byte[10_000]);
        try (InputStream archive = archive(LocalDirectory.scan(root))) {
            assertThat(archive.readNBytes(2000)).hasSize(2000);
            Files.write(root.resolve("file"), new byte[20_000]);
            assertThatThrownBy(archive::readAllBytes).hasMessageContaining("file changed while");
        }
    }

    @Test
    void aFileAddedAfterTheSurveyFailsTheStream() throws IOException {
        Files.writeString(root.resolve("file"), "a");
        try (InputStream archive = archive(LocalDirectory.scan(root))) {
            Files.writeString(root.resolve("late"), "b");
            assertThatThrownBy(archive::readAllBytes).hasMessageContaining("changed while");
        }
    }

    @Test
    void countsLinksThatLeadOutAndRefusesPipesAndEmptiness() throws IOException {
        assertThatThrownBy(() -> LocalDirectory.scan(root)).hasMessageContaining("at least one file");
        Files.writeString(Files.createDirectory(root.resolve("d")).resolve("file"), "a");
        Files.createSymbolicLink(root.resolve("d/in"), Path.of("../d/file"));
        Files.createSymbolicLink(root.resolve("d/out"), Path.of("../../file"));
        Files.createSymbolicLink(root.resolve("absolute"), root);
        assertThat(LocalDirectory.scan(root).strayLinks()).isEqualTo(2);

        Shell.local().run(Command.of("mkfifo", root + "/queue"));
        assertThatThrownBy(() -> LocalDirectory.scan(root)).hasMessageContaining("queue is a device, pipe or socket");
    }

    private InputStream archive(LocalDirectory directory) {
        return DirectoryContentStream.archive(root, name -> false, directory.fingerprint(), new BitSet(), bytes -> {});
    }
}
