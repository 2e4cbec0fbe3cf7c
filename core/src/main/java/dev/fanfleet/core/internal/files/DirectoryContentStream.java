package dev.fanfleet.core.internal.files;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.BitSet;
import java.util.function.LongConsumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * A directory as bytes that are made as they are read: its listing, or a tar archive. Reading fails, in place of
 * ending, if the directory is no longer the one that had the given fingerprint.
 */
public final class DirectoryContentStream extends InputStream {
    /** Sees the data of each regular file that goes into an archive, and then its entry. */
    public interface Observer {
        Observer NONE = new Observer() {};

        default void data(byte[] buffer, int offset, int length) {}

        default void ended(FileEntry file) {}
    }

    private final Path root;
    private final Predicate<String> excluded;
    private final long fingerprint;
    private final boolean archive;
    private final BitSet skipped;
    private final LongConsumer progress;
    private final Observer observer;

    private @Nullable DirectoryWalker walk;
    private int index;
    private boolean ended;
    private ByteArrayInputStream pending = new ByteArrayInputStream(new byte[0]);
    private @Nullable FileEntry file;
    private InputStream data = InputStream.nullInputStream();
    private long remaining;

    private DirectoryContentStream(
            Path root,
            Predicate<String> excluded,
            long fingerprint,
            boolean archive,
            BitSet skipped,
            LongConsumer progress,
            Observer observer) {
        this.root = root;
        this.excluded = excluded;
        this.fingerprint = fingerprint;
        this.archive = archive;
        this.skipped = skipped;
        this.progress = progress;
        this.observer = observer;
    }

    public static InputStream listing(Path root, Predicate<String> excluded, long fingerprint) {
        return new DirectoryContentStream(root, excluded, fingerprint, false, new BitSet(), bytes -> {}, Observer.NONE);
    }

    /** Leaves out the entries at the skipped positions of the listing. Their bytes count as progress too. */
    public static InputStream archive(
            Path root, Predicate<String> excluded, long fingerprint, BitSet skipped, LongConsumer progress) {
        return archive(root, excluded, fingerprint, skipped, progress, Observer.NONE);
    }

    public static InputStream archive(
            Path root,
            Predicate<String> excluded,
            long fingerprint,
            BitSet skipped,
            LongConsumer progress,
            Observer observer) {
        return new DirectoryContentStream(root, excluded, fingerprint, true, skipped, progress, observer);
    }

    @Override
    public int read() throws IOException {
        byte[] one = new byte[1];
        return read(one, 0, 1) < 0 ? -1 : one[0] & 0xff;
    }

    /** Fills the buffer, so that small files do not cost a write each. */
    @Override
    public int read(byte[] buffer, int offset, int length) throws IOException {
        int filled = 0;
        while (filled < length) {
            if (pending.available() > 0) {
                filled += pending.read(buffer, offset + filled, length - filled);
            } else if (file != null) {
                filled += readFile(file, buffer, offset + filled, length - filled);
            } else if (ended) {
                return filled == 0 ? -1 : filled;
            } else {
                advance();
            }
        }
        return filled;
    }

    private int readFile(FileEntry entry, byte[] buffer, int offset, int length) throws IOException {
        int wanted = (int) Math.min(length, remaining);
        if (data.readNBytes(buffer, offset, wanted) < wanted) {
            throw new IOException(entry.path() + " shrank while it was being copied");
        }
        remaining -= wanted;
        progress.accept(wanted);
        observer.data(buffer, offset, wanted);
        if (remaining == 0) {
            data.close();
            entry.requireUnchanged();
            observer.ended(entry);
            pending = new ByteArrayInputStream(TarHeader.padding(entry.size()));
            file = null;
        }
        return wanted;
    }

    private void advance() throws IOException {
        if (walk == null) {
            walk = new DirectoryWalker(root, excluded);
        }
        FileEntry entry = walk.next();
        if (entry == null) {
            if (walk.fingerprint() != fingerprint) {
                throw new IOException(root + " changed while it was being copied");
            }
            pending = new ByteArrayInputStream(new byte[archive ? 2 * TarHeader.BLOCK : 0]);
            ended = true;
        } else if (skipped.get(index++)) {
            progress.accept(entry.dataSize());
        } else {
            pending = new ByteArrayInputStream(archive ? TarHeader.of(entry) : entry.listing());
            if (archive && entry.dataSize() > 0) {
                data = Files.newInputStream(entry.path(), LinkOption.NOFOLLOW_LINKS);
                remaining = entry.size();
                file = entry;
            } else if (entry.kind() == FileEntry.Kind.FILE) {
                observer.ended(entry);
            }
        }
    }

    @Override
    public void close() throws IOException {
        data.close();
        if (walk != null) {
            walk.close();
        }
    }
}
