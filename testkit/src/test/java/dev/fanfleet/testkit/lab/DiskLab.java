package dev.fanfleet.testkit.lab;

import dev.fanfleet.core.Command;
import dev.fanfleet.core.Shell;
import dev.fanfleet.core.Ssh;
import dev.fanfleet.testkit.OciSimulator;
import dev.fanfleet.testkit.SimulatedAttachment;
import dev.fanfleet.testkit.SimulatedInstance;
import dev.fanfleet.testkit.SimulatedVolume;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Backs a simulator with real disks; see {@code testkit/lab/disk-lab}. Each volume is a sparse image file, each clone or
 * backup a copy, and each attachment a loop device in the {@code /dev} of its instance's host. Detaching a disk that is mounted
 * or logged in to makes the simulator's {@code close} fail.
 *
 * <p>Start it before any volume is added. An instance gets an {@link SshHost} when it first needs one, unless it was
 * given a host by {@link #serve}.
 */
public final class DiskLab implements AutoCloseable {
    private record Host(long pid, Ssh ssh) {}

    private final Path directory = Lab.newDirectory("disks");
    private final Map<String, Host> hosts = new ConcurrentHashMap<>();
    private final Map<String, SshHost> started = new ConcurrentHashMap<>();
    private final Map<String, Shell> shells = new ConcurrentHashMap<>();
    private final Map<String, String> loops = new ConcurrentHashMap<>();
    private final Set<String> gone = ConcurrentHashMap.newKeySet();
    private volatile boolean closed;

    private DiskLab() {}

    public static DiskLab behind(OciSimulator cloud) {
        DiskLab lab = new DiskLab();
        cloud.onVolumeCreated(lab::create)
                .onVolumeDeleted(
                        volume -> Lab.run("rm", "-f", lab.image(volume.id()).toString()))
                .onBackupCreated(backup -> lab.copy(backup.volumeId(), backup.id()))
                .onBackupDeleted(
                        backup -> Lab.run("rm", "-f", lab.image(backup.id()).toString()))
                .onAttached(lab::plug)
                .onAgentLogin(lab::show)
                .onDetached(lab::unplug)
                .onInstanceTerminated(lab::powerOff);
        return lab;
    }

    /** Makes a host that is already running, such as a node of a {@link SlurmLab}, the machine of an instance. */
    public void serve(String instanceId, long pid, Ssh ssh) {
        hosts.put(instanceId, prepare(pid, ssh));
    }

    /** How to log in to the instance as root. */
    public Ssh ssh(String instanceId) {
        return host(instanceId).ssh();
    }

    /** A new root shell on the instance, for the caller to close: what {@code nodeShells} should return. */
    public Shell shell(String instanceId) {
        return ssh(instanceId).open();
    }

    /** Runs bash text on the instance and gives its output; any exit code but 0 is an error. */
    public String run(String instanceId, String script) {
        return Lab.run(shells.computeIfAbsent(instanceId, this::shell), "bash", "-euo", "pipefail", "-c", script);
    }

    /** The file that holds a volume. */
    public Path image(String volumeId) {
        return directory.resolve(volumeId);
    }

    /** The lab's loop devices as the kernel lists them, and its hosts' processes that are alive. */
    public List<String> leftovers() {
        List<String> left = new ArrayList<>(loopDevices());
        if (closed) {
            started.keySet().stream()
                    .map(id -> hosts.get(id).pid())
                    .filter(pid -> ProcessHandle.of(pid).isPresent())
                    .forEach(pid -> left.add("process " + pid));
        }
        return left;
    }

    @Override
    public void close() {
        if (!closed) {
            closed = true;
            shells.values().forEach(Shell::close);
            started.values().forEach(SshHost::close);
            // Not through Lab.run: it is no error if the device is already being removed.
            loopDevices().forEach(loop -> Shell.local().run(Command.of("losetup", "--detach", loop)));
            Lab.delete(directory);
        }
    }

    private List<String> loopDevices() {
        return Lab.run("losetup", "--list", "--noheadings", "--raw", "--output", "NAME,BACK-FILE")
                .lines()
                .filter(line -> line.contains(directory + "/"))
                .map(line -> line.substring(0, line.indexOf(' ')))
                .toList();
    }

    private Host host(String instanceId) {
        return hosts.computeIfAbsent(instanceId, id -> {
            SshHost host = SshHost.start("node-" + id.substring(id.length() - 6));
            started.put(id, host);
            return prepare(host.pid(), host.ssh());
        });
    }

    private static Host prepare(long pid, Ssh ssh) {
        script(Map.of(), "prepare", pid);
        return new Host(pid, ssh);
    }

    private void create(SimulatedVolume volume) {
        volume.sourceId().or(volume::backupId).ifPresent(source -> copy(source, volume.id()));
        Lab.run("truncate", "--size", "" + volume.size().toBytes(), "" + image(volume.id()));
    }

    private void copy(String sourceId, String targetId) {
        Lab.run("cp", "--sparse=always", "" + image(sourceId), "" + image(targetId));
    }

    private void plug(SimulatedAttachment attachment) {
        Map<String, String> settings = new HashMap<>();
        settings.put("DEVICE", attachment.device().orElse(""));
        settings.put("PORTAL", attachment.portal().orElse(""));
        settings.put("MULTIPATH", attachment.multipath() ? "yes" : "");
        settings.put(
                "CHAP",
                attachment
                        .chapUsername()
                        .map(user -> user + ":" + attachment.chapSecret().orElseThrow())
                        .orElse(""));
        String loop = script(
                settings,
                "plug",
                host(attachment.instanceId()).pid(),
                key(attachment),
                image(attachment.volumeId()).toString(),
                attachment.readOnly() ? "ro" : "rw");
        loops.put(attachment.id(), loop.strip());
        if (attachment.iqn().isEmpty()) {
            show(attachment);
        }
    }

    private void show(SimulatedAttachment attachment) {
        script(Map.of(), "show", host(attachment.instanceId()).pid(), key(attachment));
    }

    private void unplug(SimulatedAttachment attachment) {
        String instanceId = attachment.instanceId();
        if (!closed) {
            long pid = gone.contains(instanceId) ? 0 : host(instanceId).pid();
            script(Map.of(), "unplug", pid, key(attachment), loops.remove(attachment.id()));
        }
    }

    private void powerOff(SimulatedInstance instance) {
        gone.add(instance.id());
        SshHost host = started.get(instance.id());
        if (host != null) {
            host.powerOff();
        }
    }

    private static String key(SimulatedAttachment attachment) {
        return attachment.iqn().orElse(attachment.id());
    }

    private static String script(Map<String, String> settings, String action, long pid, String... arguments) {
        return Lab.run(
                Shell.local(),
                Command.builder(Lab.script("disk-lab").toString())
                        .addArguments(action, "" + pid)
                        .addArguments(arguments)
                        .putEnvironment(settings)
                        .build());
    }
}
