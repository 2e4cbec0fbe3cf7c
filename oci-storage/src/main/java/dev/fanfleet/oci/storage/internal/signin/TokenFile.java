package dev.fanfleet.oci.storage.internal.signin;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.fanfleet.core.internal.text.Invisible;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Optional;

/** A token in a file that other programs rewrite. Thread-safe. */
final class TokenFile {
    private static final int LARGEST_FILE = 1 << 16;

    private final Path path;
    private String stored = "";
    private String token = "";

    TokenFile(Path path) {
        this.path = path;
    }

    /** The newest token. It stays the same while the file is missing or empty, as it is during a rewrite. */
    synchronized Optional<String> token() {
        String now = read();
        if (!now.isEmpty() && !now.equals(stored)) {
            stored = now;
            token = now;
        }
        return Optional.of(token).filter(text -> !text.isEmpty());
    }

    /** Replaces {@code old}, unless another program already has. The new token counts even if it cannot be stored. */
    synchronized void replace(String old, String renewed) throws IOException {
        if (token().equals(Optional.of(old))) {
            token = renewed;
            Path target = path.toRealPath();
            Path temporary = Files.createTempFile(target.getParent(), "token", null); // for its owner alone
            try {
                Files.move(Files.writeString(temporary, renewed), target, StandardCopyOption.ATOMIC_MOVE);
            } finally {
                Files.deleteIfExists(temporary);
            }
        }
    }

    private String read() {
        try (InputStream in = Files.newInputStream(path)) {
            return Invisible.remove(new String(in.readNBytes(LARGEST_FILE), UTF_8))
                    .replaceAll("\\s", "");
        } catch (IOException e) {
            return "";
        }
    }
}
