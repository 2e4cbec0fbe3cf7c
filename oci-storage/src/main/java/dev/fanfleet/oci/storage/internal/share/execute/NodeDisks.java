package dev.fanfleet.oci.storage.internal.share.execute;

import dev.fanfleet.core.FanfleetException;
import dev.fanfleet.core.HostUnreachableException;
import dev.fanfleet.core.OperationInterruptedException;
import dev.fanfleet.core.Shell;
import dev.fanfleet.oci.storage.internal.cloud.AddressCache;
import dev.fanfleet.oci.storage.internal.cloud.Addresses;
import dev.fanfleet.oci.storage.internal.cloud.Attachment;
import dev.fanfleet.oci.storage.internal.cloud.Instance;
import dev.fanfleet.oci.storage.internal.cloud.Volume;
import dev.fanfleet.oci.storage.internal.host.Disk;
import dev.fanfleet.oci.storage.internal.host.NodeDiskCommands;
import dev.fanfleet.oci.storage.internal.work.StorageServices;
import java.util.Objects;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Runs the disk commands of a share on its nodes. Thread-safe. */
public record NodeDisks(StorageServices services, AddressCache addresses) {
    /** For one operation. */
    public NodeDisks(StorageServices services) {
        this(services, new AddressCache(services.cloud()));
    }

    /** No command reached the node. */
    public static final class UnreachedException extends FanfleetException {
        private static final long serialVersionUID = 1L;

        UnreachedException(String message, @Nullable Throwable cause) {
            super(message, cause);
        }
    }

    /** Opens a shell for the length of one piece of work. */
    public <T> T on(Instance node, Function<NodeDiskCommands, T> work) {
        try (Shell shell = open(node)) {
            return work.apply(new NodeDiskCommands(shell, node.toString(), services.deviceWaitLimit()));
        } catch (HostUnreachableException e) {
            throw new UnreachedException(node + " cannot be reached. " + e.getMessage(), e);
        }
    }

    /** As {@link #on}, for work without a result. */
    public void run(Instance node, Consumer<NodeDiskCommands> work) {
        on(node, commands -> {
            work.accept(commands);
            return true;
        });
    }

    /** As {@link #run}, for a clean-up that the caller does not depend on. */
    void runOrWarn(Instance node, Consumer<NodeDiskCommands> work) {
        try {
            run(node, work);
        } catch (OperationInterruptedException e) {
            throw e;
        } catch (FanfleetException e) {
            services.events().warning("detach", String.valueOf(e.getMessage()));
        }
    }

    /** The disk with all that a login needs, such as its CHAP secret, which a listing may have left out. */
    public Disk toLogIn(Attachment listed, Optional<Volume> volume, boolean chap) {
        Attachment attachment =
                chap && lacksSecret(listed) ? services.cloud().attachments().get(listed.id()) : listed;
        if (attachment.iscsi() != null && attachment.iscsi().chapUser() != null && lacksSecret(attachment)) {
            throw new FanfleetException("The CHAP secret of attachment " + attachment.id()
                    + " is hidden. It takes a policy that grants \"read volume-attachments\".");
        }
        Disk disk = Disk.of(attachment);
        return volume.map(disk::tunedFor).orElse(disk);
    }

    private static boolean lacksSecret(Attachment attachment) {
        return attachment.iscsi() != null && attachment.iscsi().chapSecret() == null;
    }

    private Shell open(Instance node) {
        BiFunction<Instance, Addresses, Shell> shells = services.shells()
                .orElseThrow(() ->
                        new UnreachedException(node + " cannot be reached, as OciStorage has no nodeShells.", null));
        try {
            return Objects.requireNonNull(shells.apply(node, addresses.of(node)), "nodeShells returned null");
        } catch (OperationInterruptedException e) {
            throw e;
        } catch (RuntimeException e) {
            throw new UnreachedException(node + " cannot be reached: " + e.getMessage(), e);
        }
    }
}
