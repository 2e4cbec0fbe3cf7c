package dev.fanfleet.core.internal.files;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.FileTime;

/**
 * A file, folder or link of a local directory. Names are raw: one {@code char} for each byte that the disk holds.
 *
 * @param name the path from the top, starting with "./"
 * @param mode the nine permission bits
 * @param target where a symbolic link leads, or the name that a hard link repeats; otherwise empty
 */
public record FileEntry(Path path, String name, Kind kind, long size, long modified, int mode, String target) {
    public enum Kind {
        FILE,
        HARD_LINK,
        SYMBOLIC_LINK,
        DIRECTORY
    }

    /** The record that the loader's {@code list_entries} prints for a whole copy of this entry. */
    byte[] listing() {
        String details = switch (kind) {
            case FILE, HARD_LINK -> ((mode & 0111) == 0 ? "f - " : "f x ") + size + " " + modified;
            case SYMBOLIC_LINK -> "l " + target;
            case DIRECTORY -> "d ";
        };
        return (name + "//" + details + "\0").getBytes(StandardCharsets.ISO_8859_1);
    }

    /** The bytes of data that sending this entry takes. */
    public long dataSize() {
        return kind == Kind.FILE ? size : 0;
    }

    void requireUnchanged() throws IOException {
        BasicFileAttributes now = Files.readAttributes(path, BasicFileAttributes.class, LinkOption.NOFOLLOW_LINKS);
        if (now.size() != size || seconds(now.lastModifiedTime()) != modified) {
            throw new IOException(path + " changed while it was being copied");
        }
    }

    static long seconds(FileTime time) {
        return Math.max(0, time.toInstant().getEpochSecond());
    }
}
