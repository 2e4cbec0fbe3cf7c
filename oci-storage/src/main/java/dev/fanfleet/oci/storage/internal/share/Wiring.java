package dev.fanfleet.oci.storage.internal.share;

import dev.fanfleet.oci.storage.Multiattach;
import dev.fanfleet.oci.storage.internal.cloud.Attachment;
import dev.fanfleet.oci.storage.internal.cloud.Instance;
import dev.fanfleet.oci.storage.internal.cloud.NewAttachment;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** How each node is attached: by which type, with which options, and on which device path. */
public record Wiring(Multiattach wanted, boolean ultraHigh) {
    /** In the order in which they are given out. {@code oraclevda} is the boot volume. */
    public static final List<String> DEVICES = IntStream.rangeClosed(1, 32)
            .mapToObj(n -> "/dev/oracleoci/oraclevd" + (n < 26 ? "" : "a") + (char) ('a' + n % 26))
            .toList();

    private static final int PARAVIRTUALIZED_PER_FLEX_VM = 16;

    boolean iscsi(Instance node) {
        // Without a consistent path, only an iSCSI target tells a disk from the others.
        boolean needsTarget = !node.consistentDevicePaths() && wanted.mountAt().isPresent();
        return node.bareMetal() || wanted.iscsiOnVms() || needsTarget;
    }

    NewAttachment request(Instance node, String volumeId, Label label, @Nullable String device) {
        boolean iscsi = iscsi(node);
        return new NewAttachment(
                node.id(),
                volumeId,
                label.text(),
                true,
                device,
                iscsi,
                iscsi && wanted.chap(),
                iscsi && wanted.agentLogin(),
                !iscsi && node.encryptsInTransit());
    }

    /** The path asked for, else the first free one; none on an image without such paths, or on a full node. */
    Optional<String> device(Instance node, Set<String> taken) {
        return node.consistentDevicePaths()
                ? wanted.device()
                        .or(() -> DEVICES.stream()
                                .filter(path -> !taken.contains(path))
                                .findFirst())
                : Optional.empty();
    }

    /** Why the node cannot be given an attachment beside those that it holds. Each reads on from the node's name. */
    List<String> obstacles(Instance node, List<Attachment> held) {
        List<String> obstacles = new ArrayList<>();
        if (held.size() >= DEVICES.size()) {
            obstacles.add("is full, with " + held.size() + " volumes attached. Detach one.");
        }
        long paravirtualized =
                held.stream().filter(other -> other.iscsi() == null).count();
        if (!iscsi(node) && node.shape().endsWith(".Flex") && paravirtualized >= PARAVIRTUALIZED_PER_FLEX_VM) {
            obstacles.add("is full, with " + paravirtualized + " paravirtualized volumes on a flexible shape."
                    + " Detach one, or set iscsiOnVms(true).");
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

    /** Why the attachment that the node has from an earlier call cannot serve, as none can be changed in place. */
    Optional<String> obstacle(Instance node, Attachment own) {
        String remedy = " Release the share, or drop the node from it, and apply again.";
        if (wanted.mountAt().isPresent() && Label.of(own).filter(Label::mounted).isEmpty()) {
            // Its label would tell a process without shells that it can be detached unseen.
            return Optional.of("was attached without mountAt, so a release would not know to unmount it." + remedy);
        }
        if (wanted.requireEncryptionInTransit() && !own.encrypted()) {
            return Optional.of("is attached without the encryption that requireEncryptionInTransit asks for." + remedy);
        }
        return Optional.empty();
    }
}
