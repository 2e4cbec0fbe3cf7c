package dev.fanfleet.testkit.lab;

import dev.fanfleet.core.Command;
import dev.fanfleet.core.Shell;
import dev.fanfleet.core.Ssh;
import dev.fanfleet.testkit.OciSimulator;
import dev.fanfleet.testkit.SimulatedAttachment;
import dev.fanfleet.testkit.SimulatedVolume;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/**
 * One node with real iSCSI, device-mapper and udev: a guest under QEMU; see {@code testkit/lab/iscsi-lab}. It takes about a
 * minute to boot, so a test class shares one.
 */
public final class IscsiLab implements AutoCloseable {
    private final Path directory = Lab.newDirectory("iscsi");
    private final Shell root = ssh("root").open();

    /** Whether a detach may take a target from under an open session, as one from the Console does. */
    private volatile boolean forced;

    private IscsiLab() {}

    public static IscsiLab boot() {
        IscsiLab lab = new IscsiLab();
        lab.script("up");
        return lab;
    }

    /**
     * Serves the simulator's volumes from the guest's target, which is behind every instance. Detaching a disk that is logged
     * in to makes the simulator's {@code close} fail.
     */
    public void serve(OciSimulator cloud) {
        cloud.onVolumeCreated(this::create)
                .onBackupCreated(backup -> script(
                        "volume",
                        backup.id(),
                        "" + cloud.volume(backup.volumeId()).size().toBytes(),
                        backup.volumeId()))
                .onAttached(this::plug)
                .onAgentLogin(this::joinPaths)
                .onDetached(this::unplug);
    }

    /** Runs something that detaches a disk whatever the node does with it. */
    public void forcing(Runnable detach) {
        forced = true;
        try {
            detach.run();
        } finally {
            forced = false;
        }
    }

    /** A new shell of the user opc, who has sudo, for the caller to close: what {@code nodeShells} should return. */
    public Shell shell() {
        return ssh("opc").open();
    }

    /** Runs bash text as root and gives its output; any exit code but 0 is an error. */
    public String run(String script) {
        return Lab.run(root, "bash", "-euo", "pipefail", "-c", script).strip();
    }

    public void reboot() {
        script("reboot");
    }

    @Override
    public void close() {
        root.close();
        script("down");
        Lab.delete(directory);
    }

    private Ssh ssh(String user) {
        return Ssh.builder()
                .host("guest")
                .user(user)
                .configFile(directory.resolve("ssh/config"))
                .build();
    }

    private void create(SimulatedVolume volume) {
        List<String> words =
                new ArrayList<>(List.of(volume.id(), "" + volume.size().toBytes()));
        volume.sourceId().or(volume::backupId).ifPresent(words::add);
        script("volume", words.toArray(String[]::new));
    }

    private void plug(SimulatedAttachment disk) {
        List<String> words = new ArrayList<>(List.of(
                disk.iqn().orElseThrow(), disk.portal().orElseThrow(), disk.volumeId(), disk.readOnly() ? "ro" : "rw"));
        disk.chapUsername().ifPresent(words::add);
        disk.chapSecret().ifPresent(words::add);
        script("plug", words.toArray(String[]::new));
    }

    private void joinPaths(SimulatedAttachment disk) {
        script(
                "join",
                disk.iqn().orElseThrow(),
                disk.device().orElseThrow(),
                disk.portal().orElseThrow(),
                "127.254.99.1:3260");
    }

    private void unplug(SimulatedAttachment disk) {
        String iqn = disk.iqn().orElseThrow();
        if (forced) {
            script("unplug", iqn, "force");
            return;
        }
        if (disk.multipath()) {
            script("leave", iqn, disk.device().orElseThrow());
        }
        script("unplug", iqn);
    }

    private void script(String action, String... arguments) {
        Lab.run(
                Shell.local(),
                Command.builder(Lab.script("iscsi-lab").toString())
                        .addArguments(action, directory.toString())
                        .addArguments(arguments)
                        .putEnvironment("ISCSI_LAB_IMAGE", Lab.conda("iscsi").toString())
                        .timeLimit(Duration.ofMinutes(10))
                        .build());
    }
}
