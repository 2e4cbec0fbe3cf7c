package dev.fanfleet.oci.storage.internal.load;

import dev.fanfleet.core.internal.event.Events;
import dev.fanfleet.core.internal.files.DirectoryContentStream;
import dev.fanfleet.core.internal.files.FileEntry;
import java.io.BufferedOutputStream;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.ClosedByInterruptException;
import java.nio.channels.SeekableByteChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.StandardOpenOption;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/**
 * Takes the checksums of files while they are sent, so that the loader need not read them again, and the manifest describes the
 * bytes as they left. The records are those of {@code finish.sh}, and wait in a temporary file. Where that cannot be written
 * there are none, and the loader takes all checksums itself.
 */
final class SentChecksums implements DirectoryContentStream.Observer, AutoCloseable {
    private static final int BUFFER = 65_536;

    private final Events events;
    private final MessageDigest digest = sha256();
    private @Nullable SeekableByteChannel file;
    private OutputStream records = OutputStream.nullOutputStream();

    SentChecksums(Events events) {
        this.events = events;
    }

    /** Forgets all that was sent so far. */
    SentChecksums begin() {
        close();
        digest.reset();
        try {
            SeekableByteChannel opened = Files.newByteChannel(
                    Files.createTempFile("fanfleet-checksums-", ""),
                    StandardOpenOption.READ,
                    StandardOpenOption.WRITE,
                    StandardOpenOption.DELETE_ON_CLOSE);
            file = opened;
            records = new BufferedOutputStream(Channels.newOutputStream(opened), BUFFER);
        } catch (IOException e) {
            giveUp(e);
        }
        return this;
    }

    @Override
    public void data(byte[] buffer, int offset, int length) {
        digest.update(buffer, offset, length);
    }

    @Override
    public void ended(FileEntry sent) {
        String record =
                "# size " + sent.size() + "\n" + HexFormat.of().formatHex(digest.digest()) + "  " + sent.name() + "\0";
        try {
            records.write(record.getBytes(StandardCharsets.ISO_8859_1));
        } catch (IOException e) {
            giveUp(e);
        }
    }

    /** All records, from the start. */
    InputStream read() {
        try {
            records.flush();
            if (file != null) {
                return new FilterInputStream(Channels.newInputStream(file.position(0))) {
                    @Override
                    public void close() {} // they may be read again
                };
            }
        } catch (IOException e) {
            giveUp(e);
        }
        return InputStream.nullInputStream();
    }

    @Override
    public void close() {
        records = OutputStream.nullOutputStream();
        SeekableByteChannel opened = file;
        file = null;
        try {
            if (opened != null) {
                opened.close();
            }
        } catch (IOException e) {
            events.warning("copy", "A temporary file of checksums may be left: " + e.getMessage());
        }
    }

    private void giveUp(IOException cause) {
        close();
        if (cause instanceof ClosedByInterruptException) {
            return; // the load is ending
        }
        events.warning(
                "copy",
                "The loader will read every file again, as checksums cannot be kept in java.io.tmpdir: "
                        + cause.getMessage());
    }

    private static MessageDigest sha256() {
        try {
            return MessageDigest.getInstance("SHA-256");
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException(e);
        }
    }
}
