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
import dev.fanfleet.oci.storage.internal.plan.NodeLimits;
import dev.fanfleet.oci.storage.internal.plan.VolumeLimits;
import dev.fanfleet.oci.storage.internal.work.StorageServices;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;

/**
 * One run of a load. It returns only with the dataset filled, cleanly unmounted and detached, and no VM left. After a
 * failure the caller detaches the volume and terminates the VM.
 *
 * @param parent the first volume of the dataset that is being revised
 * @param grow whether the volumes are larger than those that they are clones of
 * @param mirror whether a revision is to hold its content alone
 */
public record LoadOperation(
        StorageServices services,
        LoaderResources loaderResources,
        List<Volume> parts,
        String fileSystem,
        Optional<Volume> parent,
        boolean grow,
        boolean mirror,
        Duration timeLimit) {
    private static final Duration BOOT_LIMIT = Duration.ofMinutes(10);

    public void run(Supplier<Instance> loader, ContentSource source) {
        parts.forEach(this::awaitVolume);
        loaderResources.detachAndTerminate();
        fill(loader.get(), source);
        loaderResources.detachAndTerminate();
    }

    private void awaitVolume(Volume volume) {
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
        warnIfSlow(loader);
        try (Shell shell = loaderResources.open(loader)) {
            awaitAnswer(shell, loader);
            NodeDiskCommands host = loaderResources.host(shell, loader);
            List<Attachment> attachments = loaderResources.attach(loader);
            List<Disk> disks = attachments.stream()
                    .map(held -> Disk.of(held).tunedFor(parts.get(0)))
                    .toList();
            WritableMount mount = new WritableMount(
                    host,
                    parts.get(0),
                    isTemporary(loader),
                    timeLimit,
                    parent.isPresent() && !mirror,
                    services.events());
            mount.open(disks, fileSystem, parent, grow);
            source.fill(mount);
            boolean ocidRuns = host.unmountWritten(disks);
            attachments.forEach(loaderResources::detach);
            if (ocidRuns) {
                disks.forEach(host::logOut);
            }
        }
    }

    private void warnIfSlow(Instance loader) {
        long volumes = VolumeLimits.of(parts.get(0)).kilobytesPerSecond() * parts.size() / 1000;
        NodeLimits.of(List.of(loader), any -> true)
                .slowest()
                .filter(ceiling -> ceiling.megabytesPerSecond() < volumes)
                .ifPresent(ceiling -> services.events()
                        .warning(
                                "load",
                                String.format(
                                        Locale.ROOT,
                                        "The loader's shape, %s, limits the load to %,d MB/s, and the volume would take %,d."
                                                + " Give the loader more OCPUs, or a larger shape.",
                                        ceiling.shape(),
                                        ceiling.megabytesPerSecond(),
                                        volumes)));
    }

    private boolean isTemporary(Instance loader) {
        return LoaderVm.loads(loader, parts.get(0).id());
    }

    /** A VM counts as running well before its sshd does. Any other loader must answer at once. */
    private void awaitAnswer(Shell shell, Instance loader) {
        boolean booting = isTemporary(loader);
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
