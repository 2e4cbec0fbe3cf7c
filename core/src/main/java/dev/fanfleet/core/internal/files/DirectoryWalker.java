package dev.fanfleet.core.internal.files;

import java.io.Closeable;
import java.io.IOException;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.PosixFileAttributes;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * One pass over a directory, parents first, following no link. It remembers only the folders that it is in, and the
 * names of files that have several.
 */
public final class DirectoryWalker implements Closeable {
    private record Folder(String name, Closeable stream, Iterator<Path> children) {}

    private final Deque<Folder> folders = new ArrayDeque<>();
    private final Map<Object, String> firstNames = new HashMap<>();
    private final CRC32C fingerprint = new CRC32C();
    private final boolean unix;
    private final Predicate<String> excluded;

    /** {@code excluded} picks entries by their raw name. An excluded folder is not entered. A file as the root is the one entry. */
    public DirectoryWalker(Path root, Predicate<String> excluded) throws IOException {
        this.excluded = excluded;
        this.unix = root.getFileSystem().supportedFileAttributeViews().contains("unix");
        if (Files.isRegularFile(root)) {
            folders.addLast(new Folder(".", () -> {}, List.of(root).iterator()));
        } else {
            enter(root, ".");
        }
    }

    /** The next entry, or null at the end. */
    public @Nullable FileEntry next() throws IOException {
        try {
            while (!folders.isEmpty()) {
                Folder folder = folders.getLast();
                if (!folder.children().hasNext()) {
                    folders.removeLast().stream().close();
                    continue;
                }
                Path path = folder.children().next();
                String name = folder.name() + "/" + RawName.of(path.getFileName());
                if (!excluded.test(name)) {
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
    public long fingerprint() {
        return fingerprint.getValue();
    }

    private FileEntry describe(Path path, String name) throws IOException {
        Class<? extends BasicFileAttributes> view = unix ? PosixFileAttributes.class : BasicFileAttributes.class;
        BasicFileAttributes attributes = Files.readAttributes(path, view, LinkOption.NOFOLLOW_LINKS);
        long modified = FileEntry.seconds(attributes);
        int mode = mode(attributes);
        if (attributes.isDirectory()) {
            enter(path, name);
            return new FileEntry(path, name, FileEntry.Kind.DIRECTORY, 0, modified, mode, "");
        }
        if (attributes.isSymbolicLink()) {
            String target = RawName.of(Files.readSymbolicLink(path));
            return new FileEntry(path, name, FileEntry.Kind.SYMBOLIC_LINK, 0, modified, mode, target);
        }
        if (!attributes.isRegularFile()) {
            throw new IOException(
                    path + " is a device, pipe or socket, and only files, folders and links can be copied");
        }
        boolean linked = unix && (int) Files.getAttribute(path, "unix:nlink", LinkOption.NOFOLLOW_LINKS) > 1;
        String first = linked ? firstNames.putIfAbsent(attributes.fileKey(), name) : null;
        return first == null
                ? new FileEntry(path, name, FileEntry.Kind.FILE, attributes.size(), modified, mode, "")
                : new FileEntry(path, name, FileEntry.Kind.HARD_LINK, attributes.size(), modified, mode, first);
    }

    /** The owner can always write, so that a copy can be filled and replaced. */
    private static int mode(BasicFileAttributes attributes) {
        int mode = attributes.isDirectory() ? 0700 : 0600;
        if (!(attributes instanceof PosixFileAttributes posix)) {
            return mode | (attributes.isDirectory() ? 055 : 044);
        }
        String letters = PosixFilePermissions.toString(posix.permissions());
        return mode | Integer.parseInt(letters.replaceAll("[rwx]", "1").replace('-', '0'), 2);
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
