package dev.fanfleet.oci.storage.internal.share;

import dev.fanfleet.core.FanfleetException;
import dev.fanfleet.core.HostUnreachableException;
import dev.fanfleet.core.OperationInterruptedException;
import dev.fanfleet.core.Shell;
import dev.fanfleet.oci.storage.internal.cloud.Attachment;
import dev.fanfleet.oci.storage.internal.cloud.Instance;
import dev.fanfleet.oci.storage.internal.host.Disk;
import dev.fanfleet.oci.storage.internal.host.Host;
import dev.fanfleet.oci.storage.internal.work.Context;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Runs the disk commands of a share on its nodes. Thread-safe. */
public record NodeDisks(Context context) {
    /** No command reached the node. */
    static final class Unreached extends FanfleetException {
        private static final long serialVersionUID = 1L;

        Unreached(String message, @Nullable Throwable cause) {
            super(message, cause);
        }
    }

    /** Opens a shell for the length of one piece of work. */
    public <T> T on(Instance node, Function<Host, T> work) {
        try (Shell shell = open(node)) {
            return work.apply(new Host(shell, node.toString(), context.deviceWaitLimit()));
        } catch (HostUnreachableException e) {
            throw new Unreached(node + " cannot be reached. " + e.getMessage(), e);
        }
    }

    /** The disk, with its CHAP secret where a listing has left that out. */
    public Disk withSecret(Attachment listed, boolean chap) {
        Attachment attachment =
                chap && lacksSecret(listed) ? context.cloud().attachments().get(listed.id()) : listed;
        if (attachment.iscsi() != null && attachment.iscsi().chapUser() != null && lacksSecret(attachment)) {
            throw new FanfleetException("The CHAP secret of attachment " + attachment.id()
                    + " is hidden. It takes a policy that grants \"read volume-attachments\".");
        }
        return Disk.of(attachment);
    }

    private static boolean lacksSecret(Attachment attachment) {
        return attachment.iscsi() != null && attachment.iscsi().chapSecret() == null;
    }

    private Shell open(Instance node) {
        Function<Instance, Shell> shells = context.shells()
                .orElseThrow(() -> new Unreached(node + " cannot be reached, as OciStorage has no nodeShells.", null));
        try {
            return Objects.requireNonNull(shells.apply(node), "nodeShells returned null");
        } catch (OperationInterruptedException e) {
            throw e;
        } catch (RuntimeException e) {
            throw new Unreached(node + " cannot be reached: " + e.getMessage(), e);
        }
    }
}
