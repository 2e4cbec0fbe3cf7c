package dev.fanfleet.core;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.fanfleet.core.internal.future.BackgroundCalls;
import dev.fanfleet.core.internal.time.Timekeeper;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(60)
class CallFutureTest {
    private final BackgroundCalls calls = new BackgroundCalls("call");

    private CompletableFuture<String> onInterrupt(Function<OperationInterruptedException, String> reaction) {
        return calls.start(() -> {
            try {
                Timekeeper.SYSTEM.sleep(Duration.ofMinutes(5));
                return "never interrupted";
            } catch (OperationInterruptedException e) {
                return reaction.apply(e);
            }
        });
    }

    @Test
    void cancellingReturnsOnceTheCallHasCleanedUp() {
        AtomicBoolean clean = new AtomicBoolean();
        CompletableFuture<String> future = onInterrupt(e -> {
            Thread.interrupted();
            Timekeeper.SYSTEM.sleep(Duration.ofMillis(50));
            clean.set(true);
            throw e;
        });

        assertThat(future.cancel(false)).isTrue();
        assertThat(clean).isTrue();
        assertThat(future).isCancelled();
    }

    @Test
    void aResultOrAFailureThatComesInSpiteOfTheCancelIsKept() {
        CompletableFuture<String> made = onInterrupt(e -> "made");
        CompletableFuture<Boolean> stageInterrupted =
                made.thenApply(any -> Thread.currentThread().isInterrupted());
        CompletableFuture<String> failed = onInterrupt(e -> {
            throw new FanfleetException("left behind");
        });

        assertThat(made.cancel(true) || failed.cancel(true)).isFalse();
        assertThat(made).isCompletedWithValue("made");
        assertThat(stageInterrupted).isCompletedWithValue(false);
        assertThatThrownBy(failed::join).hasRootCauseMessage("left behind");
    }

    @Test
    void aTimeOutInterruptsTheCall() {
        AtomicBoolean interrupted = new AtomicBoolean();
        CompletableFuture<String> future = onInterrupt(e -> "" + interrupted.getAndSet(true));

        assertThatThrownBy(future.orTimeout(1, TimeUnit.MILLISECONDS)::join).hasCauseInstanceOf(TimeoutException.class);
        calls.awaitAll();
        assertThat(interrupted).isTrue();
    }
}
