package dev.fanfleet.launch;

import static org.assertj.core.api.Assertions.assertThat;

import dev.fanfleet.core.Shell;
import dev.fanfleet.launch.internal.job.JobWithLogs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LogBytesTest {
    @TempDir
    Path directory;

    @Test
    void aSlurmJobCountsItsOwnOutputErrorAndRankLogs() throws IOException {
        JobWithLogs job = (JobWithLogs) Slurm.on(Shell.local())
                .job("fanfleet-slurm:1:id=4&name=a&output=" + directory + "/a+*-%25j.out&error=" + directory
                        + "/%25j.err&records=" + directory + "/.fanfleet/" + "0".repeat(32));
        assertThat(job.logBytes()).isZero();

        Files.writeString(Path.of(job.logFile()), "1");
        assertThat(job.logBytes()).isEqualTo(1);

        Files.writeString(directory.resolve("4.err"), "12");
        Path ranks = Files.createDirectory(directory.resolve("a *-4.out.ranks"));
        Files.writeString(ranks.resolve("0.log"), "1234");
        Files.writeString(ranks.resolve("12.log"), "12345678");
        Files.writeString(
                Files.createDirectory(directory.resolve("a b-4.out.ranks")).resolve("0.log"), "another's");
        assertThat(job.logBytes()).isEqualTo(15);
    }

    @Test
    void aLocalJobCountsItsDefaultLogAndItsErrorFile() {
        try (LocalLauncher local = LocalLauncher.onThisHost()) {
            JobWithLogs job = (JobWithLogs) local.submit(Launch.builder()
                    .workingDirectory(directory.toString())
                    .errorFile("errors")
                    .command("sh", "-c", "printf 123; printf 12345 >&2")
                    .build());
            job.await(Duration.ofMinutes(1)).requireSuccess();

            assertThat(job.logBytes()).isEqualTo(8);
            assertThat(job.logFile()).startsWith("/");
        }
    }
}
