package dev.fanfleet.launch.preflight;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.fanfleet.core.Command;
import dev.fanfleet.core.Mount;
import dev.fanfleet.core.OperationInterruptedException;
import dev.fanfleet.core.Shell;
import dev.fanfleet.core.internal.time.Timekeeper;
import dev.fanfleet.testkit.lab.Lab;
import dev.fanfleet.testkit.lab.SshHost;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Hosts over real SSH, each with a copy of an image on a loop device. The image is larger than its file system. */
@Tag("lab")
class ReadThroughputLabTest {
    private static final Mount MOUNT = Mount.builder()
            .dataset("images")
            .path("/srv")
            .marker("/srv/marker", "images 1")
            .build();
    private static final String MAKE_IMAGE = """
            cd "$1"; mkdir content
            echo 'images 1' >content/marker
            head -c 40M /dev/urandom >content/shard
            mkfs.ext4 -q -d content image 64M
            truncate -s 1G image
            """;

    @TempDir
    Path directory;

    private final List<SshHost> hosts = new ArrayList<>();

    @BeforeEach
    void makeImage() {
        Lab.run("bash", "-ec", MAKE_IMAGE, "make-image", directory.toString());
    }

    @AfterEach
    void stopHosts() {
        hosts.forEach(SshHost::close);
    }

    private Shell host() {
        Path own = directory.resolve("image" + hosts.size());
        Lab.run("cp", "--sparse=always", directory.resolve("image").toString(), own.toString());
        hosts.add(SshHost.start("node" + hosts.size(), "mount -o loop,ro " + own + " /srv"));
        return hosts.get(hosts.size() - 1).shell();
    }

    private static String on(Shell host, String script) {
        return Lab.run(host, "bash", "-ec", "device=$(findmnt -no SOURCE /srv | tail -n 1)\n" + script)
                .strip();
    }

    private static double megabytesFromDevice(Shell host) {
        return Long.parseLong(on(host, "awk '{ print $3 }' /sys/block/${device##*/}/stat")) * 512 / 1e6;
    }

    /** Fails if a reader is still there after a few seconds. */
    private static void assertNoReaders(Shell host) {
        on(host, "for _ in {1..50}; do pgrep -f 'fanfleet-rea[d]|iflag=direc[t]' || exit 0; sleep 0.1; done; exit 1");
    }

    private static List<Finding> findings(Check check, List<Shell> hosts) {
        Report report =
                Preflight.builder().addChecks(check).parallelism(1).build().run(hosts);
        return report.findings().subList(hosts.size(), 2 * hosts.size());
    }

    @Test
    void hostsThatAreReachedOneByOneReadTogetherAndPastThePageCache() {
        List<Shell> nodes = List.of(host(), host(), host());
        Shell first = nodes.get(0);
        on(first, "head -c 64M $device /srv/shard >/dev/null");
        double before = megabytesFromDevice(first);

        List<Finding> findings = findings(Checks.readThroughput(MOUNT, 5), nodes);

        assertThat(findings)
                .extracting(StubHost::result)
                .allMatch(result -> result.matches("pass: [\\d.]+ MB/s of 5 MB/s planned, with 3 hosts reading"));
        // All that was counted came from the device, though the page cache held the whole file system.
        double counted = 10 * Double.parseDouble(findings.get(0).found().split(" ", -1)[0]);
        assertThat(megabytesFromDevice(first) - before).isGreaterThan(counted);
        nodes.forEach(ReadThroughputLabTest::assertNoReaders);
    }

    @Test
    void anAbsurdFigureFails() {
        assertThat(findings(Checks.readThroughput(MOUNT, 1e6), List.of(host(), host())))
                .extracting(StubHost::result)
                .allMatch(result -> result.matches("fail: [\\d.]+ MB/s of 1000000 MB/s planned"));
    }

    @Test
    void anOrdinaryUserReadsOnlyThroughSudoAndAnInterruptStopsTheReaders() {
        Shell root = host();
        on(root, "mkdir /run/etc; cp -a /etc/. /run/etc; mount --bind /run/etc /etc");
        on(root, "echo 'opc:x:4400:4400::/:/bin/sh' >>/etc/passwd; echo 'opc:*:20000::::::' >>/etc/shadow");
        Shell opc = command -> root.run(Command.builder("setpriv")
                .addArguments("--reuid=4400", "--regid=4400", "--clear-groups", command.program())
                .addArguments(command.arguments())
                .input(command.input())
                .workingDirectory("/")
                .build());
        assertThat(StubHost.results(Checks.readThroughput(MOUNT, 5), opc))
                .containsExactly(
                        "could not check: reading " + on(root, "echo $device") + " needs root or passwordless sudo");

        on(root, "echo 'opc ALL=(ALL) NOPASSWD: ALL' >/etc/sudoers.d/opc");
        double before = megabytesFromDevice(root);
        Thread caller = Thread.currentThread();
        Check interrupted = new ReadThroughputCheck(MOUNT, 5, duration -> {
                    var deadline = Timekeeper.SYSTEM.deadline(duration);
                    while (megabytesFromDevice(root) < before + 20 && !deadline.passed()) {
                        deadline.pause(Duration.ofMillis(100));
                    }
                    caller.interrupt();
                })
                .check();

        assertThatThrownBy(() -> StubHost.run(interrupted, opc)).isInstanceOf(OperationInterruptedException.class);

        assertThat(Thread.interrupted()).isTrue();
        assertThat(megabytesFromDevice(root)).isGreaterThan(before + 20);
        assertNoReaders(root);
    }

    @Test
    void aDeviceThatShrinksWhileItIsReadFails() {
        Shell host = host();
        Check check = new ReadThroughputCheck(MOUNT, 5, duration -> {
                    on(host, "truncate -s 8M $(losetup -nO BACK-FILE $device); losetup --set-capacity $device");
                    Timekeeper.SYSTEM.sleep(duration);
                })
                .check();

        assertThat(StubHost.results(check, host))
                .containsExactly("fail: a read failed: the device ends before its file system");
    }
}
