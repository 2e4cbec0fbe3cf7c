package dev.fanfleet.oci.storage.internal.load;

import dev.fanfleet.core.Command;
import dev.fanfleet.core.Size;
import dev.fanfleet.core.internal.event.Events;
import dev.fanfleet.core.internal.text.MessageText;
import dev.fanfleet.oci.storage.internal.cloud.Volume;
import dev.fanfleet.oci.storage.internal.host.Disk;
import dev.fanfleet.oci.storage.internal.host.MountPoint;
import dev.fanfleet.oci.storage.internal.host.NodeDiskCommands;
import dev.fanfleet.oci.storage.internal.host.RootScript;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Supplier;

/**
 * A loading dataset, as it is mounted read/write on its loader.
 *
 * @param volume its volume, or its first part
 * @param temporary whether the loader exists only for this load
 * @param timeLimit the limit for each step that reads or writes all of the data
 * @param adding whether the content goes on top of a parent's files, in place of being all that the volume is to hold
 */
public record WritableMount(
        NodeDiskCommands host, Volume volume, boolean temporary, Duration timeLimit, boolean adding, Events events) {
    /** Mounts the parts, given in order, and formats them first if they are new. */
    public void open(List<Disk> disks, String fileSystem, Optional<Volume> parent, boolean grow) {
        script("open")
                .connecting(disks, volume.id(), host.waitLimit())
                .set("PARENT", parent.map(DatasetTags::writtenId).orElse(""))
                .set("REVISION", parent.isPresent())
                .set("BYTES", Size.gibibytes(volume.sizeGb()).toBytes())
                .set("FILE_SYSTEM", fileSystem)
                .set("UUID", uuid())
                .set("GROW", grow)
                .run(host.shell(), "prepare the volume " + volume.id(), host.timeLimit());
    }

    /** Writes the manifest and the marker. */
    void finish() {
        finish(InputStream::nullInputStream);
    }

    /** The same, given the checksums of some files, which the loader then does not read. */
    void finish(Supplier<InputStream> checksums) {
        events.started("manifest", "Taking checksums on " + host.node());
        String printed = script("finish")
                .using("own")
                .using("users")
                .set("MARKER_LINE", MountPoint.markerLine(volume.id()))
                .run(host.shell(), "write the manifest", timeLimit, checksums);
        String[] totals = printed.strip().split(" ", 2);
        events.finished(
                "manifest",
                "Listed " + MessageText.count(Long.parseLong(totals[0]), "file") + ", "
                        + Size.bytes(Long.parseLong(totals[1])));
    }

    /** Ends the processes that a run of this load left on the loader. */
    void stop() {
        script("stop").using("own").run(host.shell(), "end the earlier run", timeLimit);
    }

    /** The command as it runs in the volume, marked so that {@link #stop} knows its processes. */
    Command inside(Command command) {
        return command.toBuilder()
                .workingDirectory(directory())
                .putEnvironment("FANFLEET_LOAD", directory())
                .timeLimit(timeLimit)
                .build();
    }

    /** Where a script that runs for long says how far it is. */
    String progressFile() {
        return directory() + ".progress";
    }

    private String directory() {
        return "/run/fanfleet/loading/" + uuid();
    }

    RootScript script(String job) {
        return new RootScript(job, host.node())
                .using("manifest")
                .using("work")
                .set("WORK", directory())
                .set("ADDING", adding);
    }

    private UUID uuid() {
        return UUID.nameUUIDFromBytes(volume.id().getBytes(StandardCharsets.UTF_8));
    }
}
