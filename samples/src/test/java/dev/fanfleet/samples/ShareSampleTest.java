package dev.fanfleet.samples;

import static org.assertj.core.api.Assertions.assertThat;

import dev.fanfleet.testkit.OciSimulator;
import dev.fanfleet.testkit.SimulatedRequest;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ShareSampleTest {
    private static String run(int exitCode, List<String> args, String... more) {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        PrintStream out = new PrintStream(bytes, true, StandardCharsets.UTF_8);
        assertThat(ShareSample.run(Stream.concat(args.stream(), Stream.of(more)).toList(), out, out))
                .isEqualTo(exitCode);
        return bytes.toString(StandardCharsets.UTF_8);
    }

    @Test
    void changesNothingUntilItIsToldTo() {
        try (OciSimulator sim = OciSimulator.start()) {
            List<String> args = List.of(
                    "--name",
                    "run",
                    "--dataset",
                    sim.addVolume(),
                    "--pool",
                    sim.addInstancePool(sim.addInstances(9)),
                    "--config",
                    sim.configFile().toString(),
                    "--endpoint",
                    sim.endpoint().toString());
            assertThat(run(0, args)).contains("2 volumes (5, 4)", "Nothing was changed");
            assertThat(run(2, args, "--apply", "--name", "other")).contains("--name is given twice");
            assertThat(run(2, args, "--apply", "--ssh-user", "me")).contains("--ssh-user needs --mount-at");
            assertThat(sim.requests()).noneMatch(SimulatedRequest::changing);
            run(0, args, "--apply");
            assertThat(sim.attachments()).hasSize(9);
            run(0, args, "--release");
            assertThat(sim.leftovers()).isEmpty();
        }
    }

    @Test
    void explainsItself() {
        assertThat(run(0, List.of("--help"))).contains("--apply");
        assertThat(run(2, List.of("--aply"))).contains("--aply is not an option");
    }
}
