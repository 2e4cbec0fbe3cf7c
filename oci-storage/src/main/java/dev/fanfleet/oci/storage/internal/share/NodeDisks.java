package dev.fanfleet.oci.storage.internal.share;

import dev.fanfleet.core.FanfleetException;
import dev.fanfleet.core.HostUnreachableException;
import dev.fanfleet.core.OperationInterruptedException;
import dev.fanfleet.core.Shell;
import dev.fanfleet.core.internal.time.Deadline;
import dev.fanfleet.oci.storage.internal.cloud.Attachment;
import dev.fanfleet.oci.storage.internal.cloud.Instance;
import dev.fanfleet.oci.storage.internal.host.BeingDetachedException;
import dev.fanfleet.oci.storage.internal.host.Disk;
import dev.fanfleet.oci.storage.internal.host.Host;
import dev.fanfleet.oci.storage.internal.host.MountPoint;
import dev.fanfleet.oci.storage.internal.work.Context;
import java.time.Duration;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Runs the disk commands of a share on its nodes. Thread-safe. */
public record NodeDisks(Context context) {
    private static final Duration MARK_POLL_INTERVAL = Duration.ofSeconds(2);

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

    /** Mounts the disk, unless another process is detaching it. If that process gave up, this waits until that is sure. */
    boolean mount(Instance node, Attachment attachment, MountPoint point, boolean chap) {
        Disk disk = withSecret(attachment, chap);
        try {
            return on(node, host -> host.mount(disk, point, attachment.id(), ""));
        } catch (BeingDetachedException marked) {
            Deadline expiry = context.time().deadline(marked.remaining());
            for (boolean expired = false; !expired; expiry.pause(MARK_POLL_INTERVAL)) {
                expired = expiry.passed();
                if (context.cloud()
                        .attachments()
                        .current(attachment)
                        .filter(Attachment::live)
                        .isEmpty()) {
                    throw marked;
                }
            }
            return on(node, host -> host.mount(disk, point, attachment.id(), marked.mark()));
        }
    }

    /** Unmounts the disk and marks it, so that no other process mounts it before it is detached. */
    void unmount(Instance node, Attachment attachment) {
        on(node, host -> {
            host.unmountAndMark(Disk.of(attachment), attachment.id());
            return true;
        });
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
