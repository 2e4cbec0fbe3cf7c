package dev.fanfleet.core;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.RandomAccessFile;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class FileTransferTest {
    private static final String ODD_TREE = """
            mkdir -p empty 'a b/deep' && printf '\\0\\377\\r\\n' > 'a b/deep/binary' && : > nothing
            echo 1 > $'new\\nline' && echo 2 > $'latin\\xe9' && echo 3 > $'\\xe6\\x97\\xa5' && echo 4 > ./--help && echo 5 > '$(x) `y`'
            echo 6 > "$(printf 'n%.0s' {1..200})" && echo 7 > run.sh && chmod 700 run.sh && echo 8 > key && chmod 600 key
            ln -s ../nowhere link && ln -s /nowhere absolute && ln -s 'a b' to-folder && ln key 'a b/same-key'
            head -c 8388609 /dev/urandom > large && head -c 8388608 /dev/urandom > exact
            for n in {1..1100}; do echo $n > small-$n; done
            """;
    private static final String DESCRIBE =
            "{ find . -mindepth 1 -printf '%p %y %l\\n'; find . -type f -exec cksum {} + -printf '%p %m %Ts\\n'; } | sort | cat -v";

    enum Direction {
        UP,
        DOWN;

        void copy(FileTransfer transfer, Path source, Path target) {
            if (this == UP) {
                transfer.upload(source, target.toString());
            } else {
                transfer.download(source.toString(), target);
            }
        }
    }

    @TempDir
    Path root;

    private final List<Event> events = new ArrayList<>();
    private final FileTransfer transfer =
            FileTransfer.builder(Shell.local()).listener(events::add).build();

    private String run(String folder, String script) {
        CommandResult result = Shell.local()
                .run(Command.builder("bash")
                        .addArguments(
                                "-ec",
                                "mkdir -p -- \"$0\"; cd \"$0\"; " + script,
                                root.resolve(folder).toString())
                        .putEnvironment("LC_ALL", "C")
                        .build());
        assertThat(result.succeeded()).as(result.toString()).isTrue();
        return result.stdout();
    }

    private void copy(Direction direction) {
        direction.copy(transfer, root.resolve("from"), root.resolve("to"));
    }

    @ParameterizedTest
    @EnumSource
    void aFolderArrivesByteForByteWithProgress(Direction direction) {
        run("from", ODD_TREE);

        copy(direction);

        assertThat(run("to", DESCRIBE))
                .isEqualTo(run("from", DESCRIBE))
                .contains("./key 600", "./run.sh 700", "latinM-i");
        assertThat(events)
                .extracting(Event::kind)
                .startsWith(Event.Kind.STARTED)
                .endsWith(Event.Kind.PROGRESS, Event.Kind.FINISHED);
        Event last = events.get(events.size() - 2);
        assertThat(last.completed()).isEqualTo(last.total());
    }

    @ParameterizedTest
    @EnumSource
    void aSmallCopyMakesFewEvents(Direction direction) {
        run("from", "head -c 5000000 /dev/zero > model");

        copy(direction);

        assertThat(events)
                .filteredOn(event -> event.kind() == Event.Kind.PROGRESS)
                .hasSizeBetween(1, 5);
    }

    @ParameterizedTest
    @EnumSource
    void filesAreReplacedAndOthersStay(Direction direction) {
        run("from", "mkdir d; echo new > d/both");
        run("to", "mkdir d; echo old and longer > d/both; chmod 400 d/both; echo mine > d/other");

        copy(direction);

        assertThat(run("to", "ls -A; cat d/*")).isEqualTo("d\nnew\nmine\n");
    }

    @ParameterizedTest
    @EnumSource
    void aFileGoesToExactlyThePathGiven(Direction direction) {
        run("from", "echo one > real; ln -s real link; : > empty; mkfifo neighbour");

        direction.copy(transfer, root.resolve("from/link"), root.resolve("to/new/renamed"));
        direction.copy(transfer, root.resolve("from/empty"), root.resolve("to/new/empty"));

        assertThat(run("to", "ls -A new; cat new/*")).isEqualTo("empty\nrenamed\none\n");
        assertThatThrownBy(() -> direction.copy(transfer, root.resolve("from/real"), root.resolve("to/new")))
                .hasMessageContaining("is a folder");
        assertThatThrownBy(() -> direction.copy(transfer, root.resolve("absent"), root.resolve("to")))
                .hasMessageContaining("absent");
    }

    @ParameterizedTest
    @EnumSource
    void exclusionsMatchNamesAtAnyDepthAndPathsFromTheTop(Direction direction) {
        run(
                "from",
                "mkdir -p .git src/.git src/data data logs/a; touch .git/x src/.git/x src/data/kept data/x a.pyc src/b.pyc src/b.py logs/x.tmp logs/a/kept.tmp logs/a/x.old $'\\xe6\\x97\\xa51' ab1");

        direction.copy(
                FileTransfer.builder(Shell.local())
                        .addExclusions(".git/", "*.pyc", "/data", "logs/*.tmp", "**/*.old", "?1")
                        .build(),
                root.resolve("from"),
                root.resolve("to"));

        assertThat(run("to", "find . -type f | sort").lines())
                .containsExactly("./ab1", "./logs/a/kept.tmp", "./src/b.py", "./src/data/kept");
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "/", "../x", "!keep", "*.{a,b}", "*.py[co]", "dir\\x"})
    void aPatternThatWouldBeMisreadIsRefused(String pattern) {
        assertThatThrownBy(FileTransfer.builder(Shell.local()).addExclusions(pattern)::build)
                .isInstanceOf(InvalidValueException.class)
                .hasMessageContaining("exclusions");
    }

    @ParameterizedTest
    @EnumSource
    void nothingIsWrittenThroughALinkInTheTarget(Direction direction) {
        run("outside", "echo precious > file");
        run("to", "ln -s ../outside/file file");
        run("from", "echo new > file");
        copy(direction);
        assertThat(run("to", "cat file")).isEqualTo("new\n");

        run("to", "ln -s ../outside folder");
        run("from", "mkdir folder; echo new > folder/file");

        assertThatThrownBy(() -> copy(direction)).hasMessageContaining("to/folder");
        assertThat(run("outside", "ls -A; cat file")).isEqualTo("file\nprecious\n");
    }

    @ParameterizedTest
    @ValueSource(strings = {"../outside/file", "link/file", "/file", "d/../../outside/file"})
    void aHostThatListsNamesOutsideTheFolderIsRefused(String name) {
        run("outside", ":");
        String listing = "d 755 0 1 \0\0d 755 0 1 d\0\0l 777 0 1 link\0../outside\0d 755 0 1 " + name + "\0\0";
        Shell host = command -> CommandResult.of(0, command.arguments().contains("read_list") ? listing : "", "");

        assertThatThrownBy(() -> FileTransfer.on(host).download("results", root.resolve("to")))
                .hasMessageMatching(".*(leads out of the folder|nothing is written through one)");
        assertThat(run("outside", "ls -A")).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {"10", "9000000"})
    void aFileThatChangesDuringADownloadIsNamedAndNoPartOfItStays(String size) {
        run("from", "echo a > a; head -c " + size + " /dev/zero > log; echo z > z");
        Shell host = command -> {
            if (command.arguments().contains("read_files")
                    || command.arguments().contains("1")) {
                run("from", "echo more >> log");
            }
            return Shell.local().run(command);
        };

        assertThatThrownBy(() -> FileTransfer.on(host).download(root + "/from", root.resolve("to")))
                .hasMessageContaining("./log changed while it was being copied");
        assertThat(run("to", "ls -A")).doesNotContain("log", "fanfleet");
    }

    @ParameterizedTest
    @EnumSource
    void anInterruptLeavesTheOldFileAndNothingTemporary(Direction direction) {
        run("from", "head -c 30000000 /dev/zero > model");
        run("to", "echo old > model");
        run("tmp", ":");
        Thread caller = Thread.currentThread();
        Shell host = command -> Shell.local()
                .run(command.toBuilder().putEnvironment("TMPDIR", root + "/tmp").build());
        AtomicBoolean once = new AtomicBoolean();
        FileTransfer interrupting = FileTransfer.builder(host)
                .listener(event -> {
                    if (event.kind() == Event.Kind.PROGRESS
                            && event.completed().orElseThrow() > 1_000_000
                            && !once.getAndSet(true)) {
                        caller.interrupt();
                    }
                })
                .build();

        assertThatThrownBy(() -> direction.copy(interrupting, root.resolve("from"), root.resolve("to")))
                .isInstanceOf(OperationInterruptedException.class);

        assertThat(Thread.interrupted()).isTrue();
        assertThat(run("to", "ls -A . ; ls -A ../tmp; cat model")).isEqualTo("model\nold\n");
    }

    @Test
    void aHostCannotTurnAFileIntoALinkAndWriteBelowIt() {
        run("outside", ":");
        run("to", ": > f");
        String listing = "d 755 0 1 \0\0f 644 0 1 f/file\0\0l 777 0 1 f\0../outside\0";
        Shell host = command -> CommandResult.of(0, command.arguments().contains("read_list") ? listing : "\n0 1", "");

        assertThatThrownBy(() -> FileTransfer.on(host).download("results", root.resolve("to")))
                .hasMessageContaining("to/f is not a folder");
        assertThat(run("outside", "ls -A")).isEmpty();
    }

    /** The host sees this when the sender is killed. Between two files, tar takes it for the end of the archive. */
    @Test
    void anUploadThatStopsBetweenTwoFilesReplacesNothing() {
        run("from", "for n in {1..40}; do echo new > $n; done");
        run("to", "echo old > 1");
        Shell host = command -> {
            try (InputStream all = command.input().get()) {
                byte[] half = all.readNBytes(20 * 1024);
                return Shell.local()
                        .run(command.toBuilder()
                                .input(() -> new ByteArrayInputStream(half))
                                .build());
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        };

        assertThatThrownBy(() -> FileTransfer.on(host).upload(root.resolve("from"), root + "/to"))
                .hasMessageContaining("Only a part arrived");
        assertThat(run("to", "ls -A; cat 1")).isEqualTo("1\nold\n");
    }

    @ParameterizedTest
    @EnumSource
    void aTargetInsideTheSourceGetsTheFilesThatWereThereAtTheStart(Direction direction) {
        run("from", "for n in {1..9}; do mkdir $n; head -c 300000 /dev/zero > $n/file; done");

        for (int n = 1; n <= 3; n++) {
            direction.copy(transfer, root.resolve("from"), root.resolve("from/" + n + "/copy"));

            assertThat(run("from/" + n + "/copy", "find . -type f").lines()).hasSize(9);
            run("from", "rm -r " + n + "/copy");
        }
    }

    @ParameterizedTest
    @EnumSource
    void aFileReplacesNeitherAPipeNorALinkToAFolder(Direction direction) {
        run(".", "echo 1 > file; mkfifo pipe; mkdir folder; ln -s folder link");

        assertThatThrownBy(() -> direction.copy(transfer, root.resolve("file"), root.resolve("pipe")))
                .hasMessageContaining("pipe is a device, pipe or socket");
        assertThatThrownBy(() -> direction.copy(transfer, root.resolve("file"), root.resolve("link")))
                .hasMessageContaining("link is a folder");
        assertThat(run(".", "stat -c %F pipe link")).isEqualTo("fifo\nsymbolic link\n");
    }

    @ParameterizedTest
    @EnumSource
    void aFolderIsNotCopiedToAFileOrABrokenLink(Direction direction) {
        run(".", "mkdir from; : > file; ln -s nowhere link");

        for (String target : List.of("file", "link")) {
            assertThatThrownBy(() -> direction.copy(transfer, root.resolve("from"), root.resolve(target)))
                    .hasMessageContaining(target + " is not a folder");
        }
    }

    @ParameterizedTest
    @EnumSource
    void aFileThatHasMoreThanItsSizeIsRefused(Direction direction) {
        assertThatThrownBy(() -> direction.copy(transfer, Path.of("/proc/version"), root.resolve("to")))
                .hasMessageContaining("than its size");
    }

    @ParameterizedTest
    @EnumSource
    void aTimeIsNotRoundedUpToTheNextSecond(Direction direction) {
        run("from", "touch -d @1600000000.999999999 file");

        copy(direction);

        assertThat(run("to", "stat -c %Y file")).isEqualTo("1600000000\n");
    }

    @ParameterizedTest
    @EnumSource
    void twoDotsAfterALinkLeadWhereTheSystemSays(Direction direction) {
        run(
                ".",
                "mkdir -p real/deep real/from from; ln -s real/deep link; echo right > real/from/f; echo wrong > from/f; touch -r from/f real/from/f");

        direction.copy(transfer, root.resolve("link/../from"), root.resolve("to"));

        assertThat(run("to", "cat f")).isEqualTo("right\n");
    }

    @Test
    void aStartupFileThatPrintsIsNotRead() {
        run(".", "echo 'echo Welcome' > startup; echo 1 > file");
        Shell host = command -> Shell.local()
                .run(
                        command.removedEnvironment().contains("BASH_ENV")
                                ? command
                                : command.toBuilder()
                                        .putEnvironment("BASH_ENV", root + "/startup")
                                        .build());

        FileTransfer.on(host).download(root + "/file", root.resolve("back"));

        assertThat(root.resolve("back")).hasContent("1");
    }

    @Test
    void anInterruptedUploadIsRemovedThoughThatOutlastsTheCommand() {
        run("from", "head -c 9000000 /dev/zero > model");
        run("bin", "echo 'mkdir \"$0.used\" && sleep 600; exec /bin/rm \"$@\"' > rm; chmod +x rm");
        Shell host = command -> Shell.local()
                .run(command.toBuilder()
                        .putEnvironment("PATH", root + "/bin:" + System.getenv("PATH"))
                        .build());
        Thread caller = Thread.currentThread();
        AtomicBoolean once = new AtomicBoolean();
        FileTransfer interrupting = FileTransfer.builder(host)
                .listener(event -> {
                    if (event.completed().orElse(0) > 1_000_000 && !once.getAndSet(true)) {
                        caller.interrupt();
                    }
                })
                .build();

        assertThatThrownBy(() -> interrupting.upload(root.resolve("from"), root + "/to"))
                .isInstanceOf(OperationInterruptedException.class);

        assertThat(Thread.interrupted()).isTrue();
        assertThat(root.resolve("to")).isEmptyDirectory();
    }

    @Test
    void aPipeIsRefusedInAnUploadAndLeftOutOfADownload() {
        run("from", "mkfifo queue; echo 1 > file");

        assertThatThrownBy(() -> copy(Direction.UP)).hasMessageContaining("queue is a device, pipe or socket");
        assertThat(root.resolve("to")).doesNotExist();
        copy(Direction.DOWN);
        assertThat(run("to", "ls")).isEqualTo("file\n");
        assertThat(events).extracting(Event::message).contains("Left out ./queue, a device, pipe or socket");
    }

    @Test
    void aTildeIsTheHomeOnTheHost() {
        run("from", "echo 1 > file");
        FileTransfer home = FileTransfer.on(command -> Shell.local()
                .run(command.toBuilder().putEnvironment("HOME", root + "/home").build()));

        home.upload(root.resolve("from"), "~/my run");
        home.download("~/my run/file", root.resolve("back"));

        assertThat(run(".", "cat 'home/my run/file' back")).isEqualTo("1\n1\n");
        assertThatThrownBy(() -> home.download("~root/x", root)).hasMessageContaining("another user's");
    }

    @Test
    void aFileFarLargerThanTheHeapGoesBothWays() throws IOException {
        try (RandomAccessFile file = new RandomAccessFile(root.resolve("large").toFile(), "rw")) {
            file.seek(300_000_000);
            file.write(7);
        }

        CommandResult result = Shell.local()
                .run(Command.builder(System.getProperty("java.home") + "/bin/java")
                        .addArguments(
                                "-Xmx96m",
                                "-cp",
                                System.getProperty("java.class.path"),
                                BothWays.class.getName(),
                                root.toString())
                        .timeLimit(Duration.ofMinutes(5))
                        .build());

        assertThat(result.succeeded()).as(result.toString()).isTrue();
        assertThat(Files.mismatch(root.resolve("large"), root.resolve("back"))).isEqualTo(-1);
    }

    static final class BothWays {
        public static void main(String[] arguments) {
            FileTransfer.on(Shell.local()).upload(Path.of(arguments[0], "large"), arguments[0] + "/there");
            FileTransfer.on(Shell.local()).download(arguments[0] + "/there", Path.of(arguments[0], "back"));
        }
    }
}
