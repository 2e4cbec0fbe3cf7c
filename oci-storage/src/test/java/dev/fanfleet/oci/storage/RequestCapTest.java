package dev.fanfleet.oci.storage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.fanfleet.core.OperationInterruptedException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The caps run on the system's clock. These are lower bounds on time, so a slow machine cannot fail them. */
class RequestCapTest {
    private final VirtualCloud cloud = new VirtualCloud(9);

    private void readFromEightThreads(OciStorage oci, int timesEach) throws InterruptedException {
        List<Thread> threads = Stream.generate(() ->
                        new Thread(() -> IntStream.range(0, timesEach).forEach(n -> oci.dataset(cloud.datasetId))))
                .limit(8)
                .toList();
        threads.forEach(Thread::start);
        for (Thread thread : threads) {
            thread.join();
        }
    }

    @Test
    void allThreadsTogetherKeepToTheRate() throws InterruptedException {
        OciStorage oci = cloud.client().requestsPerSecond(40).build();
        oci.dataset(cloud.datasetId); // loads the SDK's classes, which would use up the time
        long start = System.nanoTime();

        readFromEightThreads(oci, 5);

        assertThat(cloud.sim.requests()).hasSize(41);
        // Requests leave two at a time, every 50 ms, and the first two pairs may be just a moment apart.
        assertThat(Duration.ofNanos(System.nanoTime() - start)).isGreaterThanOrEqualTo(Duration.ofMillis(18 * 50));
    }

    @Test
    void noMoreRequestsAreUnderWayThanTheParallelismAllows() throws InterruptedException {
        AtomicInteger underWay = new AtomicInteger();
        AtomicInteger most = new AtomicInteger();
        cloud.tap = call -> {
            most.accumulateAndGet(underWay.incrementAndGet(), Math::max);
            LockSupport.parkNanos(Duration.ofMillis(10).toNanos());
            underWay.decrementAndGet();
        };

        readFromEightThreads(cloud.client().parallelism(3).build(), 3);

        assertThat(cloud.sim.requests()).hasSize(24);
        assertThat(most).hasValueLessThanOrEqualTo(3);
    }

    @Test
    void anInterruptEndsTheWaitForAPermit() {
        OciStorage oci = cloud.client().requestsPerSecond(1).build();
        oci.dataset(cloud.datasetId);
        Thread.currentThread().interrupt();

        assertThatThrownBy(() -> oci.dataset(cloud.datasetId)).isInstanceOf(OperationInterruptedException.class);
        assertThat(Thread.interrupted()).isTrue();
        assertThat(cloud.sim.requests()).hasSize(1);
    }
}
