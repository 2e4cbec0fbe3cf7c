package dev.fanfleet.oci.storage;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.concurrent.Semaphore;
import java.util.function.LongConsumer;

/** Runs tasks side by side in virtual time. Only one runs at any moment, until it sleeps, so a run can be repeated. */
final class VirtualTimeScheduler {
    private record Sleeper(long until, int order, Semaphore wake) {}

    private final PriorityQueue<Sleeper> sleepers =
            new PriorityQueue<>(Comparator.comparingLong(Sleeper::until).thenComparingInt(Sleeper::order));
    private final LongConsumer setClock;
    private int order;

    VirtualTimeScheduler(LongConsumer setClock) {
        this.setClock = setClock;
    }

    /** Returns when all tasks have ended, and throws the first failure. */
    void run(long now, Runnable... tasks) {
        List<Throwable> failures = new ArrayList<>();
        Semaphore ended = new Semaphore(0);
        for (Runnable task : tasks) {
            Semaphore start = enqueue(now);
            new Thread(() -> {
                        start.acquireUninterruptibly();
                        try {
                            task.run();
                        } catch (RuntimeException | AssertionError e) {
                            failures.add(e);
                        } finally {
                            wakeNext();
                            ended.release();
                        }
                    })
                    .start();
        }
        wakeNext();
        ended.acquireUninterruptibly(tasks.length);
        if (!failures.isEmpty()) {
            throw new AssertionError(failures.get(0).getMessage(), failures.get(0));
        }
    }

    void sleepUntil(long time) {
        Semaphore wake = enqueue(time);
        wakeNext();
        wake.acquireUninterruptibly();
    }

    private Semaphore enqueue(long until) {
        Semaphore wake = new Semaphore(0);
        sleepers.add(new Sleeper(until, order++, wake));
        return wake;
    }

    private void wakeNext() {
        Sleeper next = sleepers.poll();
        if (next != null) {
            setClock.accept(next.until());
            next.wake().release();
        }
    }
}
