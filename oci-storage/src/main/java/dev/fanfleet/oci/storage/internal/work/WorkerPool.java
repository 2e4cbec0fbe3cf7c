package dev.fanfleet.oci.storage.internal.work;

import dev.fanfleet.core.OperationInterruptedException;
import dev.fanfleet.core.internal.time.Timekeeper;
import java.time.Duration;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * The bounded pool of one operation. Tasks run on its threads, and their callbacks on the thread that owns it, so that
 * the operation's state needs no locks. No thread outlives {@link #close()}.
 */
public final class WorkerPool implements AutoCloseable {
    /** Decides which task a free worker takes next. */
    public enum Kind {
        REQUEST,
        /** Goes before the other requests. */
        URGENT_REQUEST,
        /** Goes before requests, but on only half of the workers while any wait, since it may take minutes. */
        NODE_COMMAND
    }

    private final Timekeeper time;
    private final ExecutorService threads;
    private final int size;
    private final Deque<Supplier<Runnable>> requests = new ConcurrentLinkedDeque<>();
    private final Deque<Supplier<Runnable>> nodeCommands = new ConcurrentLinkedDeque<>();
    private final BlockingQueue<Runnable> callbacks = new LinkedBlockingQueue<>();

    /** The busy workers, each with whether it runs a node command. */
    private final Map<Thread, Boolean> running = new HashMap<>();

    private int open;

    public WorkerPool(StorageServices services) {
        this(services.time(), services.parallelism(), services.threads().get());
    }

    WorkerPool(Timekeeper time, int size, ExecutorService threads) {
        this.time = time;
        this.size = size;
        this.threads = threads;
    }

    public <T> void submit(Kind kind, Supplier<T> task, Consumer<T> done, Consumer<RuntimeException> failed) {
        Supplier<Runnable> work = () -> {
            try {
                T result = task.get();
                return () -> done.accept(result);
            } catch (RuntimeException e) {
                return () -> failed.accept(e);
            } catch (Error e) {
                return () -> {
                    throw e;
                };
            }
        };
        open++;
        switch (kind) {
            case REQUEST -> requests.addLast(work);
            case URGENT_REQUEST -> requests.addFirst(work);
            case NODE_COMMAND -> nodeCommands.addLast(work);
        }
        threads.execute(this::runNext);
    }

    /** Waits until a task ends or the time is up, and runs the callbacks of all that have ended. */
    public void await(Duration atMost) {
        if (open == 0) {
            time.sleep(atMost);
            return;
        }
        try {
            Runnable callback = callbacks.poll(atMost.toNanos(), TimeUnit.NANOSECONDS);
            for (; callback != null; callback = callbacks.poll()) {
                open--;
                callback.run();
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new OperationInterruptedException("Interrupted while waiting", e);
        }
    }

    public void awaitAll() {
        while (open > 0) {
            await(Duration.ofMinutes(1));
        }
    }

    /** Forgets the tasks that have not started. */
    public void dropWaiting() {
        while (requests.pollLast() != null || nodeCommands.pollLast() != null) {
            open--;
        }
    }

    /** Starts nothing more, and waits for the tasks that are running. An interrupt is passed on to them. */
    public void stop() {
        dropWaiting();
        boolean interrupted = false;
        while (open > 0) {
            if (Thread.interrupted()) {
                interrupted = true;
                interruptRunning();
            }
            try {
                awaitAll();
            } catch (OperationInterruptedException e) {
                Thread.currentThread().interrupt();
            }
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }

    /** As {@link #stop}, and interrupts the tasks that are running. */
    public void interruptAndStop() {
        dropWaiting();
        interruptRunning();
        stop();
    }

    @Override
    public void close() {
        dropWaiting();
        threads.shutdownNow();
        boolean interrupted = Thread.interrupted();
        while (!threads.isTerminated()) {
            try {
                threads.awaitTermination(1, TimeUnit.MINUTES);
            } catch (InterruptedException e) {
                interrupted = true;
            }
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }

    private void interruptRunning() {
        synchronized (running) {
            running.keySet().forEach(Thread::interrupt);
        }
    }

    private void runNext() {
        Supplier<Runnable> work;
        synchronized (running) {
            boolean nodeCommand = !nodeCommands.isEmpty()
                    && (requests.isEmpty() || Collections.frequency(running.values(), true) < size / 2);
            work = (nodeCommand ? nodeCommands : requests).pollFirst();
            if (work == null) {
                return;
            }
            running.put(Thread.currentThread(), nodeCommand);
        }
        Runnable callback = work.get();
        synchronized (running) {
            running.remove(Thread.currentThread());
        }
        callbacks.add(callback);
    }
}
