package dev.fanfleet.core;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.fanfleet.core.internal.time.Poller;
import dev.fanfleet.core.internal.time.Timekeeper;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class PollerTest {
    private Duration elapsed = Duration.ZERO;
    private final List<Long> checkedAt = new ArrayList<>();

    private final Timekeeper time = new Timekeeper() {
        @Override
        public Instant now() {
            return Instant.EPOCH.plus(elapsed);
        }

        @Override
        public long nanoTime() {
            return elapsed.toNanos();
        }

        @Override
        public void sleep(Duration duration) {
            elapsed = elapsed.plus(duration);
        }
    };

    private Optional<String> readyAt(long second) {
        checkedAt.add(elapsed.toSeconds());
        return elapsed.toSeconds() >= second ? Optional.of("ready") : Optional.empty();
    }

    @Test
    void stopsAtTheFirstResult() {
        Poller poller = Poller.every(time, Duration.ofSeconds(4));

        assertThat(poller.poll(Duration.ofMinutes(1), () -> readyAt(5))).contains("ready");
        assertThat(checkedAt).containsExactly(0L, 4L, 8L);
    }

    @Test
    void shortensTheLastPauseAndChecksOnceMoreAtTheLimit() {
        Poller poller = Poller.every(time, Duration.ofSeconds(4));

        assertThat(poller.poll(Duration.ofSeconds(10), () -> readyAt(11))).isEmpty();
        assertThat(checkedAt).containsExactly(0L, 4L, 8L, 10L);
    }

    @Test
    void aLimitOfZeroChecksOnce() {
        Poller poller = Poller.every(time, Duration.ofSeconds(4));

        assertThat(poller.until(Duration.ZERO, () -> readyAt(1).isPresent())).isFalse();
        assertThat(checkedAt).containsExactly(0L);
    }

    @Test
    void thePauseCanGrowWithTheTimeWaited() {
        Poller poller = new Poller(time, waited -> waited.plusSeconds(1));

        assertThat(poller.until(Duration.ofMinutes(1), () -> readyAt(10).isPresent()))
                .isTrue();
        assertThat(checkedAt).containsExactly(0L, 1L, 3L, 7L, 15L);
    }

    @Test
    void anInterruptEndsTheWaitAndStaysSet() {
        Poller poller = Poller.every(Timekeeper.SYSTEM, Duration.ofSeconds(1));
        Thread.currentThread().interrupt();

        assertThatThrownBy(() -> poller.until(Duration.ofSeconds(10), () -> false))
                .isInstanceOf(OperationInterruptedException.class);
        assertThat(Thread.interrupted()).isTrue();
    }
}
