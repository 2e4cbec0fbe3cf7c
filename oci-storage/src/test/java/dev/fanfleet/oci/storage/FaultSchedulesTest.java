package dev.fanfleet.oci.storage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class FaultSchedulesTest {
    private static Map<Schedule.Outcome, Long> fiveHundred(Consumer<InProcessTransport.Call> bug) {
        return IntStream.range(0, 500)
                .mapToObj(seed -> new Schedule(seed, bug).run())
                .collect(Collectors.groupingBy(outcome -> outcome, Collectors.counting()));
    }

    @Test
    void sharesSurviveFiveHundredSchedules() {
        Map<Schedule.Outcome, Long> outcomes = fiveHundred(call -> {});
        assertThat(outcomes).containsKeys(Schedule.Outcome.values());
        assertThat(outcomes.get(Schedule.Outcome.APPLIED)).isGreaterThan(250);
    }

    @Test
    void aFreshTokenForEachRetryIsCaught() {
        AtomicInteger fresh = new AtomicInteger();
        assertThatThrownBy(() -> fiveHundred(
                        call -> call.headers().replace("opc-retry-token", "token-" + fresh.incrementAndGet())))
                .hasMessageContaining("each clone is made once");
    }
}
