package dev.fanfleet.oci.storage.internal.host;

import dev.fanfleet.core.Shell;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/**
 * The disks of one node, reached through a borrowed shell. Each call is one command and can be repeated.
 *
 * <p>A failure names the node and the remedy. The shell's own errors, such as an unreachable host, pass through.
 *
 * @param node what messages call the node
 * @param waitLimit how long a device may take to appear; the Oracle Cloud Agent can need three minutes
 */
public record NodeDiskCommands(Shell shell, String node, Duration waitLimit) {
    /** For all that a script does besides waiting: one iSCSI login alone may take two minutes to fail. */
    private static final Duration WORK_LIMIT = Duration.ofMinutes(5);

    private static final String OCID_RUNS = "ocid runs here";

    /**
     * Logs in, waits for a disk of each part, in any order, and mounts them read-only. Returns false if all was in place already.
     *
     * @param abandonedMark the {@link DetachMark} of a detach that was given up, or an empty string
     * @throws BeingDetachedException if an attachment carries any other mark
     * @throws MountPointHeldException if another share is mounted there, even one of the same dataset
     */
    public boolean mount(List<Disk> disks, MountPoint point, List<String> attachmentIds, String abandonedMark) {
        return !mounting(node, disks, point, waitLimit)
                .setEach("DETACH_MARK", attachmentIds, id -> Optional.of(DetachMark.file(id)))
                .set("ABANDONED_MARK", abandonedMark)
                .set("HELD_STATUS", RootScript.MOUNT_POINT_HELD)
                .run(shell, "mount " + point.datasetName() + " at " + point.path(), timeLimit())
                .startsWith("Already");
    }

    /**
     * Unmounts the disk wherever it is mounted, removes a stripe that it is a part of, and logs out. Once this returns, it is safe to detach.
     *
     * @throws DeviceInUseException if anything still uses it, in any mount namespace
     */
    public void unmount(Disk disk) {
        unmounting(node, List.of(disk)).run(shell, "release the volume", timeLimit());
    }

    /**
     * As {@link #unmount(Disk)}, and leaves a {@link DetachMark}. Returns whether ocid runs on the node, in which case
     * {@link #logOut} has to follow the detach.
     */
    public boolean unmountAndMark(Disk disk, String attachmentId) {
        return unmounting(node, List.of(disk))
                .set("DETACH_MARK", DetachMark.file(attachmentId))
                .run(shell, "release the volume", timeLimit())
                .contains(OCID_RUNS);
    }

    /** Unmounts what was written to, and also throws unless the file system is left clean. Returns as {@link #unmountAndMark}. */
    public boolean unmountWritten(List<Disk> disks) {
        return unmounting(node, disks)
                .set("WRITER", true)
                .run(shell, "unmount the filled volume", timeLimit())
                .contains(OCID_RUNS);
    }

    /** Ends the session with a disk that has been detached, if there is one. */
    public void logOut(Disk disk) {
        new RootScript("log-out", node).finding(List.of(disk)).run(shell, "log out of a detached volume", timeLimit());
    }

    /** Unmounts what is at the mount point if its disk has been detached, and ends its session. */
    public void clearDeadMount(MountPoint point) {
        new RootScript("clear", node)
                .using("iscsi")
                .using("disk")
                .using("users")
                .using("dead-mount")
                .set("MOUNT_POINT", point.path())
                .run(shell, "unmount a detached volume", timeLimit());
    }

    /** What uses the disk just now, if anything does. A mount that nobody has a file open in is not in use. */
    public Optional<String> inUse(Disk disk) {
        try {
            new RootScript("in-use", node)
                    .finding(List.of(disk))
                    .using("users")
                    .run(shell, "release the volume", timeLimit());
            return Optional.empty();
        } catch (DeviceInUseException e) {
            return Optional.of(String.valueOf(e.getMessage()));
        }
    }

    /** Where the disk, or the stripe that it is a part of, was first mounted, if it is mounted. */
    public Optional<String> mountPath(Disk disk) {
        return new RootScript("mount-path", node)
                .finding(List.of(disk))
                .using("users")
                .run(shell, "find where the volume is mounted", timeLimit())
                .lines()
                .filter(line -> line.startsWith("/"))
                .findFirst();
    }

    /** Reads the whole dataset, and throws unless it is exactly what its manifest lists. */
    public void verify(MountPoint point, Duration timeLimit) {
        new RootScript("verify", node)
                .using("manifest")
                .set("MOUNT_POINT", point.path())
                .set("MARKER_FILE", point.markerFile())
                .set("MARKER_LINE", MountPoint.markerLine(point.datasetId()))
                .run(shell, "verify " + point.datasetName() + " at " + point.path(), timeLimit);
    }

    /** The limit for a script that waits for a device. */
    public Duration timeLimit() {
        return Duration.ofSeconds(Math.min(waitLimit.toSeconds(), Integer.MAX_VALUE))
                .plus(WORK_LIMIT);
    }

    /** What {@link #mount} runs, to be run as root. It holds the CHAP secret, if there is one. */
    public static String mountScript(String node, List<Disk> disks, MountPoint point, Duration waitLimit) {
        return mounting(node, disks, point, waitLimit).text();
    }

    /** What {@link #unmount} runs, to be run as root. It exits with 75 if the device is in use. */
    public static String unmountScript(String node, List<Disk> disks) {
        return unmounting(node, disks).text();
    }

    private static RootScript mounting(String node, List<Disk> disks, MountPoint point, Duration waitLimit) {
        return new RootScript("mount", node)
                .connecting(disks, point.datasetId(), waitLimit)
                .using("users")
                .using("dead-mount")
                .set("MOUNT_POINT", point.path())
                .set("SEALED", point.sealed())
                .set("MARKER_FILE", point.markerFile())
                .set("MARKER_LINE", MountPoint.markerLine(point.datasetId()));
    }

    private static RootScript unmounting(String node, List<Disk> disks) {
        return new RootScript("unmount", node).finding(disks).using("users").set("WRITER", false);
    }
}
