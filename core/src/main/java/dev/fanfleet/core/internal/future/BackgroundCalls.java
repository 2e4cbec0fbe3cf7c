package dev.fanfleet.core.internal.future;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Starts calls on threads of their own, and keeps track of them for an owner that can be closed. Thread-safe. */
public final class BackgroundCalls {
    private final String threadName;
    private final List<CallFuture<?>> calls = new ArrayList<>();

    public BackgroundCalls(String threadName) {
        this.threadName = threadName;
    }

    public synchronized <T extends @Nullable Object> CompletableFuture<T> start(Supplier<T> call) {
        calls.removeIf(CallFuture::hasEnded);
        CallFuture<T> future = CallFuture.ofWork(threadName, call);
        calls.add(future);
        return future;
    }

    /** Interrupts the calls, and waits for their threads. */
    public void cancelAll() {
        started().forEach(CallFuture::interrupt);
        awaitAll();
    }

    public void awaitAll() {
        started().forEach(CallFuture::awaitEnd);
    }

    private synchronized List<CallFuture<?>> started() {
        return List.copyOf(calls);
    }
}
