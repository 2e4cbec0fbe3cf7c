package dev.fanfleet.core.internal.files;

import dev.fanfleet.core.internal.text.MessageText;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.stream.Collectors;

/** File names with one {@code char} for each byte that the disk holds, which no locale can damage. */
final class RawName {
    private RawName() {}

    /** The bytes of a path. {@code toString} loses those that the JVM's locale cannot decode; a URI keeps them. */
    static String of(Path path) {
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

    static String of(String text) {
        return new String(text.getBytes(StandardCharsets.UTF_8), StandardCharsets.ISO_8859_1);
    }

    /** For messages. */
    static String toText(String raw) {
        return MessageText.visible(new String(raw.getBytes(StandardCharsets.ISO_8859_1), StandardCharsets.UTF_8));
    }

    /** The path with exactly these bytes, relative unless they start with a slash. */
    static Path toPath(String raw) {
        String escaped = raw.replaceAll("^/+", "")
                .replaceAll("/+", "/")
                .chars()
                .mapToObj(c -> c == '/' ? "/" : "%" + HexFormat.of().toHexDigits((byte) c))
                .collect(Collectors.joining());
        Path absolute = Path.of(URI.create("file:///" + escaped));
        return raw.startsWith("/") ? absolute : absolute.subpath(0, absolute.getNameCount());
    }
}
