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
 * An exclusive lock on a file, which the operating system frees when the process ends.
 *
 * <p>The system also frees it when the process closes <em>any</em> descriptor of that file, so nobody else in this
 * JVM may so much as open it. A second file, the guard, sees to that: the JVM keeps one table of locks for all class
 * loaders and refuses an overlapping one. The guard's lock is shared, so it hinders no other process, and it does no
 * harm when the system drops it.
 */
public final class LockFile implements AutoCloseable {
    private static final Logger log = LoggerFactory.getLogger(LockFile.class);

    /** Keeps the garbage collector from closing the files of a lease whose holder kept only its selection. */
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

    /** Leaves this process's name for those who find the file locked. */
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
