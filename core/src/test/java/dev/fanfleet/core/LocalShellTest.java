package dev.fanfleet.core;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

class LocalShellTest {
    private final Shell shell = Shell.local();

    @Provide
    Arbitrary<String> awkward() {
        return Arbitraries.of(
                        "'", "\"", "\\", "\\n", "\\0101", "\\c", "$(id)", "`id`", "$HOME", "\n", "\r", "\t", " ", "!",
                        "#", "%s", "*", "~", "é", "数", "😀", "-n", "a=b", "7", "\u0001")
                .list()
                .ofMaxSize(8)
                .map(pieces -> String.join("", pieces));
    }

    @Property(tries = 150, seed = "1")
    void argumentsValuesAndInputArriveUnchanged(
            @ForAll("awkward") String argument, @ForAll("awkward") String value, @ForAll("awkward") String input) {
        CommandResult result = shell.run(script("printf '%s|%s|' \"$1\" \"$VALUE\"; cat")
                .addArguments(argument)
                .putEnvironment("VALUE", value)
                .input(input)
                .build());

        assertThat(result.stdout()).isEqualTo(argument + "|" + value + "|" + input);
    }

    @Test
    void keepsStreamsAndExitCodeApart() {
        CommandResult result =
                shell.run(script("printf out@; printf err >&2; exit 255").build());

        assertThat(result).isEqualTo(CommandResult.of(255, "out@", "err")).hasToString("exit code 255: err");
    }

    @Test
    void missingProgramAndDirectoryHaveTheirOwnCodes() {
        assertThat(shell.run(Command.of("no-such-program")).exitCode()).isEqualTo(127);
        assertThat(shell.run(script("true").workingDirectory("/no/such/place").build())
                        .exitCode())
                .isEqualTo(126);
    }

    @Test
    void aDirectoryOfThePathThatCannotBeSearchedDoesNotConfuseMissingAndBrokenPrograms(@TempDir Path directory)
            throws IOException {
        Path locked = Files.createDirectory(directory.resolve("locked"));
        Files.setPosixFilePermissions(locked, Set.of());
        Path loop = directory.resolve("loop"); // unlike a mode, this stops root too
        Files.createSymbolicLink(loop, loop);
        Files.createFile(directory.resolve("not executable"));

        for (Path unsearchable : List.of(locked, loop)) {
            Function<String, CommandResult> run = program -> shell.run(Command.builder(program)
                    .putEnvironment("PATH", directory + ":/usr/bin:/bin:" + unsearchable)
                    .build());

            assertThat(run.apply("no such program"))
                    .isEqualTo(CommandResult.of(127, "", "no such program: not found\n"));
            assertThat(run.apply("not executable").exitCode()).isEqualTo(126);
            assertThat(run.apply("uname").exitCode()).isZero();
        }
    }

    @Test
    void removesAndReplacesVariables() {
        Command command = script("echo ${HOME-unset} $A")
                .removeEnvironment("HOME")
                .putEnvironment("A", "old")
                .build();

        assertThat(shell.run(command.toBuilder().putEnvironment("A", "new").build())
                        .stdout())
                .isEqualTo("unset new\n");
    }

    @Test
    void streamsBinaryInputLargerThanAnyPipe() {
        byte[] bytes = new byte[3_000_000];
        new Random(1).nextBytes(bytes);

        CommandResult result = shell.run(Command.builder("cat")
                .input(() -> new ByteArrayInputStream(bytes))
                .build());

        assertThat(result.stdoutBytes()).isEqualTo(bytes);
        assertThat(result.truncated()).isFalse();
    }

    @Test
    void aCommandMayIgnoreItsInput() {
        assertThat(shell.run(script("exit 3").input("x".repeat(1_000_000)).build())
                        .exitCode())
                .isEqualTo(3);
    }

    @Test
    void keepsTheEndOfOutputPastTheLimit() {
        CommandResult result = shell.run(Command.builder("seq")
                .addArguments("100000")
                .outputLimit(Size.bytes(13))
                .build());

        assertThat(result.stdout()).isEqualTo("99999\n100000\n");
        assertThat(result.truncated()).isTrue();
    }

    @Test
    void inputThatFailsNeverLooksComplete(@TempDir Path directory) {
        InputStream broken = new InputStream() {
            @Override
            public int read() throws IOException {
                throw new IOException("disk gone");
            }

            @Override
            public int read(byte[] bytes, int offset, int length) throws IOException {
                return read();
            }
        };
        Command command = script("cat >/dev/null && touch complete")
                .workingDirectory(directory.toString())
                .input(() -> new SequenceInputStream(new ByteArrayInputStream("part".getBytes(UTF_8)), broken))
                .build();

        assertThatThrownBy(() -> shell.run(command))
                .isInstanceOf(FanfleetException.class)
                .hasMessageContaining("disk gone");
        assertThat(directory.resolve("complete")).doesNotExist();
    }

    @Test
    void timeLimitEndsChildrenOrphansAndThoseThatIgnoreTerm(@TempDir Path directory) throws IOException {
        Command command = script("trap '' TERM; (sleep 600 & echo $! >>pids); sleep 600 & echo $! >>pids; wait")
                .workingDirectory(directory.toString())
                .timeLimit(Duration.ofSeconds(2))
                .build();

        assertThatThrownBy(() -> shell.run(command))
                .isInstanceOf(CommandTimeoutException.class)
                .hasMessageContaining("sh on localhost did not finish within 2 s")
                .hasNoSuppressedExceptions();
        assertThat(Files.readAllLines(directory.resolve("pids"))).hasSize(2).noneMatch(LocalShellTest::isRunning);
    }

    @Test
    void interruptEndsTheCommandAndStaysSet(@TempDir Path directory) throws Exception {
        AtomicReference<List<Object>> outcome = new AtomicReference<>();
        Thread caller = new Thread(() -> {
            try {
                shell.run(script("echo $$ >new; mv new pid; exec sleep 600")
                        .workingDirectory(directory.toString())
                        .build());
            } catch (FanfleetException e) {
                outcome.set(List.of(e.getClass(), Thread.currentThread().isInterrupted()));
            }
        });
        caller.start();
        while (caller.isAlive() && !Files.exists(directory.resolve("pid"))) {
            Thread.sleep(10);
        }
        caller.interrupt();
        caller.join();

        assertThat(outcome.get()).containsExactly(OperationInterruptedException.class, true);
        assertThat(isRunning(Files.readString(directory.resolve("pid")).strip()))
                .isFalse();
    }

    @Test
    void aDaemonThatKeepsThePipesHoldsNeitherTheCallNorAThread() {
        String pid = shell.run(script("sleep 600 & echo $!").build()).stdout().strip();
        try {
            assertThat(isRunning(pid)).isTrue();
            assertThat(Thread.getAllStackTraces().keySet())
                    .noneMatch(thread -> thread.getName().startsWith("fanfleet"));
        } finally {
            ProcessHandle.of(Long.parseLong(pid)).ifPresent(ProcessHandle::destroy);
        }
    }

    @Test
    @EnabledOnOs(OS.LINUX) // without setsid, the group would be that of this JVM
    void aScriptThatEndsItsOwnProcessGroupKeepsItsExitCode() {
        CommandResult result = shell.run(
                script("sleep 600 & trap '' TERM; kill 0; echo tidy; exit 3").build());

        assertThat(result).isEqualTo(CommandResult.of(3, "tidy\n", ""));
    }

    @Test
    void losingTheRunnerIsAnUnknownOutcome() {
        assertThatThrownBy(() -> shell.run(script("kill -KILL $PPID").build()))
                .isExactlyInstanceOf(OutcomeUnknownException.class);
    }

    private static Command.Builder script(String text) {
        return Command.builder("sh").addArguments("-c", text, "sh");
    }

    /** A zombie has no command any more. */
    private static boolean isRunning(String pid) {
        return ProcessHandle.of(Long.parseLong(pid))
                .flatMap(process -> process.info().command())
                .isPresent();
    }
}
