package dev.fanfleet.oci.storage.internal.host;

import dev.fanfleet.core.FanfleetException;
import dev.fanfleet.oci.storage.internal.cloud.Attachment;
import dev.fanfleet.oci.storage.internal.cloud.Volume;
import java.util.Optional;

/** How one attachment shows on its node. All of it can be read from the attachment, so any process can unmount. */
public record Disk(Access access, Optional<String> devicePath, Optional<Target> target, boolean deepQueue) {
    /** From this level on, a volume reaches its IOPS only with an iSCSI queue depth of {@link #DEEP_QUEUE}. */
    private static final int DEEP_QUEUE_FROM_VPUS = 20;

    private static final int DEEP_QUEUE = 128;

    /** Who makes the device appear. */
    public enum Access {
        PARAVIRTUALIZED,
        /** We log in and out. */
        ISCSI,
        /** The Oracle Cloud Agent logs in and out. */
        AGENT,
        /** The agent logs in several times and joins the paths into one device. */
        MULTIPATH
    }

    public record Target(String iqn, String address, int port, Optional<Chap> chap) {
        String portal() {
            return (address.contains(":") ? "[" + address + "]" : address) + ":" + port;
        }
    }

    public record Chap(String user, String secret) {
        @Override
        public String toString() {
            return "Chap[***]";
        }
    }

    public static Disk of(Attachment attachment) {
        Optional<String> device = Optional.ofNullable(attachment.device());
        Attachment.Iscsi iscsi = attachment.iscsi();
        if (iscsi == null) {
            return paravirtualized(device);
        }
        Optional<Chap> chap = Optional.ofNullable(iscsi.chapUser())
                .flatMap(user -> Optional.ofNullable(iscsi.chapSecret()).map(secret -> new Chap(user, secret)));
        Target target = new Target(iscsi.iqn(), iscsi.ip(), iscsi.port(), chap);
        return iscsi(target, device, iscsi.agentLogin(), attachment.multipath());
    }

    /** Nothing else identifies a paravirtualized disk, so it must have a consistent device path. */
    public static Disk paravirtualized(Optional<String> devicePath) {
        return new Disk(Access.PARAVIRTUALIZED, devicePath, Optional.empty(), false);
    }

    /** Needs no consistent device path, unless it is multipath: the target names the device on every image. */
    public static Disk iscsi(Target target, Optional<String> devicePath, boolean agentLogin, boolean multipath) {
        Access access = multipath ? Access.MULTIPATH : agentLogin ? Access.AGENT : Access.ISCSI;
        return new Disk(access, devicePath, Optional.of(target), false);
    }

    /** This disk with the settings that a login needs for the volume's full speed. */
    public Disk tunedFor(Volume volume) {
        return new Disk(access, devicePath, target, volume.vpusPerGb() >= DEEP_QUEUE_FROM_VPUS);
    }

    /** For a login that is ours to do. */
    Optional<Chap> chap() {
        return target.filter(any -> access == Access.ISCSI).flatMap(Target::chap);
    }

    Optional<Integer> queueDepth() {
        return Optional.of(DEEP_QUEUE).filter(any -> access == Access.ISCSI && deepQueue);
    }

    /** The device's link, or for iSCSI its start: the number of the LUN is only known on the node. */
    String link(String node) {
        if (access == Access.ISCSI || access == Access.AGENT) {
            Target iscsi = target.orElseThrow();
            return "/dev/disk/by-path/ip-" + iscsi.portal() + "-iscsi-" + iscsi.iqn() + "-lun-";
        }
        return devicePath.orElseThrow(() -> new FanfleetException("The attachment on " + node
                + " has no consistent device path, so its disk cannot be identified. Attach it by iSCSI on"
                + " a single path, or use an image with consistent device paths."));
    }
}
