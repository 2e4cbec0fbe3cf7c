package dev.fanfleet.launch;

import static org.assertj.core.api.Assertions.assertThat;

import dev.fanfleet.accelerators.DeviceSelector;
import dev.fanfleet.core.Mount;
import dev.fanfleet.core.internal.time.Deadline;
import dev.fanfleet.core.internal.time.Timekeeper;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.function.BooleanSupplier;

/** What the tests of jobs share. */
public final class JobFixtures {
    static final Duration LIMIT = Duration.ofMinutes(3);

    private JobFixtures() {}

    public static Launch.Builder sh(String script) {
        return Launch.builder().command("bash", "-c", script);
    }

    static DeviceSelector gpus(int count) {
        return DeviceSelector.nvidia().count(count).build();
    }

    /** The lines that start with the prefix, sorted, of a job that must succeed. */
    static List<String> lines(Job job, String prefix) {
        JobResult result = job.await(LIMIT);
        String output = job.output();
        assertThat(result.succeeded()).as("%s%n%s", result, output).isTrue();
        return output.lines().filter(line -> line.startsWith(prefix)).sorted().toList();
    }

    static void awaitOutput(Job job, String line, int times) {
        until(
                line + " from " + job,
                () -> job.output().lines().filter(line::equals).count() == times);
    }

    public static void until(String what, BooleanSupplier condition) {
        Deadline deadline = Timekeeper.SYSTEM.deadline(Duration.ofSeconds(90));
        while (!condition.getAsBoolean()) {
            assertThat(deadline.passed()).as("gave up waiting for %s", what).isFalse();
            deadline.pause(Duration.ofMillis(200));
        }
    }

    static Mount dataset(Path parent) throws IOException {
        Path data = Files.createDirectory(parent.toRealPath().resolve("data set"));
        Files.writeString(data.resolve("shard"), "");
        return Mount.builder().dataset("data").path(data.toString()).build();
    }

    /** Looks for the dataset's users as a sweep does, once the job's shell and the command have closed their files. */
    static Launch.Builder lookingForUsersOf(Mount mount) {
        String script = """
                for fd in {3..255}; do exec {fd}<&-; done
                [[ $(find /proc/[0-9]*/fd -maxdepth 1 -lname "$0" 2>/dev/null) ]] && echo in use || echo unused""";
        return Launch.builder()
                .command("bash", "-c", script, mount.path())
                .addMounts(mount)
                .addSetupLines("for fd in {10..99}; do exec {fd}<&-; done");
    }
}
