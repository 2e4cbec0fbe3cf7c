package dev.fanfleet.launch;

import static dev.fanfleet.launch.JobFixtures.lines;
import static dev.fanfleet.launch.JobFixtures.sh;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.fanfleet.core.Command;
import dev.fanfleet.core.InvalidValueException;
import dev.fanfleet.core.Shell;
import java.nio.file.Path;
import java.util.Collections;
import java.util.Map;
import java.util.function.IntFunction;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What Linux cannot pass to a program is refused before anything runs. */
class LaunchSizeTest {
    private static final int LONGEST_VALUE = 131_072 - "BIG=\0".length();

    private static void assertRefused(ThrowingCallable call, String start) {
        assertThatThrownBy(call)
                .isInstanceOf(InvalidValueException.class)
                .hasMessageStartingWith(start)
                .hasMessageNotContaining("xxx");
    }

    private static Launch.Builder withValuesOf100Kb(int count) {
        Launch.Builder launch = sh("echo ran");
        for (int i = 0; i < count; i++) {
            launch.putEnvironment("V" + i, "x".repeat(100_000));
        }
        return launch;
    }

    @Test
    void theLongestValueAndALongArgumentArrive() {
        Launch launch = Launch.builder()
                .putEnvironment("BIG", "x".repeat(LONGEST_VALUE))
                .command("bash", "-c", "echo ${#BIG} ${#0}", "x".repeat(115_000))
                .build();

        try (LocalLauncher local = LocalLauncher.onThisHost()) {
            assertThat(lines(local.submit(launch), "")).containsExactly(LONGEST_VALUE + " 115000");
        }
    }

    @Test
    void aLongerValueIsRefusedByName() {
        String refusal = "the variable BIG in environment";
        Container apptainer = Container.apptainer("a.sif").build();

        assertRefused(sh("true").putEnvironment("BIG", "x".repeat(LONGEST_VALUE + 1))::build, refusal);
        assertRefused(sh("true").putEnvironment("BIG", "é".repeat(70_000))::build, refusal);
        assertRefused(
                sh("true").putEnvironment("BIG", "x".repeat(LONGEST_VALUE)).container(apptainer)::build, refusal);
    }

    @Test
    void aLongArgumentIsRefusedByItsPlace() {
        String huge = "x".repeat(1 << 20);
        SlurmOptions slurm =
                SlurmOptions.builder().addSrunOptions("--comment=" + huge).build();

        assertThatThrownBy(Launch.builder().command("echo", huge)::build)
                .hasMessageContainingAll("command", "Word 2")
                .hasMessageNotContaining("xxx");
        assertRefused(sh("true").slurm(slurm)::build, "word 1 of srunOptions");
        assertRefused(sh("true").container(Container.pyxis("a").addOptions(huge).build())::build, "word 1 of options");
        assertRefused(Launch.builder().command(Collections.nCopies(1_000, "x".repeat(100_000)))::build, "command");
    }

    @Test
    void anEnvironmentThatNoLinuxCanPassIsRefused() {
        assertRefused(withValuesOf100Kb(63)::build, "environment");
        try (LocalLauncher local = LocalLauncher.onThisHost()) {
            assertThat(lines(local.submit(withValuesOf100Kb(15).build()), "")).containsExactly("ran");
        }
    }

    @Test
    void anEnvironmentPastTheHostsOwnLimitIsNotSubmitted(@TempDir Path directory) {
        StubPrograms stubs = StubPrograms.ofCluster(directory);
        Shell stubbed = stubs.shell(Map.of());
        Shell smallStack = command -> stubbed.run(Command.builder("bash")
                .addArguments("-c", "ulimit -s 6144 && exec \"$@\"", "bash", command.program())
                .addArguments(command.arguments())
                .input(command.input())
                .build());
        Launch launch = withValuesOf100Kb(17).build();

        assertRefused(() -> Slurm.on(smallStack).submit(launch), "environment");
        assertThat(stubs.note("sbatch.script")).isEmpty();
        assertThat(Slurm.on(stubbed).submit(launch).id()).isEqualTo("41");
    }

    @Test
    void theLargestEnvironmentThatIsAcceptedRunsWithALongCommand(@TempDir Path directory) {
        StubPrograms stubs = StubPrograms.ofCluster(directory);
        Slurm slurm = Slurm.on(stubs.shell(Map.of()));
        IntFunction<Launch> ofKilobytes = size -> withValuesOf100Kb(size / 100)
                .putEnvironment("REST", "x".repeat(size % 100 * 1_000))
                .command("bash", "-c", "echo ran", "x".repeat(100_000))
                .build();
        int accepted = 1_000;
        for (int step = 4_096; step > 0; step /= 2) {
            int size = accepted + step;
            accepted = catchThrowable(() -> slurm.validate(ofKilobytes.apply(size))) == null ? size : accepted;
        }

        assertThat(accepted).isGreaterThan(1_500);
        assertThat(stubs.run(ofKilobytes.apply(accepted), Map.of()).stdout()).isEqualTo("ran\n");
    }
}
