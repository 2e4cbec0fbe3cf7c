package dev.fanfleet.oci.storage.internal.load;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;

/**
 * A file, folder or link of a local directory. Names are raw: one {@code char} for each byte that the disk holds.
 *
 * @param name the path from the top, starting with "./"
 * @param target where a symbolic link leads, or the name that a hard link repeats; otherwise empty
 */
record FileEntry(Path path, String name, Kind kind, long size, long modified, boolean executable, String target) {
    enum Kind {
        FILE,
        HARD_LINK,
        SYMBOLIC_LINK,
        DIRECTORY
    }

    /** The record that the loader's {@code list_entries} prints for a whole copy of this entry. */
    byte[] listing() {
        String details = switch (kind) {
            case FILE, HARD_LINK -> "f " + size + " " + modified;
            case SYMBOLIC_LINK -> "l " + target;
            case DIRECTORY -> "d ";
        };
        return (name + "//" + details + "\0").getBytes(StandardCharsets.ISO_8859_1);
    }

    /** The bytes of data that sending this entry takes. */
    long dataSize() {
        return kind == Kind.FILE ? size : 0;
    }

    void requireUnchanged() throws IOException {
        BasicFileAttributes now = Files.readAttributes(path, BasicFileAttributes.class, LinkOption.NOFOLLOW_LINKS);
        if (now.size() != size || seconds(now) != modified) {
            throw new IOException(path + " changed while it was being copied");
        }
    }

    static long seconds(BasicFileAttributes attributes) {
        return Math.max(0, attributes.lastModifiedTime().toInstant().getEpochSecond());
    }

    /** The bytes of a path. {@code toString} loses those that the JVM's locale cannot decode; a URI keeps them. */
    static String raw(Path path) {
        String text = path.toString();
        if (text.chars().allMatch(c -> c < 0x80 && c != '?')) {
            return text.replace(path.getFileSystem().getSeparator(), "/");
        }
        if (!path.getFileSystem().getSeparator().equals("/")) {
            byte[] utf8 = text.replace('\\', '/').getBytes(StandardCharsets.UTF_8);
            return new String(utf8, StandardCharsets.ISO_8859_1);
        }
        String encoded = path.getFileSystem().getPath("/").resolve(path).toUri().getRawPath();
        // A URI gains a slash if its path happens to be a directory.
        int end = encoded.endsWith("/") && !text.endsWith("/") ? encoded.length() - 1 : encoded.length();
        StringBuilder raw = new StringBuilder();
        int at = path.isAbsolute() ? 0 : 1;
        while (at < end) {
            boolean escaped = encoded.charAt(at) == '%';
            raw.append(escaped ? (char) Integer.parseInt(encoded, at + 1, at + 3, 16) : encoded.charAt(at));
            at += escaped ? 3 : 1;
        }
        return raw.toString();
    }
}
