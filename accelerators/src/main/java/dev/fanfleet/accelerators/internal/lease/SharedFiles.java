package dev.fanfleet.accelerators.internal.lease;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFileAttributeView;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Objects;
import java.util.UUID;

/**
 * Creates files and directories that every user can use. Each is prepared under a temporary name and appears with its
 * final mode, so that neither a umask nor a race locks another user out.
 */
final class SharedFiles {
    private static final int STICKY_AND_OPEN = 01777;

    private SharedFiles() {}

    static void ensureDirectory(Path directory) throws IOException {
        if (!Files.exists(directory, LinkOption.NOFOLLOW_LINKS)) {
            Path parent = Files.createDirectories(Objects.requireNonNull(directory.getParent()));
            Path draft = Files.createTempDirectory(parent, ".fanfleet");
            try {
                Files.setAttribute(draft, "unix:mode", STICKY_AND_OPEN, LinkOption.NOFOLLOW_LINKS);
                // A rename can replace an empty directory. This file keeps a competing rename from replacing ours.
                Files.createFile(draft.resolve(".keep"));
                Files.move(draft, directory, StandardCopyOption.ATOMIC_MOVE);
            } catch (IOException e) {
                Files.deleteIfExists(draft.resolve(".keep"));
                Files.deleteIfExists(draft);
                if (!Files.exists(directory, LinkOption.NOFOLLOW_LINKS)) {
                    throw e;
                }
            }
        }
        if (!Files.isDirectory(directory, LinkOption.NOFOLLOW_LINKS)) {
            throw new IOException("it is a symbolic link or a file, not a directory");
        }
    }

    /** Never opens with O_CREAT, which fs.protected_regular refuses for another user's file in a sticky directory. */
    static FileChannel open(Path file, String initialText) throws IOException {
        if (!Files.exists(file, LinkOption.NOFOLLOW_LINKS)) {
            create(file, initialText);
        }
        if (!Files.isRegularFile(file, LinkOption.NOFOLLOW_LINKS)) {
            throw new IOException(file + " is a symbolic link or a special file");
        }
        return FileChannel.open(file, StandardOpenOption.READ, StandardOpenOption.WRITE, LinkOption.NOFOLLOW_LINKS);
    }

    private static void create(Path file, String text) throws IOException {
        Path draft = file.resolveSibling("." + UUID.randomUUID());
        try {
            Files.writeString(draft, text, StandardOpenOption.CREATE_NEW);
            Files.getFileAttributeView(draft, PosixFileAttributeView.class, LinkOption.NOFOLLOW_LINKS)
                    .setPermissions(PosixFilePermissions.fromString("rw-rw-rw-"));
            Files.createLink(file, draft);
        } catch (FileAlreadyExistsException e) {
            // Another process created it first, which is fine.
        } finally {
            Files.deleteIfExists(draft);
        }
    }
}
