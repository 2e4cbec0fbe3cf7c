package dev.fanfleet.accelerators.internal.lease;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * An exclusive lock on a file, which the operating system releases when the process ends.
 *
 * <p>POSIX also releases the lock when the process closes <em>any</em> descriptor of the file, so no other code in this
 * JVM may even open it. A second file, the guard, ensures that: the JVM keeps one lock table for all class loaders, and
 * rejects a second lock on the guard. The guard's lock is a shared one, so it blocks no other process, and losing it at
 * the operating system's level does no harm.
 */
public final class LockFile implements AutoCloseable {
    private static final Logger log = LoggerFactory.getLogger(LockFile.class);

    /** Keeps the garbage collector from closing the files when the holder has kept the selection but not the lease. */
    private static final Set<LockFile> OPEN = ConcurrentHashMap.newKeySet();

    private final Path path;
    private final List<FileChannel> channels = new ArrayList<>();
    private boolean held;
    private String holder = "this process";

    private LockFile(Path path) {
        this.path = path;
    }

    /** Tries once. Close the result whether or not it is {@link #held}. */
    static LockFile attempt(Path path) throws IOException {
        LockFile file = new LockFile(path);
        OPEN.add(file);
        try {
            file.lock();
            return file;
        } catch (IOException | RuntimeException e) {
            file.close();
            throw e;
        }
    }

    private synchronized void lock() throws IOException {
        try {
            if (open(path.resolveSibling(path.getFileName() + ".guard")).tryLock(0, Long.MAX_VALUE, true) == null) {
                throw new IOException("another program has locked the guard of " + path);
            }
        } catch (OverlappingFileLockException e) {
            return;
        }
        FileChannel channel = open(path);
        held = channel.tryLock() != null;
        holder = LeaseFormat.readHolder(path, channel);
    }

    private FileChannel open(Path file) throws IOException {
        FileChannel channel = SharedFiles.open(file, LeaseFormat.HEADER);
        channels.add(0, channel);
        return channel;
    }

    synchronized boolean held() {
        return held;
    }

    /** Who has the lock, if this attempt did not get it. */
    synchronized String holder() {
        return holder;
    }

    /** Writes this process's id and user into the file, for others who find it locked. */
    synchronized void sign() throws IOException {
        LeaseFormat.writeHolder(channels.get(0));
    }

    /** Closes the guard last. */
    @Override
    public synchronized void close() {
        for (FileChannel channel : channels) {
            try {
                channel.close();
            } catch (IOException e) {
                log.warn("Cannot close {}: {}", path, e.toString());
            }
        }
        channels.clear();
        held = false;
        OPEN.remove(this);
    }
}
