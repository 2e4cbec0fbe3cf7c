package dev.fanfleet.testkit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.fanfleet.core.Command;
import dev.fanfleet.core.CommandResult;
import dev.fanfleet.core.CommandTimeoutException;
import dev.fanfleet.core.HostUnreachableException;
import dev.fanfleet.core.OutcomeUnknownException;
import dev.fanfleet.core.Shell;
import dev.fanfleet.core.Ssh;
import dev.fanfleet.testkit.lab.Lab;
import dev.fanfleet.testkit.lab.SlurmLab;
import dev.fanfleet.testkit.lab.SshHost;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Tag("lab")
class SshLabTest {
    private static final String AWKWARD = "it's \"é 数\" $(id) `id` !! \\n \\ %s #~*\r\n\n";

    @ParameterizedTest
    @ValueSource(strings = {"bash", "dash", "zsh", "tcsh", "fish"})
    void textArrivesUnchangedWhateverTheLoginShellIsOrPrints(String loginShell) {
        String setup = """
                sed "1s#[^:]*\\$#$(command -v %s)#" /etc/passwd >/run/passwd
                mount --bind /run/passwd /etc/passwd
                mkdir -p ~root/.config/fish ~root/.ssh
                for file in .bashrc .zshenv .tcshrc .config/fish/config.fish .ssh/rc; do
                  echo "printf 'Welcome @'; sh -c 'echo Notice >&2'" >~root/$file
                done
                """.formatted(loginShell);
        try (SshHost host = SshHost.start("node1", setup)) {
            Shell shell = host.shell();
            CommandResult result = shell.run(Command.builder("sh")
                    .addArguments(
                            "-c", "printf '%s|' \"$@\" \"$VALUE\"; cat; printf oops >&2; exit 255", "sh", AWKWARD, "")
                    .putEnvironment("VALUE", AWKWARD)
                    .input(AWKWARD)
                    .build());

            assertThat(result).isEqualTo(CommandResult.of(255, AWKWARD + "||" + AWKWARD + "|" + AWKWARD, "oops"));
            assertThat(Lab.run(shell, "getent", "passwd", "root")).endsWith("/" + loginShell + "\n");
        }
    }

    @Test
    void timeLimitEndsTheRemoteTree() {
        try (SshHost host = SshHost.start("node1")) {
            Shell shell = host.shell();
            Command command = Command.builder("sh")
                    .addArguments("-c", "(sleep 600 &); setsid sleep 600 & touch /run/began; sleep 600")
                    .timeLimit(Duration.ofSeconds(3))
                    .build();

            assertThatThrownBy(() -> shell.run(command)).isInstanceOf(CommandTimeoutException.class);
            assertThat(Lab.run(shell, "ls", "/run")).contains("began");
            assertThat(Lab.run(shell, "ps", "-A", "-o", "args")).doesNotContain("sleep 600");
        }
    }

    @Test
    void commandsShareOneConnectionUntilClosed() {
        try (SshHost host = SshHost.start("node1")) {
            Shell shell = host.shell();
            String connection = Lab.run(shell, "printenv", "SSH_CONNECTION");

            assertThat(IntStream.range(0, 16).parallel().mapToObj(i -> Lab.run(shell, "printenv", "SSH_CONNECTION")))
                    .containsOnly(connection);

            Thread.currentThread().interrupt();
            shell.close();
            shell.close();
            assertThat(Thread.interrupted()).isTrue();
            String clientPort = connection.split(" ", -1)[1];
            assertThat(Lab.run(host.shell(), "ss", "-Htn", "state", "established", "sport", "=", clientPort))
                    .isEmpty();
            assertThatThrownBy(() -> shell.run(Command.of("true"))).hasMessageContaining("closed");
        }
    }

    @Test
    void anInterruptWhileClosingStillEndsTheConnection(@TempDir Path directory) throws Exception {
        Path config = Files.createFile(directory.resolve("config"));
        Path closing = directory.resolve("closing");
        try (SshHost host = SshHost.start("node1")) {
            Shell shell = host.ssh().toBuilder().configFile(config).build().open();
            String clientPort = Lab.run(shell, "printenv", "SSH_CONNECTION").split(" ", -1)[1];
            Files.writeString(config, "Match exec \"mkdir " + closing + " && sleep 600\"\n"); // holds up one ssh
            FutureTask<Boolean> stillInterrupted = new FutureTask<>(() -> {
                shell.close();
                return Thread.interrupted();
            });
            Thread closer = new Thread(stillInterrupted);

            closer.start();
            while (closer.isAlive() && !Files.exists(closing)) {
                closer.join(10);
            }
            closer.interrupt();

            assertThat(stillInterrupted.get()).isTrue();
            assertThat(Lab.run(host.shell(), "ss", "-Htn", "state", "established", "sport", "=", clientPort))
                    .isEmpty();
        }
    }

    @Test
    void moreCommandsAtOnceThanAStockServerAdmitsEachRunOnce() throws Exception {
        ExecutorService callers = Executors.newCachedThreadPool();
        try (SshHost host = SshHost.start("node1", "sed -i /^Max/d \"$SSHD_CONFIG\"")) {
            Shell shell = host.shell();
            Callable<String> call = () -> Lab.run(shell, "sh", "-c", "echo ran >>/run/runs; sleep 1; hostname");

            for (Future<String> answer : callers.invokeAll(Collections.nCopies(40, call))) {
                assertThat(answer.get()).isEqualTo("node1\n");
            }
            assertThat(Lab.run(shell, "cat", "/run/runs")).hasLineCount(40);
        } finally {
            callers.shutdown();
        }
    }

    @Test
    void aNewHostKeyNeedsConsentAndAChangedOneIsRefused(@TempDir Path directory) throws IOException {
        try (SshHost host = SshHost.start("node1");
                SshHost other = SshHost.start("node2")) {
            Path known = directory.resolve("known hosts");
            Ssh strict = host.ssh().toBuilder().knownHostsFile(known).build();
            Ssh accepting = strict.toBuilder().acceptNewHostKeys(true).build();

            assertThatThrownBy(() -> hostname(strict))
                    .isInstanceOf(HostUnreachableException.class)
                    .hasMessageContaining("acceptNewHostKeys(true)");
            assertThat(hostname(accepting)).isEqualTo("node1\n");
            assertThat(hostname(strict)).isEqualTo("node1\n");

            Files.write(known, Files.readAllBytes(other.ssh().knownHostsFile().orElseThrow()));
            assertThatThrownBy(() -> hostname(accepting)).isInstanceOf(HostUnreachableException.class);
        }
    }

    @Test
    void aHostThatDiesMidCommandIsUnknownAndAfterwardsUnreachable() {
        try (SshHost host = SshHost.start("node1")) {
            Shell shell = host.shell();
            Command dying = Command.builder("sleep")
                    .addArguments("600")
                    .input(() -> {
                        host.powerOff();
                        return InputStream.nullInputStream();
                    })
                    .build();

            assertThatThrownBy(() -> shell.run(dying)).isExactlyInstanceOf(OutcomeUnknownException.class);
            assertThatThrownBy(() -> shell.run(Command.of("true")))
                    .isInstanceOf(HostUnreachableException.class)
                    .hasMessageContaining("node1")
                    .hasMessageContaining("-p " + host.ssh().port().orElseThrow() + " root@127.0.0.1");
        }
    }

    @Test
    void theUsersOwnConfigurationAndProxyAreHonoured() {
        try (SlurmLab lab = SlurmLab.start(2)) {
            assertThat(Lab.run(lab.shell("node2"), "hostname")).isEqualTo("node2\n");
            assertThat(Lab.run(lab.shell(), "srun", "-N2", "hostname").lines()).containsOnly("node1", "node2");
        }
    }

    private static String hostname(Ssh ssh) {
        try (Shell shell = ssh.open()) {
            return Lab.run(shell, "hostname");
        }
    }
}
