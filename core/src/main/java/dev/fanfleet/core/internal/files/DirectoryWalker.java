package dev.fanfleet.core.internal.files;

import static java.util.Objects.requireNonNull;

import java.io.Closeable;
import java.io.IOException;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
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
    private static final String BASIC = "isDirectory,isSymbolicLink,isRegularFile,size,lastModifiedTime";
    private static final String UNIX = "unix:mode,nlink,fileKey," + BASIC;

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

    /** Reads all attributes in one call, since a large tree's time goes into these. */
    private FileEntry describe(Path path, String name) throws IOException {
        Map<String, Object> attributes = Files.readAttributes(path, unix ? UNIX : BASIC, LinkOption.NOFOLLOW_LINKS);
        long modified = FileEntry.seconds((FileTime) requireNonNull(attributes.get("lastModifiedTime")));
        boolean directory = Boolean.TRUE.equals(attributes.get("isDirectory"));
        // The owner can always write, so that a copy can be filled and replaced.
        int mode = ((int) attributes.getOrDefault("mode", directory ? 055 : 044) & 0777) | (directory ? 0700 : 0600);
        if (directory) {
            enter(path, name);
            return new FileEntry(path, name, FileEntry.Kind.DIRECTORY, 0, modified, mode, "");
        }
        if (Boolean.TRUE.equals(attributes.get("isSymbolicLink"))) {
            String target = RawName.of(Files.readSymbolicLink(path));
            return new FileEntry(path, name, FileEntry.Kind.SYMBOLIC_LINK, 0, modified, mode, target);
        }
        if (!Boolean.TRUE.equals(attributes.get("isRegularFile"))) {
            throw new IOException(
                    path + " is a device, pipe or socket, and only files, folders and links can be copied");
        }
        long size = (long) requireNonNull(attributes.get("size"));
        boolean linked = (int) attributes.getOrDefault("nlink", 1) > 1;
        String first = linked ? firstNames.putIfAbsent(requireNonNull(attributes.get("fileKey")), name) : null;
        return first == null
                ? new FileEntry(path, name, FileEntry.Kind.FILE, size, modified, mode, "")
                : new FileEntry(path, name, FileEntry.Kind.HARD_LINK, size, modified, mode, first);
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
