package dev.fanfleet.launch.preflight.internal.engine;

import dev.fanfleet.core.OperationInterruptedException;
import dev.fanfleet.core.internal.time.Deadline;
import dev.fanfleet.core.internal.time.Interrupts;
import dev.fanfleet.core.internal.time.Timekeeper;
import java.time.Duration;
import java.util.List;

/** Starts and ends the threads of a run. */
final class WorkerThreads {
    /** Long enough for a shell to end an interrupted command on its host. */
    private static final Duration STOP_LIMIT = Duration.ofSeconds(15);

    private WorkerThreads() {}

    static Thread create(String name, Runnable work) {
        Thread thread = new Thread(work, name);
        thread.setDaemon(true); // a user's check that ignores interrupts must not keep the JVM alive
        return thread;
    }

    static void stop(List<Thread> threads) {
        threads.forEach(Thread::interrupt);
        Deadline deadline = Timekeeper.SYSTEM.deadline(STOP_LIMIT);
        Interrupts.deferDuring(() -> {
            try {
                for (Thread thread : threads) {
                    thread.join(Math.max(1, deadline.remaining().toMillis()));
                }
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
            }
        });
    }

    static OperationInterruptedException interrupted(InterruptedException cause) {
        Thread.currentThread().interrupt();
        return new OperationInterruptedException("Interrupted during a preflight", cause);
    }
}
