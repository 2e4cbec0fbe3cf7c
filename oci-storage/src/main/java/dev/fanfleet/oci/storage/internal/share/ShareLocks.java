package dev.fanfleet.oci.storage.internal.share;

import dev.fanfleet.oci.storage.internal.share.label.ShareId;
import dev.fanfleet.oci.storage.internal.work.StorageServices;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;

/** Makes the operations on each share take turns, in the order of their calls. Thread-safe. */
public final class ShareLocks {
    /** For each share, the thread whose turn it is and then those that wait. */
    private final Map<ShareId, List<Thread>> queues = new HashMap<>();

    /** Waits for the earlier operations on the share, then runs this one. A thread that has the turn keeps it. */
    public <T> T withLock(StorageServices services, ShareId share, Supplier<T> operation) {
        Thread self = Thread.currentThread();
        join(share, self);
        try {
            if (!isFirst(share, self)) {
                String what = "another operation on the share " + share.name() + " to end";
                services.events().started("wait", "Waiting for " + what);
                services.await(what, () -> Optional.of(self).filter(thread -> isFirst(share, thread)));
                services.events().finished("wait", "The share " + share.name() + " is free");
            }
            return operation.get();
        } finally {
            leave(share, self);
        }
    }

    private synchronized void join(ShareId share, Thread thread) {
        queues.computeIfAbsent(share, key -> new ArrayList<>()).add(thread);
    }

    private synchronized boolean isFirst(ShareId share, Thread thread) {
        return queues.getOrDefault(share, List.of()).indexOf(thread) == 0;
    }

    private synchronized void leave(ShareId share, Thread thread) {
        queues.computeIfPresent(share, (key, queue) -> {
            queue.remove(queue.lastIndexOf(thread));
            return queue.isEmpty() ? null : queue;
        });
    }
}
