package dev.fanfleet.oci.storage.internal.load;

import dev.fanfleet.core.InvalidValueException;
import dev.fanfleet.core.OperationInterruptedException;
import dev.fanfleet.core.Size;
import dev.fanfleet.core.internal.event.ByteProgress;
import dev.fanfleet.core.internal.event.Events;
import dev.fanfleet.core.internal.files.DirectoryContentStream;
import dev.fanfleet.core.internal.files.DirectoryWalker;
import dev.fanfleet.core.internal.files.FileEntry;
import dev.fanfleet.core.internal.text.MessageText;
import dev.fanfleet.core.internal.value.Require;
import dev.fanfleet.oci.storage.internal.host.NodeDiskCommands;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.BitSet;
import java.util.Set;
import java.util.function.Predicate;

/**
 * A directory of this machine, as it was when it was scanned.
 *
 * <p>The loader is sent its listing first, and answers with the positions in that listing of what it has already. So a
 * resumed load sends only the rest, and this side keeps one bit for each entry.
 *
 * @param strayLinks how many symbolic links lead out of the directory
 */
public record LocalDirectory(Path root, long bytes, long footprint, long strayLinks, long fingerprint)
        implements ContentSource {
    private static final long BLOCK = 4096;
    private static final long SMALLEST_INODE = 256;

    /** A copy of a mounted dataset has these, and the new dataset gets its own. */
    private static final Predicate<String> OURS = Set.of("./.fanfleet-manifest", "./.fanfleet-dataset")::contains;

    /** Reads the whole tree's names, so that what cannot be loaded is refused before anything is paid for. */
    public static LocalDirectory scan(Path root) {
        Require.that(Files.isDirectory(root), "content", root, "must be a directory on this machine");
        long files = 0;
        long bytes = 0;
        long footprint = 0;
        long strayLinks = 0;
        try (DirectoryWalker walk = new DirectoryWalker(root, OURS)) {
            for (FileEntry entry = walk.next(); entry != null; entry = walk.next()) {
                if (Thread.currentThread().isInterrupted()) {
                    throw new OperationInterruptedException("Interrupted while reading " + root, null);
                }
                if (entry.kind() == FileEntry.Kind.FILE) {
                    if (!Files.isReadable(entry.path())) {
                        throw new AccessDeniedException(entry.path().toString());
                    }
                    files++;
                }
                bytes += entry.dataSize();
                footprint += (entry.dataSize() + BLOCK - 1) / BLOCK * BLOCK + SMALLEST_INODE;
                strayLinks += entry.kind() == FileEntry.Kind.SYMBOLIC_LINK && leadsOut(entry) ? 1 : 0;
            }
            Require.that(files > 0, "content", root, "must hold at least one file");
            return new LocalDirectory(root, bytes, footprint, strayLinks, walk.fingerprint());
        } catch (IOException e) {
            String cause = e instanceof AccessDeniedException ? e.getMessage() + " may not be read" : e.getMessage();
            throw new InvalidValueException("Cannot load " + root + ": " + cause + ". Nothing was created.");
        }
    }

    private static boolean leadsOut(FileEntry link) {
        long depth = link.name().chars().filter(c -> c == '/').count() - 1;
        for (String part : link.target().split("/", -1)) {
            depth += part.equals("..") ? -1 : part.equals(".") || part.isEmpty() ? 0 : 1;
            if (depth < 0) {
                return true;
            }
        }
        return link.target().startsWith("/");
    }

    @Override
    public void fill(WritableMount mount) {
        NodeDiskCommands host = mount.host();
        Events events = mount.events();
        if (strayLinks > 0) {
            events.warning(
                    "copy",
                    "Links are copied as links, so nodes may find nothing behind the "
                            + MessageText.count(strayLinks, "link") + " leading out of " + root);
        }
        String runs = mount.script("compare")
                .set("FOOTPRINT", footprint)
                .run(
                        host.shell(),
                        "copy " + root,
                        mount.timeLimit(),
                        () -> DirectoryContentStream.listing(root, OURS, fingerprint));
        BitSet present = positions(runs);
        String resumed = present.isEmpty() ? "" : ", less what is there already";
        events.started("copy", "Sending " + Size.bytes(bytes) + " from " + root + " to " + host.node() + resumed);
        try (SentChecksums sent = new SentChecksums(events)) {
            mount.script("receive")
                    .run(
                            host.shell(),
                            "copy " + root,
                            mount.timeLimit(),
                            () -> DirectoryContentStream.archive(
                                    root,
                                    OURS,
                                    fingerprint,
                                    present,
                                    new ByteProgress(events, "copy", bytes),
                                    sent.begin()));
            events.finished("copy", "Copied " + root);
            mount.finish(sent::read);
        }
    }

    /** Reads lines of "first end". The first is only a heading, or a fragment if the output was cut. */
    private static BitSet positions(String runs) {
        BitSet positions = new BitSet();
        runs.lines()
                .skip(1)
                .map(run -> run.split(" ", 2))
                .forEach(run -> positions.set(Integer.parseInt(run[0]), Integer.parseInt(run[1])));
        return positions;
    }
}
