package dev.fanfleet.oci.storage.internal.work;

import static org.assertj.core.api.Assertions.assertThat;

import dev.fanfleet.core.internal.time.Timekeeper;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;

class WorkerPoolTest {
    @Test
    void slowNodeCommandsLeaveHalfOfTheWorkersToRequests() {
        CountDownLatch allQueued = new CountDownLatch(1);
        CountDownLatch requestsSent = new CountDownLatch(10);
        List<Boolean> answers = new ArrayList<>();

        try (WorkerPool pool = new WorkerPool(Timekeeper.SYSTEM, 4, Executors.newFixedThreadPool(4))) {
            for (int n = 0; n < 4; n++) {
                pool.submit(WorkerPool.Kind.REQUEST, () -> await(allQueued), answers::add, e -> {});
            }
            for (int n = 0; n < 10; n++) {
                pool.submit(WorkerPool.Kind.REQUEST, () -> countDown(requestsSent), answers::add, e -> {});
            }
            for (int n = 0; n < 10; n++) {
                pool.submit(WorkerPool.Kind.NODE_COMMAND, () -> await(requestsSent), answers::add, e -> {});
            }
            allQueued.countDown();
            pool.awaitAll();
        }

        assertThat(answers).hasSize(24).containsOnly(true);
    }

    private static boolean countDown(CountDownLatch latch) {
        latch.countDown();
        return true;
    }

    private static boolean await(CountDownLatch latch) {
        try {
            return latch.await(30, TimeUnit.SECONDS);
        } catch (InterruptedException e) {
            throw new AssertionError(e);
        }
    }
}
