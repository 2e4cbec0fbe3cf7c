package dev.fanfleet.oci.storage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Runs 2,000 seeded schedules, or as many as {@code -Dfanfleet.schedules} says. A quarter of them have two writers. A tenth as many more have a supply. */
class FaultSchedulesTest {
    private static final int SCHEDULES = Integer.getInteger("fanfleet.schedules", 2000);
    private static final int WITH_TWO_WRITERS = SCHEDULES / 4;
    private static final int WITH_ONE_WRITER = SCHEDULES - WITH_TWO_WRITERS;
    private static final int WITH_A_SUPPLY = SCHEDULES / 10;

    private static <T> Map<T, Long> outcomes(int seeds, IntFunction<T> schedule) {
        return IntStream.range(0, seeds)
                .parallel()
                .mapToObj(schedule)
                .collect(Collectors.groupingBy(outcome -> outcome, Collectors.counting()));
    }

    @Test
    void sharesSurviveFaultsInterruptsAndCrashes() {
        Map<Schedule.Outcome, Long> outcomes = outcomes(WITH_ONE_WRITER, seed -> new Schedule(seed, call -> {}).run());
        assertThat(outcomes).containsKeys(Schedule.Outcome.values());
        assertThat(outcomes.get(Schedule.Outcome.APPLIED)).isGreaterThan(WITH_ONE_WRITER / 2);
    }

    @Test
    void aSecondWriterNeverGetsAMountedDiskDetachedOrAMissingShareReturned() {
        assertThat(outcomes(WITH_TWO_WRITERS, seed -> new TwoWriterSchedule(seed).run()))
                .containsKeys(TwoWriterSchedule.Outcome.values())
                .allSatisfy((outcome, count) -> assertThat(count).isGreaterThan(WITH_TWO_WRITERS / 10));
    }

    @Test
    void suppliesSurviveFaultsInterruptsAndCrashes() {
        int stoppedCalls = IntStream.range(0, WITH_A_SUPPLY)
                .parallel()
                .map(seed -> new SupplySchedule(seed).run())
                .sum();
        assertThat(stoppedCalls).isGreaterThan(2 * WITH_A_SUPPLY);
    }

    /** In these, killed calls leave a detach that listings still hide, and two hosts on a clone for one. */
    @ParameterizedTest
    @ValueSource(ints = {457, 543})
    void aSupplyPutsRightWhatKilledCallsLeft(int seed) {
        assertThat(new SupplySchedule(seed).run()).isPositive();
    }

    @Test
    void aFreshTokenForEachRetryIsCaught() {
        AtomicInteger fresh = new AtomicInteger();
        assertThatThrownBy(() -> IntStream.range(0, 500)
                        .forEach(seed -> new Schedule(
                                        seed,
                                        call -> call.headers()
                                                .replace("opc-retry-token", "token-" + fresh.incrementAndGet()))
                                .run()))
                .hasMessageContaining("each clone is made once");
    }
}
