package dev.fanfleet.oci.storage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.fanfleet.core.Command;
import dev.fanfleet.core.Event;
import dev.fanfleet.core.FanfleetException;
import dev.fanfleet.core.Size;
import dev.fanfleet.testkit.InstanceSpec;
import dev.fanfleet.testkit.OciSimulator;
import dev.fanfleet.testkit.SimulatedVolume;
import dev.fanfleet.testkit.lab.DiskLab;
import dev.fanfleet.testkit.lab.Lab;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Loading and revising on real file systems. */
@Tag("lab")
class LoadLabTest {
    /** Every name, kind, link target, link count and checksum, to compare two trees by. */
    private static final String DESCRIBE = "find . -mindepth 1 ! -name '.fanfleet-*' \\( -type d -printf '%p/\\0' -o"
            + " -printf '%p %y %n %l\\0' \\) | sort -z | cat -v; find . -type f ! -name '.fanfleet-*' -print0 | sort -z"
            + " | xargs -0 sha256sum | cat -v";

    private static OciSimulator cloud;
    private static DiskLab lab;
    private static String loaderId;

    private final List<Event> events = new CopyOnWriteArrayList<>();

    @TempDir
    Path data;

    @BeforeAll
    static void start() {
        cloud = OciSimulator.start();
        lab = DiskLab.behind(cloud);
        loaderId = cloud.addInstance(
                InstanceSpec.builder().shape("BM.Standard3.64").build());
    }

    @AfterAll
    static void stop() {
        List<String> left = lab.leftovers();
        lab.close();
        cloud.close();
        assertThat(left).isEmpty();
    }

    @Test
    void oddTreesSurviveAndAnyUserCanReadThem() {
        inData("""
                mkdir -p empty private 'a b/-rf' "$(printf 'd%.0s' {1..120})"
                echo 1 > $'new\\nline'; echo 2 > 'back\\slash'; echo 3 > $'caf\\xc3\\xa9'; echo 4 > $'latin\\xe9'
                echo 5 > "$(printf 'd%.0s' {1..120})/$(printf 'f%.0s' {1..200})"; : > 'a b/-rf/*'
                echo 6 > $'Icon\\r'; echo 7 > 'a b!'; echo 8 > 'a  b '
                echo secret > private/file; chmod 600 private/file; chmod 700 private
                printf '#!/bin/sh\\necho ran' > tool; chmod 700 tool
                ln private/file twin; ln -s ../$'latin\\xe9' private/link; ln -s "$(printf 'x%.0s' {1..150})" dangling
                """);
        Dataset dataset = load(volume("odd").build(), Content.directory(data), command -> command);

        assertThat(inVolume(dataset.id(), DESCRIBE)).isEqualTo(inData(DESCRIBE));
        assertThat(
                        inVolume(
                                dataset.id(),
                                "setpriv --reuid=nobody --regid=nogroup --clear-groups sh -c"
                                        + " 'sha256sum --check --strict --quiet .fanfleet-manifest && ./tool'; stat -f -c '%T %S' ."))
                .isEqualTo("ran\nxfs 4096\n");
        assertThat(inVolume(dataset.id(), "grep -B1 ' ./tool' .fanfleet-manifest"))
                .startsWith("# size 18\n");
        assertThat(inVolume(dataset.id(), "grep -av '^#' .fanfleet-manifest | cat -v"))
                .as("the manifest is what sha256sum prints for the sorted names")
                .isEqualTo(inData("find . -type f -print0 | sort -z | xargs -0 sha256sum | cat -v"));
    }

    @Test
    void aByteThatIsDamagedOnTheWayDiffersFromTheManifest() {
        inData("echo intact > file");
        Dataset dataset = load(volume("damaged").build(), Content.directory(data), command -> {
            if (!job(command).equals("fanfleet-receive")) {
                return command;
            }
            String sent = new String(head(command, Integer.MAX_VALUE).readAllBytes(), StandardCharsets.ISO_8859_1);
            return command.toBuilder()
                    .input(() -> new ByteArrayInputStream(
                            sent.replace("intact", "intacT").getBytes(StandardCharsets.ISO_8859_1)))
                    .build();
        });

        assertThat(inVolume(dataset.id(), "sha256sum --check .fanfleet-manifest || true"))
                .isEqualTo("./file: FAILED\n");
    }

    @Test
    void aMirroredRevisionSendsOnlyWhatChangedAndDropsWhatIsGone() {
        inData("head -c 1M /dev/urandom > same; mkdir gone; echo 1 | tee gone/file changed tool was-file");
        Dataset first = load(volume("m1").build(), Content.directory(data), command -> command);
        inData("rm -r gone was-file; mkdir was-file; echo 22 | tee changed was-file/new; chmod +x tool");

        long[] sent = {0};
        Dataset second;
        try (OciStorage oci = connect(command -> {
            sent[0] += job(command).equals("fanfleet-receive")
                    ? head(command, Integer.MAX_VALUE).available()
                    : 0;
            return command;
        })) {
            second = oci.revise(
                    first,
                    volume("m2").build(),
                    Loader.instance(loaderId),
                    Content.directory(data).mirrored());
        }

        assertThat(sent[0]).isBetween(1L, 20_000L);
        assertThat(inVolume(second.id(), "test -x tool; sha256sum --check --quiet .fanfleet-manifest; " + DESCRIBE))
                .isEqualTo(inData(DESCRIBE));
    }

    @Test
    void aLoadThatDiedSendsOnlyTheRestAndDropsWhatIsNoLongerWanted() {
        inData("for i in {1..20}; do head -c 100000 /dev/urandom > shard-$i; done");
        DatasetVolume volume = volume("resumed").build();
        assertThatThrownBy(() -> load(volume, Content.directory(data), command -> {
                    if (!job(command).equals("fanfleet-receive")) {
                        return command;
                    }
                    return command.toBuilder()
                            .input(() -> head(command, 1_550_000))
                            .build();
                }))
                .hasMessageContaining("run the load again");
        assertThat(named("resumed").tags()).containsEntry("fanfleet-dataset", "1:loading");

        inData("rm \"$(ls -U | head -n 1)\"; echo changed > \"$(ls -U | head -n 1)\"");
        long[] sent = {0};
        Dataset dataset = load(volume, Content.directory(data), command -> {
            if (job(command).equals("fanfleet-receive")) {
                sent[0] = head(command, Integer.MAX_VALUE).available();
            }
            return command;
        });

        assertThat(sent[0]).isBetween(500_000L, 600_000L);
        assertThat(dataset.id()).isEqualTo(named("resumed").id());
        assertThat(inVolume(dataset.id(), DESCRIBE)).isEqualTo(inData(DESCRIBE));
    }

    @Test
    void aFailedUnmountLeavesTheDatasetUnsealedUntilTheLoadIsRunAgain() {
        DatasetVolume volume = volume("held").build();
        UnaryOperator<Command> visitor = before(
                "unmount",
                "cd /run/fanfleet/loading; cd \"$(dirname */held)\";"
                        + " [[ -e /run/holder ]] || { sleep 300 </dev/null &>/dev/null & echo $! > /run/holder; }");
        assertThatThrownBy(() -> load(volume, Content.command("sh", "-c", "echo x > held"), visitor))
                .isInstanceOf(LoadFailedException.class)
                .hasMessageContaining("in use by sleep");
        assertThat(named("held").tags()).containsEntry("fanfleet-dataset", "1:loading");
        assertThat(lab.leftovers()).as("still attached").hasSize(1);

        lab.run(loaderId, "kill $(cat /run/holder)");
        Dataset dataset = load(volume, Content.command("cp", "held", "copy"), command -> command);
        assertThat(inVolume(dataset.id(), "cat held copy")).isEqualTo("x\nx\n");
    }

    @Test
    void aCommandThatLeavesAWriterBehindIsNotSealed() {
        Content hasty = Content.command("sh", "-c", "echo x > file; setsid sleep 300 >> file 2>&1 </dev/null &");
        assertThatThrownBy(() -> load(volume("hasty").build(), hasty, command -> command))
                .hasMessageContainingAll("left sleep", "Make it wait");
        assertThat(named("hasty").tags()).containsEntry("fanfleet-dataset", "1:loading");
        assertThat(lab.leftovers()).as("detached").isEmpty();
    }

    @Test
    void aResumeAfterAPowerCutSendsTheNewestFilesAgain() {
        inData("echo whole > torn");
        DatasetVolume volume = volume("cut").build();
        String cut = "cd /run/fanfleet/loading; cd \"$(dirname */torn)\"; touch -r torn /run/time;"
                + " head -c 6 /dev/zero > torn; touch -r /run/time torn; xfs_io -xc fsync -c 'shutdown -f' torn";
        assertThatThrownBy(() -> load(volume, Content.directory(data), before("finish", cut)))
                .isInstanceOf(LoadFailedException.class);

        Dataset dataset = load(volume, Content.directory(data), command -> command);
        assertThat(inVolume(dataset.id(), "cat torn")).isEqualTo("whole\n");
    }

    @Test
    void aDeviceThatHoldsAnythingElseIsNeverFormatted() {
        DatasetVolume volume = volume("foreign").build();
        Content content = Content.command("touch", "file");
        assertThatThrownBy(() -> load(
                        volume,
                        content,
                        command -> job(command).equals("fanfleet-open") ? Command.of("false") : command))
                .isInstanceOf(FanfleetException.class);
        String image = lab.image(named("foreign").id()).toString();

        Lab.run("truncate", "--size=51G", image);
        assertThatThrownBy(() -> load(volume, content, command -> command)).hasMessageContaining("it is another disk");
        Lab.run("sh", "-ec", "cmp -n 1M $0 /dev/zero; truncate --size=50G $0", image);

        for (String write : List.of("echo raw | dd of=$0 bs=1 seek=70000 conv=notrunc", "mkfs.xfs -qf $0")) {
            Lab.run("sh", "-c", write, image);
            String before = Lab.run("sh", "-c", "head -c 4M $0 | sha256sum", image);
            assertThatThrownBy(() -> load(volume, content, command -> command))
                    .hasMessageContaining("so it was not formatted");
            assertThat(Lab.run("sh", "-c", "head -c 4M $0 | sha256sum", image)).isEqualTo(before);
        }
    }

    @Test
    void aDirectoryOfTheLoaderIsRefusedWhileTooLargeAndThenCopiedToExt4() {
        inData("mkdir empty; echo a > $'a\\nb'; ln -s empty link; truncate -s 51G huge");
        DatasetVolume volume =
                volume("ext4").fileSystem(DatasetVolume.FileSystem.EXT4).build();
        Content content = Content.directoryOnLoader(data.toString());
        assertThatThrownBy(() -> load(volume, content, command -> command)).hasMessageContaining("larger volume");

        inData("rm huge; mkfifo pipe");
        assertThatThrownBy(() -> load(volume, content, command -> command))
                .hasMessageContaining(data + "/pipe is a device, pipe or socket");

        inData("rm pipe");
        Dataset dataset = load(volume, content, command -> command);
        assertThat(inVolume(dataset.id(), DESCRIBE)).isEqualTo(inData(DESCRIBE));
        assertThat(Lab.run("blkid", "-p", lab.image(dataset.id()).toString())).contains("TYPE=\"ext4\"");
    }

    @Test
    void aTemporaryVmRevisesACloneAndTheSourceStays() {
        String write = "mkdir d; echo kept > d/kept; echo old > d/label; touch -d @1000 d/label; ln -s d was-link";
        Dataset first = load(volume("v1").build(), Content.command("sh", "-c", write), command -> command);
        inData("mkdir d was-link; echo new > d/label; touch -d @1000 d/label; echo added > was-link/kept");

        Dataset second;
        try (OciStorage oci = connect(command -> command)) {
            Loader vm = Loader.temporary()
                    .image("ocid1.image.oc1.phx.lab")
                    .subnet("ocid1.subnet.oc1.phx.lab")
                    .sshPublicKey("ssh-ed25519 AAAA lab")
                    .build();
            second = oci.revise(first, volume("v2").size(Size.gibibytes(60)).build(), vm, Content.directory(data));
        }

        assertThat(
                        inVolume(
                                second.id(),
                                "cat d/kept d/label was-link/kept .fanfleet-dataset;"
                                        + " sha256sum --check --quiet .fanfleet-manifest; df -BG --output=size . | tail -n 1 | tr -d ' '"))
                .isEqualTo("kept\nnew\nadded\nfanfleet-dataset 1 " + second.id() + "\n60G\n");
        assertThat(inVolume(first.id(), "cat d/label")).isEqualTo("old\n");
        assertThat(cloud.instances()).hasSize(1);
        assertThat(events)
                .anyMatch(event ->
                        event.step().equals("copy") && event.completed().orElse(0) == 10);
    }

    @Test
    void aCommandRunsAsTheUserWhoLogsInAndRootEndsUpOwningItsFiles() {
        lab.run(
                loaderId,
                "mount -t tmpfs -o mode=755 rules /etc/sudoers.d;"
                        + " printf '%s\\n' 'Defaults !fqdn' 'nobody ALL=NOPASSWD: ALL' > /etc/sudoers.d/lab");
        UnaryOperator<Command> asNobody = command -> Command.builder("setpriv")
                .addArguments("--reuid=nobody", "--regid=nogroup", "--clear-groups", command.program())
                .addArguments(command.arguments())
                .input(command.input())
                .workingDirectory(command.workingDirectory().orElse("/"))
                .build();
        Dataset written =
                load(volume("by-user").build(), Content.command("sh", "-c", "umask 077; id -un > who"), asNobody);
        assertThat(inVolume(written.id(), "cat who; stat -c '%U %a' . who")).isEqualTo("nobody\nroot 755\nroot 644\n");

        inData("head -c 1M /dev/urandom > shard");
        Dataset streamed = load(volume("through-sudo").build(), Content.directory(data), asNobody);
        assertThat(inVolume(streamed.id(), DESCRIBE)).isEqualTo(inData(DESCRIBE));
    }

    private static DatasetVolume.Builder volume(String name) {
        return DatasetVolume.builder()
                .name(name)
                .compartment(cloud.compartmentId())
                .availabilityDomain(cloud.availabilityDomain())
                .size(Size.gibibytes(50));
    }

    private Dataset load(DatasetVolume volume, Content content, UnaryOperator<Command> mishap) {
        try (OciStorage oci = connect(mishap)) {
            return oci.load(volume, Loader.instance(loaderId), content);
        }
    }

    private OciStorage connect(UnaryOperator<Command> mishap) {
        return OciStorage.builder()
                .configFile(cloud.configFile())
                .endpoint(cloud.endpoint())
                .requestsPerSecond(1000)
                .settleTime(Duration.ZERO)
                .listener(events::add)
                .nodeShells(node -> new ChangedShell(lab.shell(node.id()), mishap))
                .build();
    }

    /** Runs bash on the loader ahead of a step of the load. */
    private static UnaryOperator<Command> before(String step, String script) {
        return command -> {
            if (job(command).equals("fanfleet-" + step)) {
                lab.run(loaderId, script);
            }
            return command;
        };
    }

    private static String job(Command command) {
        return command.arguments().size() > 2 ? command.arguments().get(2) : "";
    }

    private static ByteArrayInputStream head(Command command, int bytes) {
        try (InputStream input = command.input().get()) {
            return new ByteArrayInputStream(input.readNBytes(bytes));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static SimulatedVolume named(String name) {
        return cloud.volumes().stream()
                .filter(volume -> volume.name().equals(name))
                .findAny()
                .orElseThrow();
    }

    private String inData(String script) {
        return Lab.run("bash", "-ec", "export LC_ALL=C; cd \"$0\"; " + script, data.toString());
    }

    /** Reads the image through a read-only device, which mounts only if its log is clean. */
    private static String inVolume(String volumeId, String script) {
        String mount =
                "export LC_ALL=C; mount -o ro,loop,nouuid $0 /mnt 2>/dev/null || mount -o ro,loop $0 /mnt; cd /mnt; ";
        return Lab.run(
                "unshare",
                "--mount",
                "bash",
                "-ec",
                mount + script,
                lab.image(volumeId).toString());
    }
}
