package dev.fanfleet.oci.storage.internal.share.step;

import dev.fanfleet.core.FanfleetException;
import dev.fanfleet.oci.storage.Multiattach;
import dev.fanfleet.oci.storage.internal.cloud.Attachment;
import dev.fanfleet.oci.storage.internal.cloud.Instance;
import dev.fanfleet.oci.storage.internal.cloud.NewAttachment;
import dev.fanfleet.oci.storage.internal.share.label.ShareLabel;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;

/** How each node is attached: by which type, with which options, and on which device path. */
public record AttachmentPolicy(Multiattach wanted, boolean ultraHigh) {
    /** In the order in which they are given out. {@code oraclevda} is the boot volume. */
    public static final List<String> DEVICES = IntStream.rangeClosed(1, 32)
            .mapToObj(n -> "/dev/oracleoci/oraclevd" + (n < 26 ? "" : "a") + (char) ('a' + n % 26))
            .toList();

    private static final int PARAVIRTUALIZED_PER_FLEX_VM = 16;

    public boolean iscsi(Instance node) {
        // Without a consistent path, only an iSCSI target identifies a disk.
        boolean needsTarget = !node.consistentDevicePaths() && wanted.mountAt().isPresent();
        return node.bareMetal() || wanted.iscsiOnVms() || needsTarget;
    }

    /** The request for a node that has the attachments {@code held}. Throws if it cannot take another. */
    public NewAttachment request(
            Instance node, String volumeId, int part, List<Attachment> held, Set<String> takenDevices) {
        List<String> obstacles =
                obstacles(node, held.stream().filter(Attachment::live).toList(), 1);
        if (!obstacles.isEmpty()) {
            throw new FanfleetException(node + " " + String.join(" It also ", obstacles));
        }
        boolean iscsi = iscsi(node);
        return new NewAttachment(
                node.id(),
                volumeId,
                ShareLabel.of(wanted, part).attachmentName(),
                true,
                node.consistentDevicePaths() ? device(node, held, takenDevices) : null,
                iscsi,
                iscsi && wanted.chap(),
                iscsi && wanted.agentLogin(),
                !iscsi && node.encryptsInTransit());
    }

    /** The path asked for, or else the first free one. */
    private String device(Instance node, List<Attachment> held, Set<String> taken) {
        return wanted.device()
                .or(() -> DEVICES.stream()
                        .filter(path ->
                                !taken.contains(path) && held.stream().noneMatch(other -> path.equals(other.device())))
                        .findFirst())
                .orElseThrow(() -> new FanfleetException(node + " has no free device path. Detach a volume."));
    }

    /** Why nobody can read the volume while this attachment exists, if that is so. */
    public static Optional<String> blockedBy(Attachment attachment) {
        return attachment.readOnly()
                ? Optional.empty()
                : Optional.of("Instance " + attachment.instanceId() + " holds volume " + attachment.volumeId()
                        + " read/write through attachment " + attachment.id() + ". Unmount and detach it first.");
    }

    /** Why the node cannot be given so many attachments beside those that it holds. Each sentence lacks its subject, the node. */
    public List<String> obstacles(Instance node, List<Attachment> held, int needed) {
        String full = needed == 1 ? "is full" : "has no room for " + needed + " parts";
        String detach = needed == 1 ? " Detach one" : " Detach some";
        List<String> obstacles = new ArrayList<>();
        if (held.size() + needed > DEVICES.size()) {
            obstacles.add(
                    full + ", with " + held.size() + " of " + DEVICES.size() + " volumes attached." + detach + ".");
        }
        long paravirtualized =
                held.stream().filter(other -> other.iscsi() == null).count();
        if (!iscsi(node) && node.shape().endsWith(".Flex") && paravirtualized + needed > PARAVIRTUALIZED_PER_FLEX_VM) {
            obstacles.add(full + ", with " + paravirtualized + " of " + PARAVIRTUALIZED_PER_FLEX_VM
                    + " paravirtualized volumes on a flexible shape." + detach + ", or set iscsiOnVms(true).");
        }
        held.stream()
                .filter(other -> wanted.device()
                        .filter(path -> path.equals(other.device()))
                        .isPresent())
                .forEach(other -> obstacles.add("has " + other.device() + " taken by attachment " + other.id()
                        + ". Ask for another device path, or for none."));
        if (!node.consistentDevicePaths() && (wanted.device().isPresent() || ultraHigh)) {
            obstacles.add("runs an image without consistent device paths, which "
                    + (ultraHigh ? "Ultra High Performance volumes need." : "the device option needs."));
        }
        if (!node.bareMetal() && node.encryptsInTransit() && iscsi(node)) {
            obstacles.add("encrypts in transit, which rules out the iSCSI that "
                    + (wanted.iscsiOnVms()
                            ? "iscsiOnVms asks for."
                            : "an image without consistent device paths needs."));
        } else if (wanted.requireEncryptionInTransit() && (iscsi(node) || !node.encryptsInTransit())) {
            obstacles.add(
                    "cannot honour requireEncryptionInTransit: that takes a VM launched with it, attached paravirtualized.");
        }
        return obstacles;
    }

    /** Why an attachment from an earlier call does not meet the description. It cannot be changed in place. */
    public Optional<String> mismatch(Attachment own) {
        String remedy = " Release the share, or drop the node from it, and apply again.";
        if (wanted.mountAt().isPresent()
                && ShareLabel.of(own).filter(ShareLabel::mounted).isEmpty()) {
            // The label says "not mounted", so a client without shells would detach without unmounting.
            return Optional.of("was attached without mountAt, so a release would not know to unmount it." + remedy);
        }
        if (wanted.requireEncryptionInTransit() && !own.encrypted()) {
            return Optional.of("is attached without the encryption that requireEncryptionInTransit asks for." + remedy);
        }
        return Optional.empty();
    }
}
