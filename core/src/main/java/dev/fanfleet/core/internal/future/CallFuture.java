package dev.fanfleet.core.internal.future;

import dev.fanfleet.core.OperationInterruptedException;
import dev.fanfleet.core.internal.time.Interrupts;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The outcome of a blocking call that runs on its own thread. Cancelling interrupts the call and waits for its end, so that
 * neither a result that came just then nor a failed clean-up is lost. Completing it from outside, as a time-out does, also
 * interrupts the call.
 */
public final class CallFuture<T extends @Nullable Object> extends CompletableFuture<T> {
    private final Thread thread;
    private final Object lock = new Object();
    private boolean returned;

    private CallFuture(String threadName, Supplier<T> call) {
        this.thread = new Thread(() -> run(call), threadName);
    }

    /** For a call that changes something. Its thread keeps the JVM alive, as the caller's would. */
    public static <T extends @Nullable Object> CallFuture<T> ofWork(String threadName, Supplier<T> call) {
        return new CallFuture<T>(threadName, call).start(false);
    }

    /** For a call that only waits. */
    public static <T> CallFuture<T> ofWait(String threadName, Supplier<T> call) {
        return new CallFuture<T>(threadName, call).start(true);
    }

    private CallFuture<T> start(boolean daemon) {
        thread.setDaemon(daemon);
        thread.start();
        return this;
    }

    private void run(Supplier<T> call) {
        Runnable completion = outcome(call);
        synchronized (lock) {
            returned = true;
            Thread.interrupted(); // the stages that depend on this one run here next
        }
        completion.run();
    }

    private Runnable outcome(Supplier<T> call) {
        try {
            T result = call.get();
            return () -> super.complete(result);
        } catch (OperationInterruptedException e) {
            return () -> super.completeExceptionally(new CancellationException(e.getMessage()).initCause(e));
        } catch (Throwable e) {
            return () -> super.completeExceptionally(e);
        }
    }

    @Override
    public boolean cancel(boolean mayInterruptIfRunning) {
        interrupt();
        if (!isDone()) {
            awaitEnd();
        }
        return isCancelled();
    }

    @Override
    public boolean complete(T value) {
        boolean first = super.complete(value);
        interrupt();
        return first;
    }

    @Override
    public boolean completeExceptionally(Throwable error) {
        boolean first = super.completeExceptionally(error);
        interrupt();
        return first;
    }

    void interrupt() {
        synchronized (lock) {
            if (!returned) {
                thread.interrupt();
            }
        }
    }

    boolean hasEnded() {
        return !thread.isAlive();
    }

    /** Waits on an interrupted thread too. A further interrupt ends the wait. */
    void awaitEnd() {
        if (!thread.equals(Thread.currentThread())) {
            Interrupts.deferDuring(() -> {
                try {
                    thread.join();
                } catch (InterruptedException e) {
                    Thread.currentThread().interrupt();
                }
            });
        }
    }
}
