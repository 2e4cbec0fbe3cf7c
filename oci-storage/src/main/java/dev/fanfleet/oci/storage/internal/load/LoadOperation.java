package dev.fanfleet.oci.storage.internal.load;

import dev.fanfleet.core.Command;
import dev.fanfleet.core.FanfleetException;
import dev.fanfleet.core.HostUnreachableException;
import dev.fanfleet.core.Shell;
import dev.fanfleet.core.internal.time.Poller;
import dev.fanfleet.oci.storage.internal.cloud.Attachment;
import dev.fanfleet.oci.storage.internal.cloud.Instance;
import dev.fanfleet.oci.storage.internal.cloud.Volume;
import dev.fanfleet.oci.storage.internal.host.Disk;
import dev.fanfleet.oci.storage.internal.host.NodeDiskCommands;
import dev.fanfleet.oci.storage.internal.work.StorageServices;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;

/**
 * One run of a load. It returns only with the volume filled, cleanly unmounted and detached, and no VM left. After a
 * failure the caller detaches the volume and terminates the VM.
 *
 * @param grow whether the volume is larger than the one that it is a clone of
 */
public record LoadOperation(
        StorageServices services,
        LoaderResources loaderResources,
        Volume volume,
        String fileSystem,
        boolean grow,
        Duration timeLimit) {
    private static final Duration BOOT_LIMIT = Duration.ofMinutes(10);

    public void run(Supplier<Instance> loader, ContentSource source) {
        awaitVolume();
        loaderResources.detachAndTerminate();
        fill(loader.get(), source);
        loaderResources.detachAndTerminate();
    }

    private void awaitVolume() {
        Volume ready = services.await(
                "the volume " + volume.id(),
                () -> services.cloud()
                        .volumes()
                        .find(volume.id())
                        .filter(now -> now.available() || now.state() == Volume.State.FAULTY || !now.live()));
        if (!ready.available()) {
            throw new FanfleetException("The volume " + volume.id() + " of " + volume.name() + " became "
                    + ready.state() + ". Delete it, and run the load again.");
        }
    }

    private void fill(Instance loader, ContentSource source) {
        try (Shell shell = loaderResources.open(loader)) {
            awaitAnswer(shell, loader);
            NodeDiskCommands host = loaderResources.host(shell, loader);
            Attachment attachment = loaderResources.attach(loader);
            Disk disk = Disk.of(attachment).tunedFor(volume);
            WritableMount mount = new WritableMount(host, volume, timeLimit, services.events());
            mount.open(disk, fileSystem, grow);
            source.fill(mount);
            mount.finish();
            boolean ocidRuns = host.unmountWritten(disk);
            loaderResources.detach(attachment);
            if (ocidRuns) {
                host.logOut(disk);
            }
        }
    }

    /** A VM counts as running well before its sshd does. Any other loader must answer at once. */
    private void awaitAnswer(Shell shell, Instance loader) {
        boolean booting = loader.tags()
                .entrySet()
                .containsAll(LoaderResources.loaderTags(volume).entrySet());
        BooleanSupplier answers = () -> {
            try {
                shell.run(Command.of("true"));
                return true;
            } catch (HostUnreachableException e) {
                return false;
            }
        };
        Duration limit = Collections.min(List.of(services.waitLimit(), BOOT_LIMIT));
        if (!booting || !Poller.every(services.time(), Duration.ofSeconds(2)).until(limit, answers)) {
            shell.run(Command.of("true")); // throws the reason, if the loader cannot be reached
        }
    }
}
