package dev.fanfleet.oci.storage.internal.load;

import dev.fanfleet.core.Command;
import dev.fanfleet.core.FanfleetException;
import dev.fanfleet.core.HostUnreachableException;
import dev.fanfleet.core.Shell;
import dev.fanfleet.core.internal.time.Deadline;
import dev.fanfleet.oci.storage.internal.cloud.Attachment;
import dev.fanfleet.oci.storage.internal.cloud.Instance;
import dev.fanfleet.oci.storage.internal.cloud.Volume;
import dev.fanfleet.oci.storage.internal.host.Disk;
import dev.fanfleet.oci.storage.internal.host.Host;
import dev.fanfleet.oci.storage.internal.work.Context;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.function.Supplier;

/**
 * One run of a load. It returns only with the volume filled, cleanly unmounted and detached, and no VM left. After a
 * failure the caller dismisses the writers.
 *
 * @param grow whether the volume is larger than the one that it is a clone of
 */
public record Filling(
        Context context, Writers writers, Volume volume, String fileSystem, boolean grow, Duration timeLimit) {
    private static final Duration BOOT_LIMIT = Duration.ofMinutes(10);

    public void run(Supplier<Instance> loader, Source source) {
        awaitVolume();
        writers.dismiss();
        fill(loader.get(), source);
        writers.dismiss();
    }

    private void awaitVolume() {
        Volume ready = context.await(
                "the volume " + volume.id(),
                () -> context.cloud()
                        .volumes()
                        .find(volume.id())
                        .filter(now -> now.available() || now.state() == Volume.State.FAULTY || !now.live()));
        if (!ready.available()) {
            throw new FanfleetException("The volume " + volume.id() + " of " + volume.name() + " became "
                    + ready.state() + ". Delete it, and run the load again.");
        }
    }

    private void fill(Instance loader, Source source) {
        try (Shell shell = writers.open(loader)) {
            awaitAnswer(shell, loader);
            Host host = writers.host(shell, loader);
            Attachment attachment = writers.attach(loader);
            Disk disk = Disk.of(attachment);
            Workspace workspace = new Workspace(host, volume, timeLimit, context.events());
            workspace.open(disk, fileSystem, grow);
            source.fill(workspace);
            workspace.finish();
            host.unmountWritten(disk);
            writers.detach(attachment);
        }
    }

    /** A VM counts as running well before its sshd does. Any other loader must answer at once. */
    private void awaitAnswer(Shell shell, Instance loader) {
        boolean booting =
                loader.tags().entrySet().containsAll(Writers.loaderTags(volume).entrySet());
        Deadline deadline = context.time().deadline(Collections.min(List.of(context.waitLimit(), BOOT_LIMIT)));
        while (true) {
            try {
                shell.run(Command.of("true"));
                return;
            } catch (HostUnreachableException e) {
                if (!booting || deadline.passed()) {
                    throw e;
                }
                deadline.pause(Duration.ofSeconds(2));
            }
        }
    }
}
