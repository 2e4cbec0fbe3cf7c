package dev.fanfleet.launch;

import static org.assertj.core.api.Assertions.assertThat;

import dev.fanfleet.accelerators.DeviceSelector;
import dev.fanfleet.core.internal.time.Deadline;
import dev.fanfleet.core.internal.time.Timekeeper;
import java.time.Duration;
import java.util.List;
import java.util.function.BooleanSupplier;

/** What the tests of jobs share. */
final class Jobs {
    static final Duration LIMIT = Duration.ofMinutes(3);

    private Jobs() {}

    static Launch.Builder sh(String script) {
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

    static void until(String what, BooleanSupplier condition) {
        Deadline deadline = Timekeeper.SYSTEM.deadline(Duration.ofSeconds(90));
        while (!condition.getAsBoolean()) {
            assertThat(deadline.passed()).as("gave up waiting for %s", what).isFalse();
            deadline.pause(Duration.ofMillis(200));
        }
    }
}
