package dev.fanfleet.oci.storage.internal.load;

import dev.fanfleet.core.Size;
import dev.fanfleet.core.internal.event.Events;
import dev.fanfleet.core.internal.text.Words;
import dev.fanfleet.oci.storage.internal.host.Disk;
import dev.fanfleet.oci.storage.internal.host.Host;
import dev.fanfleet.oci.storage.internal.host.MountPoint;
import dev.fanfleet.oci.storage.internal.host.Script;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.UUID;

/**
 * A loading volume, as it is mounted read/write on its loader.
 *
 * @param revision whether the volume began as a clone, whose files stay unless they are replaced
 * @param timeLimit the limit for each step that reads or writes all of the data
 */
public record Workspace(Host host, String volumeId, boolean revision, Duration timeLimit, Events events) {
    /** Mounts the volume, and formats it first if it is new. */
    public void open(Disk disk, String fileSystem, boolean grow) {
        new Script("open", host.node())
                .connecting(disk, host.waitLimit())
                .set("WORK", directory())
                .set("REVISION", revision)
                .set("FILE_SYSTEM", fileSystem)
                .set("UUID", uuid())
                .set("GROW", grow)
                .run(host.shell(), "prepare the volume " + volumeId, host.timeLimit());
    }

    /** Writes the manifest and the marker. */
    public void finish() {
        events.started("manifest", "Taking checksums on " + host.node());
        String printed = script("finish")
                .set("MARKER_LINE", MountPoint.markerLine(volumeId))
                .run(host.shell(), "write the manifest", timeLimit);
        String[] totals = printed.strip().split(" ", 2);
        events.finished(
                "manifest",
                "Listed " + Words.count(Long.parseLong(totals[0]), "file") + ", "
                        + Size.bytes(Long.parseLong(totals[1])));
    }

    String directory() {
        return "/run/fanfleet/loading/" + uuid();
    }

    Script script(String job) {
        return new Script(job, host.node())
                .using("manifest")
                .using("work")
                .set("WORK", directory())
                .set("REVISION", revision);
    }

    private UUID uuid() {
        return UUID.nameUUIDFromBytes(volumeId.getBytes(StandardCharsets.UTF_8));
    }
}
