package dev.fanfleet.core.internal.files;

import static org.assertj.core.api.Assertions.assertThat;

import dev.fanfleet.core.Command;
import dev.fanfleet.core.Shell;
import java.io.ByteArrayInputStream;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

class TarHeaderTest {
    @Test
    void tarReadsTheSizeOfAFileBeyondEightGibibytes() {
        byte[] header = TarHeader.of(
                new FileEntry(Path.of("big"), "./big", FileEntry.Kind.FILE, 9_000_000_001L, 1000, 0644, ""));
        Command list = Command.builder("tar")
                .addArguments("-tvf", "-")
                .input(() -> new ByteArrayInputStream(header))
                .build();

        assertThat(Shell.local().run(list).stdout()).contains("9000000001", "./big");
    }
}
