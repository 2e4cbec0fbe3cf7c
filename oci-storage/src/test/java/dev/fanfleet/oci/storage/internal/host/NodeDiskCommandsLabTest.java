package dev.fanfleet.oci.storage.internal.host;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.fanfleet.core.Command;
import dev.fanfleet.core.Mount;
import dev.fanfleet.core.Shell;
import dev.fanfleet.testkit.lab.Lab;
import dev.fanfleet.testkit.lab.SshHost;
import java.nio.file.Path;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** One node's scripts, on real file systems over real SSH. */
@Tag("lab")
class NodeDiskCommandsLabTest {
    private static final String PATH = "/mnt/a [b]'s $data";
    private static final MountPoint POINT = new MountPoint(PATH, "id-1", "train", true);
    private static final String DEVICE = "/dev/oracleoci/oraclevdb";
    private static final String IMAGES = """
            cd "$0"
            mkdir tree m; echo data > tree/file
            printf '# fanfleet-manifest 1\\n# tree %s\\n# size 5\\n%s  ./file\\n' \\
              b7dd736cf27ec290af5945706bd4976c0e9b16d6457751e2be92045562eb6d16 \\
              6667b2d1aab6a00caa5aee5af8ad9f1465e567abf1c209d15727d57b3e8f6e5f > tree/.fanfleet-manifest
            echo 'fanfleet-dataset 1 id-1' > tree/.fanfleet-dataset
            for type in xfs ext4; do
              truncate -s 320M $type; mkfs.$type -q $type; mount -o loop $type m
              cp -a tree/. m; rm -rf m/lost+found; sync -f m; cp --sparse=always $type dirty-$type; umount m
            done
            cp --sparse=always xfs clone
            truncate -s 20M one-partition; echo '2048,,L' | sfdisk -q one-partition
            mkfs.ext4 -qF -E offset=1048576 -d tree one-partition 19M
            truncate -s 20M two-partitions; printf ',5M,L\\n,,L\\n' | sfdisk -q two-partitions
            """;

    private static Path images;
    private static SshHost machine;
    private static Shell shell;

    private final Map<String, String> loops = new LinkedHashMap<>();
    private final Map<String, Disk> disks = new LinkedHashMap<>();
    private final NodeDiskCommands host = new NodeDiskCommands(shell, "gpu-7", Duration.ofSeconds(20));

    @BeforeAll
    static void start() {
        images = Lab.newDirectory("images");
        Lab.run("unshare", "--mount", "bash", "-ec", IMAGES, images.toString());
        machine = SshHost.start("gpu-7", "mount -t tmpfs -o mode=755 mnt /mnt");
        shell = machine.shell();
        diskLab(Map.of(), "prepare");
    }

    /** The lab refuses to unplug a disk that is still mounted or logged in to. */
    @AfterEach
    void release() {
        run("rm -f /run/disk-lab/delay");
        disks.forEach((key, disk) -> {
            host.unmount(disk);
            diskLab(Map.of(), "unplug", key, loops.get(key));
        });
        assertThat(run("rm -rf /mnt/* /run/disk-lab/calls; ls /run/disk-lab/records"))
                .isEmpty();
    }

    @AfterAll
    static void stop() {
        machine.close();
        Lab.delete(images);
    }

    @Test
    void logsInWithChapMountsOnceAndLogsOut() {
        Disk disk = iscsi("xfs");
        assertThat(host.mount(List.of(disk), POINT, List.of("attachment"), "")).isTrue();
        assertThat(host.mount(List.of(disk), POINT, List.of("attachment"), "")).isFalse();
        assertThat(run("findmnt -no OPTIONS \"$0\""))
                .startsWith("ro,")
                .contains("nouuid")
                .hasLineCount(1);
        assertThat(isPresent(POINT)).isTrue();
        host.verify(POINT, Duration.ofMinutes(1));
        assertThat(host.inUse(disk)).isEmpty();

        host.unmount(disk);
        assertThat(isPresent(POINT)).isFalse();
        assertThat(run("grep -v -e update -e rescan /run/disk-lab/calls")).isEqualTo("-o new\n-l\n-u\n-o delete\n");
    }

    @Test
    void aDiskThatWasUnmountedForADetachIsMountedOnlyByNamingItsLatestMark() {
        Disk disk = iscsi("xfs");
        host.mount(List.of(disk), POINT, List.of("marked"), "");
        host.unmountAndMark(disk, "marked");
        BeingDetachedException first = catchThrowableOfType(
                BeingDetachedException.class, () -> host.mount(List.of(disk), POINT, List.of("marked"), ""));
        assertThat(first.remaining()).isBetween(Duration.ofSeconds(15), Duration.ofSeconds(31));

        host.unmountAndMark(disk, "marked");
        BeingDetachedException second = catchThrowableOfType(
                BeingDetachedException.class, () -> host.mount(List.of(disk), POINT, List.of("marked"), first.mark()));
        assertThat(isPresent(POINT)).isFalse();
        assertThat(run("grep -cx -- -l /run/disk-lab/calls")).isEqualTo("1\n");

        assertThat(host.mount(List.of(disk), POINT, List.of("marked"), second.mark()))
                .isTrue();
        assertThat(host.mount(List.of(disk), POINT, List.of("marked"), "")).isFalse();
    }

    @Test
    void aMarkThatAppearsDuringTheLoginStopsTheMountAndLeavesNoSession() {
        run("echo 3 > /run/disk-lab/delay; mkdir -p /run/fanfleet/detaching-1");
        Disk disk = iscsi("xfs");
        run("(until grep -qx -- -l /run/disk-lab/calls; do sleep 0.1; done; echo 1.00 > /run/fanfleet/detaching-1/late)"
                + " </dev/null &>/dev/null &");

        assertThatThrownBy(() -> host.mount(List.of(disk), POINT, List.of("late"), ""))
                .isInstanceOf(BeingDetachedException.class);
        assertThat(isPresent(POINT)).isFalse();
        assertThat(run("grep -v -e update -e rescan /run/disk-lab/calls")).isEqualTo("-o new\n-l\n-u\n-o delete\n");
    }

    @Test
    void aBusyDiskGetsNoMark() {
        Disk disk = iscsi("xfs");
        host.mount(List.of(disk), POINT, List.of("busy"), "");
        String job = run("cd \"$0\"; sleep 300 </dev/null &>/dev/null & echo $!");
        assertThatThrownBy(() -> host.unmountAndMark(disk, "busy")).isInstanceOf(DeviceInUseException.class);
        run("kill " + job);

        assertThat(host.mount(List.of(disk), POINT, List.of("busy"), "")).isFalse();
    }

    @Test
    void waitsForADeviceThatComesLate() {
        run("echo 2 > /run/disk-lab/delay");
        host.mount(List.of(iscsi("ext4")), POINT, List.of("attachment"), "");
        assertThat(run("cat \"$0/file\"")).isEqualTo("data\n");
    }

    @Test
    void namesThePathThatNeverAppearsAndTakesNoOtherDisk() {
        paravirtualized("clone");
        run("echo never > /run/disk-lab/delay");
        Disk disk = iscsi("xfs");
        assertThatThrownBy(() -> new NodeDiskCommands(shell, "gpu-7", Duration.ofSeconds(1))
                        .mount(List.of(disk), POINT, List.of("attachment"), ""))
                .hasMessageContainingAll(
                        "gpu-7", "/dev/disk/by-path/ip-127.0.0.9:3260-iscsi-iqn.xfs-lun-", "within 1 s");
    }

    @Test
    void aCloneMountsBesideItsSourceButNotOverIt() {
        host.mount(List.of(iscsi("xfs")), POINT, List.of("attachment"), "");
        Disk clone = paravirtualized("clone");
        assertThatThrownBy(() -> host.mount(List.of(clone), POINT, List.of("attachment"), ""))
                .hasMessageContaining("already holds /dev/loop");
        host.mount(List.of(clone), new MountPoint("/mnt/second", "id-1", "train", true), List.of("attachment"), "");
        host.unmount(disks.get("iqn.xfs"));
        assertThat(run("findmnt -no SOURCE /mnt/second; cat /mnt/second/file"))
                .isEqualTo(loops.get("clone") + "\ndata\n");
    }

    @Test
    void refusesADirtyLog() {
        for (String image : List.of("dirty-xfs", "dirty-ext4")) {
            Disk disk = iscsi(image);
            assertThatThrownBy(() -> host.mount(List.of(disk), POINT, List.of("attachment"), ""))
                    .hasMessageContainingAll("gpu-7", "is dirty", "read/write");
            assertThat(isPresent(POINT)).isFalse();
        }
    }

    @Test
    void refusesAFullMountPointAndAnotherDataset() {
        Disk disk = paravirtualized("xfs");
        assertThatThrownBy(() -> host.mount(
                        List.of(disk), new MountPoint(PATH, "id-2", "other", true), List.of("attachment"), ""))
                .hasMessageContaining("does not hold this dataset");
        run("touch \"$0/mine\"");
        assertThatThrownBy(() -> host.mount(List.of(disk), POINT, List.of("attachment"), ""))
                .hasMessageContainingAll("gpu-7", "is not empty");
    }

    @Test
    void explainsAMissingIscsiadmAndCanStillBeReleased() {
        Disk disk = iscsi("xfs");
        run("cd /usr/local/sbin; mv iscsiadm kept; echo 'exit 127' > iscsiadm; chmod +x iscsiadm");
        try {
            assertThatThrownBy(() -> host.mount(List.of(disk), POINT, List.of("attachment"), ""))
                    .hasMessageContainingAll("gpu-7", "127", "open-iscsi");
            run("rm /usr/local/sbin/iscsiadm");
            assertThatThrownBy(() -> host.mount(List.of(disk), POINT, List.of("attachment"), ""))
                    .hasMessageContaining("iscsiadm is not installed");
            host.unmount(disk);
        } finally {
            run("cd /usr/local/sbin; mv kept iscsiadm");
        }
    }

    @Test
    void leavesTheLoginToTheAgentAndWaitsForAllPaths() {
        plug("iqn.a", "ext4", target("iqn.a", "", true, false), Map.of("PORTAL", "127.0.0.9:3260"));
        diskLab(Map.of(), "show", "iqn.a");
        host.mount(
                List.of(disks.get("iqn.a")),
                new MountPoint("/mnt/agent", "id-1", "train", true),
                List.of("attachment"),
                "");

        Disk multipath = target("iqn.m", "", false, true);
        plug("iqn.m", "xfs", multipath, Map.of("DEVICE", DEVICE, "MULTIPATH", "yes", "PORTAL", "127.0.0.9:3260"));
        run("mkdir -p /dev/oracleoci; ln -s " + loops.get("iqn.a") + " " + DEVICE);
        assertThatThrownBy(() -> new NodeDiskCommands(shell, "gpu-7", Duration.ofSeconds(1))
                        .mount(List.of(multipath), POINT, List.of("attachment"), ""))
                .hasMessageContainingAll("a multipath device", "plugin");
        run("rm " + DEVICE);
        diskLab(Map.of(), "show", "iqn.m");
        host.mount(List.of(multipath), POINT, List.of("attachment"), "");
        assertThat(run("findmnt -no SOURCE \"$0\"")).startsWith("/dev/mapper/mpath");
        host.unmount(multipath);
        assertThat(run("ls /run/disk-lab")).doesNotContain("calls");
    }

    @Test
    void aHandMadeVolumeMayHaveOnePartitionAndGetsAMarkerWhileMounted() {
        MountPoint point = new MountPoint(PATH, "id-3", "by-hand", false);
        Disk two = iscsi("two-partitions");
        assertThatThrownBy(() -> host.mount(List.of(two), point, List.of("attachment"), ""))
                .hasMessageContaining("has 2 partitions");

        Disk one = iscsi("one-partition");
        host.mount(List.of(one), point, List.of("attachment"), "");
        assertThat(run("cat \"$0/file\"")).isEqualTo("data\n");
        assertThat(isPresent(point)).isTrue();
        host.unmount(one);
        assertThat(isPresent(point)).isFalse();
    }

    @Test
    void aDiskInUseIsNotLoggedOutOf() {
        Disk disk = iscsi("xfs");
        Map<String, String> holders = Map.of(
                "cd \"$0\"; hold sleep 300",
                "is in use by sleep",
                "hold unshare --mount sleep 300",
                "mount namespace of sleep",
                "cd \"$0\"; hold sleep 300; umount -l \"$0\"",
                "umount -l",
                "hold sleep 300 3<" + loops.get("iqn.xfs"),
                "is in use by sleep");
        holders.forEach((holder, said) -> {
            host.mount(List.of(disk), POINT, List.of("attachment"), "");
            run("hold() { \"$@\" </dev/null &>/dev/null & echo $! > /run/holder;"
                    + " until [[ $(</proc/$!/comm) == sleep ]]; do sleep 0.01; done; }; " + holder);
            try {
                assertThat(host.inUse(disk))
                        .hasValueSatisfying(why -> assertThat(why).contains(said));
                assertThatThrownBy(() -> host.unmount(disk))
                        .isInstanceOf(DeviceInUseException.class)
                        .hasMessageContainingAll("gpu-7", said);
                assertThat(run("cat /run/disk-lab/calls")).doesNotContain("-u");
            } finally {
                run("kill $(cat /run/holder)");
            }
        });
    }

    @Test
    void verifyFindsChangedAndAddedFilesAndRefusesANewerManifest() {
        Map<String, String> changes = Map.of(
                "echo DATA > file", "./file: FAILED",
                "rm file", "./file: FAILED",
                "ln -s file link", "added, removed or changed",
                "sed -i 1s/1/2/ .fanfleet-manifest", "version 2",
                "rm .fanfleet-manifest", "no manifest",
                "rm .fanfleet-dataset", "not mounted");
        changes.forEach((change, said) -> {
            run("rm -rf \"$0\"; cp -a " + images + "/tree \"$0\"; cd \"$0\"; " + change);
            assertThatThrownBy(() -> host.verify(POINT, Duration.ofMinutes(1))).hasMessageContaining(said);
        });
    }

    /** The kernel answers a read of {@code /proc/self/mem} at its start with an I/O error. */
    @Test
    void verifyNamesAnInputOutputErrorAndNothingElse() {
        for (String file : List.of(".fanfleet-dataset", ".fanfleet-manifest", "file")) {
            run("rm -rf \"$0\"; cp -a " + images + "/tree \"$0\"; ln -sf /proc/self/mem \"$0\"/" + file);
            assertThatThrownBy(() -> host.verify(POINT, Duration.ofMinutes(1)))
                    .hasMessageEndingWith("on gpu-7: its disk gives I/O errors."
                            + " Look at dmesg, and check that the volume is still attached.");
        }
    }

    @Test
    void anOrdinaryUserNeedsSudo() {
        Disk disk = iscsi("ext4");
        Shell nobody = command -> shell.run(Command.builder("setpriv")
                .addArguments("--reuid=nobody", "--regid=nogroup", "--clear-groups", command.program())
                .addArguments(command.arguments())
                .input(command.input())
                .workingDirectory("/")
                .build());
        NodeDiskCommands asNobody = new NodeDiskCommands(nobody, "gpu-7", Duration.ofSeconds(20));
        assertThatThrownBy(() -> asNobody.mount(List.of(disk), POINT, List.of("attachment"), ""))
                .hasMessageContainingAll("gpu-7", "NOPASSWD");

        run("mount -t tmpfs -o mode=755 rules /etc/sudoers.d; printf '%s\\n' 'Defaults !fqdn'"
                + " 'Defaults logfile=/run/sudo.log' 'nobody ALL=NOPASSWD: ALL' > /etc/sudoers.d/lab");
        assertThat(asNobody.mount(List.of(disk), POINT, List.of("attachment"), ""))
                .isTrue();
        assertThat(run("cat /run/sudo.log; umount /etc/sudoers.d"))
                .contains("bash")
                .doesNotContain("s3cr");
    }

    @Test
    void theScriptsWorkAsFiles() {
        Disk disk = iscsi("xfs");
        String script = "cat > /run/by-hand; chmod +x /run/by-hand; bash /run/by-hand";
        Command.Builder command = Command.builder("sh").addArguments("-c", script);
        Lab.run(
                shell,
                command.input(NodeDiskCommands.mountScript("gpu-7", List.of(disk), POINT, Duration.ofSeconds(20)))
                        .build());
        assertThat(isPresent(POINT)).isTrue();
        Lab.run(
                shell,
                command.input(NodeDiskCommands.unmountScript("gpu-7", List.of(disk)))
                        .build());
        assertThat(isPresent(POINT)).isFalse();
    }

    private Disk iscsi(String image) {
        String iqn = "iqn." + image;
        Disk disk = target(iqn, "s3cr$t 'x", false, false);
        return plug(iqn, image, disk, Map.of("PORTAL", "127.0.0.9:3260", "CHAP", "user:s3cr$t 'x"));
    }

    private Disk paravirtualized(String image) {
        Disk disk = plug(image, image, Disk.paravirtualized(Optional.of(DEVICE)), Map.of("DEVICE", DEVICE));
        diskLab(Map.of(), "show", image);
        return disk;
    }

    private static Disk target(String iqn, String secret, boolean agent, boolean multipath) {
        Disk.Target target = new Disk.Target(iqn, "127.0.0.9", 3260, Optional.of(new Disk.Chap("user", secret)));
        return Disk.iscsi(target, Optional.of(DEVICE).filter(path -> multipath), agent, multipath);
    }

    private Disk plug(String key, String image, Disk disk, Map<String, String> settings) {
        loops.put(
                key,
                diskLab(settings, "plug", key, images.resolve(image).toString(), "ro")
                        .strip());
        disks.put(key, disk);
        return disk;
    }

    private static boolean isPresent(MountPoint point) {
        Mount mount = point.toMount(List.of());
        return shell.run(Command.of(
                        "grep",
                        "-qxF",
                        mount.markerLine().orElseThrow(),
                        mount.markerFile().orElseThrow()))
                .succeeded();
    }

    /** Runs bash on the node, with the mount point as {@code $0}. */
    private static String run(String script) {
        return Lab.run(shell, "bash", "-ec", script, PATH);
    }

    private static String diskLab(Map<String, String> settings, String action, String... arguments) {
        return Lab.run(
                Shell.local(),
                Command.builder(Lab.script("disk-lab").toString())
                        .addArguments(action, "" + machine.pid())
                        .addArguments(arguments)
                        .putEnvironment(settings)
                        .build());
    }
}
