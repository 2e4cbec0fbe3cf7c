package dev.fanfleet.launch.run.internal.engine;

import dev.fanfleet.core.FanfleetException;
import dev.fanfleet.core.OperationInterruptedException;
import dev.fanfleet.core.internal.time.Interrupts;
import dev.fanfleet.core.internal.time.Timekeeper;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The threads of one run. Slow calls go to them, so that the runner's own thread can still see a request to cancel. */
final class Workers implements AutoCloseable {
    private static final Logger log = LoggerFactory.getLogger(Workers.class);
    private static final Duration TICK = Duration.ofMillis(250);

    private final String threadName;
    private final List<Thread> repeating = new ArrayList<>();

    Workers(String runName) {
        this.threadName = "fanfleet-run-" + runName;
    }

    /**
     * Makes the calls side by side, and throws the first failure once all have ended. Meanwhile it calls {@code onTick} a few
     * times a second. If that throws, or this thread is interrupted, the calls are interrupted and awaited.
     */
    void runAll(List<Runnable> calls, Runnable onTick) {
        Queue<Throwable> failures = new ConcurrentLinkedQueue<>();
        List<Thread> threads = calls.stream()
                .map(call -> start(call, (thread, e) -> failures.add(e)))
                .toList();
        try {
            for (Thread thread : threads) {
                for (thread.join(TICK.toMillis()); thread.isAlive(); thread.join(TICK.toMillis())) {
                    onTick.run();
                }
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new OperationInterruptedException("Interrupted while waiting", e);
        } finally {
            end(threads);
        }
        Throwable first = failures.poll();
        if (first != null) {
            failures.stream().filter(other -> !other.equals(first)).forEach(first::addSuppressed);
            if (first instanceof Error error) {
                throw error;
            }
            throw first instanceof RuntimeException unchecked
                    ? unchecked
                    : new FanfleetException(first.toString(), first);
        }
    }

    /** Makes the call after each interval, until these workers are closed. */
    void repeat(Duration interval, Runnable call) {
        Runnable loop = () -> {
            while (!Thread.currentThread().isInterrupted()) {
                Timekeeper.SYSTEM.sleep(interval);
                call.run();
            }
        };
        repeating.add(start(loop, (thread, e) -> log.debug("{} has ended", threadName, e)));
    }

    private Thread start(Runnable call, Thread.UncaughtExceptionHandler onFailure) {
        Thread thread = new Thread(call, threadName);
        thread.setDaemon(true);
        thread.setUncaughtExceptionHandler(onFailure);
        thread.start();
        return thread;
    }

    /** A call that was left running could change the datasets after the lease has gone to another runner. */
    private static void end(List<Thread> threads) {
        threads.forEach(Thread::interrupt);
        Interrupts.deferUntilDone(() -> threads.forEach(thread -> {
            try {
                thread.join();
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                throw new OperationInterruptedException("Interrupted while waiting", e);
            }
        }));
    }

    @Override
    public void close() {
        end(repeating);
    }
}
