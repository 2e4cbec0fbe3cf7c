package dev.fanfleet.accelerators;

import dev.fanfleet.accelerators.internal.lease.LockFile;
import java.util.List;

/** Devices reserved for one holder until this is closed or the holder's process ends. Thread-safe. */
public final class Lease implements AutoCloseable {
    private final Selection selection;
    private final List<LockFile> locks;

    Lease(Selection selection, List<LockFile> locks) {
        this.selection = selection;
        this.locks = List.copyOf(locks);
    }

    /** The devices. */
    public Selection selection() {
        return selection;
    }

    /** Frees the devices. It ends no process that uses them. May be called twice, and on an interrupted thread. */
    @Override
    public void close() {
        locks.forEach(LockFile::close);
    }

    @Override
    public String toString() {
        return "Lease of " + selection.devices();
    }
}
