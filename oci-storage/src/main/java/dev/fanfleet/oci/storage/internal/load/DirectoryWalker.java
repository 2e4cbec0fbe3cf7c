package dev.fanfleet.oci.storage.internal.load;

import java.io.Closeable;
import java.io.IOException;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.PosixFileAttributes;
import java.nio.file.attribute.PosixFilePermission;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Iterator;
import java.util.Map;
import java.util.Set;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * One pass over a directory, parents first, following no link. It remembers only the folders that it is in, and the
 * names of files that have several.
 */
final class DirectoryWalker implements Closeable {
    /** A copy of a mounted dataset has these, and the new dataset gets its own. */
    private static final Set<String> OURS = Set.of("./.fanfleet-manifest", "./.fanfleet-dataset");

    private record Folder(String name, DirectoryStream<Path> stream, Iterator<Path> children) {}

    private final Deque<Folder> folders = new ArrayDeque<>();
    private final Map<Object, String> firstNames = new HashMap<>();
    private final CRC32C fingerprint = new CRC32C();
    private final boolean unix;

    DirectoryWalker(Path root) throws IOException {
        this.unix = root.getFileSystem().supportedFileAttributeViews().contains("unix");
        enter(root, ".");
    }

    /** The next entry, or null at the end. */
    @Nullable
    FileEntry next() throws IOException {
        try {
            while (!folders.isEmpty()) {
                Folder folder = folders.getLast();
                if (!folder.children().hasNext()) {
                    folders.removeLast().stream().close();
                    continue;
                }
                Path path = folder.children().next();
                String name = folder.name() + "/" + FileEntry.raw(path.getFileName());
                if (!OURS.contains(name)) {
                    FileEntry entry = describe(path, name);
                    fingerprint.update(entry.listing());
                    return entry;
                }
            }
            return null;
        } catch (DirectoryIteratorException e) {
            throw e.getCause();
        }
    }

    /** Differs between two passes that saw other entries, or saw them in another order. */
    long fingerprint() {
        return fingerprint.getValue();
    }

    private FileEntry describe(Path path, String name) throws IOException {
        Class<? extends BasicFileAttributes> view = unix ? PosixFileAttributes.class : BasicFileAttributes.class;
        BasicFileAttributes attributes = Files.readAttributes(path, view, LinkOption.NOFOLLOW_LINKS);
        long modified = FileEntry.seconds(attributes);
        if (attributes.isDirectory()) {
            enter(path, name);
            return new FileEntry(path, name, FileEntry.Kind.DIRECTORY, 0, modified, true, "");
        }
        if (attributes.isSymbolicLink()) {
            String target = FileEntry.raw(Files.readSymbolicLink(path));
            return new FileEntry(path, name, FileEntry.Kind.SYMBOLIC_LINK, 0, modified, true, target);
        }
        if (!attributes.isRegularFile()) {
            throw new IOException(
                    path + " is a device, pipe or socket, and a dataset holds only files, folders and links");
        }
        boolean executable = attributes instanceof PosixFileAttributes posix
                && posix.permissions().contains(PosixFilePermission.OWNER_EXECUTE);
        boolean linked = unix && (int) Files.getAttribute(path, "unix:nlink", LinkOption.NOFOLLOW_LINKS) > 1;
        String first = linked ? firstNames.putIfAbsent(attributes.fileKey(), name) : null;
        return first == null
                ? new FileEntry(path, name, FileEntry.Kind.FILE, attributes.size(), modified, executable, "")
                : new FileEntry(path, name, FileEntry.Kind.HARD_LINK, attributes.size(), modified, executable, first);
    }

    @SuppressWarnings("StreamResourceLeak") // closed on leaving the folder, or with the walk
    private void enter(Path path, String name) throws IOException {
        DirectoryStream<Path> stream = Files.newDirectoryStream(path);
        folders.addLast(new Folder(name, stream, stream.iterator()));
    }

    @Override
    public void close() throws IOException {
        while (!folders.isEmpty()) {
            folders.removeLast().stream().close();
        }
    }
}
