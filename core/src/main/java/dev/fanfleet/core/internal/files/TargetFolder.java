package dev.fanfleet.core.internal.files;

import java.io.IOException;
import java.io.OutputStream;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Where a download lands. Whatever names and links the host sends, nothing is written outside it. */
final class TargetFolder {
    /** Writes a file's content. */
    interface Content {
        void writeTo(OutputStream out) throws IOException;
    }

    private final Path root;

    TargetFolder(Path root) throws IOException {
        createIfMissing(root);
        this.root = root.toRealPath();
    }

    /** For a file that the caller named. */
    static void prepareForFile(Path file) throws IOException {
        if (Files.isDirectory(file)) {
            throw new IOException(file + " is a folder. Name the file that is to be written");
        } else if (Files.exists(file) && !Files.isRegularFile(file)) {
            throw new IOException(file + " is a device, pipe or socket");
        }
        createIfMissing(Objects.requireNonNull(file.getParent()));
    }

    /** For a folder that the caller named, which may be a link. */
    private static void createIfMissing(Path folder) throws IOException {
        if (!Files.exists(folder, LinkOption.NOFOLLOW_LINKS)) {
            Files.createDirectories(folder);
        } else if (!Files.isDirectory(folder)) {
            throw new IOException(folder + " is not a folder");
        }
    }

    /** The place of a raw name, whose parent must be a real folder in here. */
    Path resolve(String name) throws IOException {
        if (!name.startsWith("./")
                || Stream.of(name.substring(2).split("/", -1)).anyMatch(part -> part.matches("\\.{0,2}"))) {
            throw new IOException("the host listed " + RawName.toText(name) + ", which leads out of the folder");
        }
        Path path = root.resolve(RawName.toPath(name.substring(2)));
        Path parent = Objects.requireNonNull(path.getParent());
        if (!parent.toRealPath().equals(parent)) {
            throw new IOException(parent + " is a symbolic link, and nothing is written through one");
        } else if (!Files.isDirectory(parent)) { // a link could replace it before the file is written
            throw new IOException(parent + " is not a folder");
        }
        return path;
    }

    static void createFolder(Path path, RemoteListing.Entry entry) throws IOException {
        if (Files.notExists(path, LinkOption.NOFOLLOW_LINKS)) {
            Files.createDirectory(path, PosixFilePermissions.asFileAttribute(permissions(entry.mode() | 0700)));
        } else if (!Files.isDirectory(path, LinkOption.NOFOLLOW_LINKS)) {
            throw new IOException(path + " is a file or a symbolic link, where the host has a folder");
        }
    }

    static void createLink(Path path, RemoteListing.Entry entry) throws IOException {
        replace(path, temporary -> Files.createSymbolicLink(temporary, RawName.toPath(entry.linkTarget())));
    }

    static void createFile(Path path, RemoteListing.Entry entry, Content content) throws IOException {
        replace(path, temporary -> {
            Files.createFile(temporary, PosixFilePermissions.asFileAttribute(permissions(entry.mode() | 0600)));
            try (OutputStream out = Files.newOutputStream(temporary)) {
                content.writeTo(out);
            }
            long millis = new BigDecimal(entry.modified()).movePointRight(3).longValue();
            Files.setLastModifiedTime(temporary, FileTime.fromMillis(millis));
        });
    }

    private interface Creation {
        void at(Path temporary) throws IOException;
    }

    /** A reader sees the old file or the whole new one. */
    private static void replace(Path path, Creation creation) throws IOException {
        if (Files.isDirectory(path, LinkOption.NOFOLLOW_LINKS)) {
            throw new IOException(path + " is a folder, where the host has a file");
        }
        Path temporary = path.resolveSibling(".fanfleet-download-" + UUID.randomUUID());
        try {
            creation.at(temporary);
            Files.move(temporary, path, StandardCopyOption.ATOMIC_MOVE);
        } finally {
            Files.deleteIfExists(temporary);
        }
    }

    private static Set<PosixFilePermission> permissions(int mode) {
        return PosixFilePermissions.fromString(IntStream.range(0, 9)
                .mapToObj(bit -> (mode & (0400 >> bit)) == 0 ? "-" : "rwx".substring(bit % 3, bit % 3 + 1))
                .collect(Collectors.joining()));
    }
}
