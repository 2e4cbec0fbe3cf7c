package dev.fanfleet.core.internal.files;

import dev.fanfleet.core.FanfleetException;
import java.io.IOException;
import java.io.OutputStream;
import java.math.BigInteger;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.DigestOutputStream;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.function.Predicate;

/** Tells whether two uploads would give the same files. Times, and the order of a folder's entries, do not count. */
public final class ContentDigest {
    private static final int OWNER_MAY_EXECUTE = 0100;

    private ContentDigest() {}

    /** The digest of a file, or of a folder's content without the excluded names. */
    public static String of(Path source, Predicate<String> excluded) {
        BigInteger combined = BigInteger.ZERO;
        try (DirectoryWalker walk = new DirectoryWalker(source.toRealPath(), excluded)) {
            for (FileEntry entry = walk.next(); entry != null; entry = walk.next()) {
                combined = combined.xor(new BigInteger(1, of(entry)));
            }
        } catch (IOException e) {
            throw new FanfleetException("Cannot read " + source + ": " + e, e);
        }
        return combined.toString(16);
    }

    /** The SHA-256 of a text, in hexadecimal. */
    public static String of(String text) {
        return HexFormat.of().formatHex(sha256().digest(text.getBytes(StandardCharsets.UTF_8)));
    }

    private static byte[] of(FileEntry entry) throws IOException {
        MessageDigest digest = sha256();
        String kind = switch (entry.kind()) {
            case FILE, HARD_LINK -> (entry.mode() & OWNER_MAY_EXECUTE) == 0 ? "file" : "program";
            case SYMBOLIC_LINK -> "link to " + entry.target();
            case DIRECTORY -> "folder";
        };
        digest.update((entry.name() + "\0" + kind + "\0").getBytes(StandardCharsets.ISO_8859_1));
        if (entry.kind() == FileEntry.Kind.FILE || entry.kind() == FileEntry.Kind.HARD_LINK) {
            Files.copy(entry.path(), new DigestOutputStream(OutputStream.nullOutputStream(), digest));
        }
        return digest.digest();
    }

    private static MessageDigest sha256() {
        try {
            return MessageDigest.getInstance("SHA-256");
        } catch (NoSuchAlgorithmException e) {
            throw new AssertionError("Every JDK has SHA-256", e);
        }
    }
}
