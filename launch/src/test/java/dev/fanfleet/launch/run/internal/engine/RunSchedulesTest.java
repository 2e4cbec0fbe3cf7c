package dev.fanfleet.launch.run.internal.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.fanfleet.launch.JobState;
import dev.fanfleet.launch.run.internal.state.RunRecord;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Kills the runner after each of its calls in turn. {@code -Dfanfleet.runSchedules=N} tries more schedules. */
class RunSchedulesTest {
    private static final List<VirtualCluster.Fate> FAILURES = List.of(
            VirtualCluster.Fate.CRASH,
            VirtualCluster.Fate.HANG,
            VirtualCluster.Fate.REQUEUE,
            VirtualCluster.Fate.PREEMPT,
            VirtualCluster.Fate.NODE_FAIL,
            VirtualCluster.Fate.WARNING);

    static IntStream seeds() {
        return IntStream.range(0, Integer.getInteger("fanfleet.runSchedules", 6));
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void aRunnerThatDiesAtAnyStepDoublesNoJobAndLeaksNothing(int seed) {
        int step = 1;
        while (killedAt(seed, step)) {
            step++;
        }
        assertThat(step).isGreaterThan(60);
    }

    /** Returns false if the run ended before this step. */
    private static boolean killedAt(int seed, int step) {
        Random random = new Random(seed);
        VirtualCluster cluster = new VirtualCluster();
        cluster.fates.add(FAILURES.get(seed % FAILURES.size()));
        random.ints(random.nextInt(3), 0, FAILURES.size()).forEach(index -> cluster.fates.add(FAILURES.get(index)));
        int failures = cluster.fates.size();
        if (!dies(cluster, step, runner -> runner.operation().run(false))) {
            return false;
        }

        Random afterwards = new Random(seed * 1_000L + step);
        boolean cancel = afterwards.nextInt(4) == 0 && cluster.read().isPresent();
        Function<VirtualRunner, RunRecord> finish = runner ->
                cancel ? runner.operation().cancel() : runner.operation().run(false);
        int absence = List.of(0, 10, 2_000).get(afterwards.nextInt(3));
        cluster.sleep(Duration.ofSeconds(absence));
        if (absence > VirtualCluster.GO_AHEAD_LIMIT) {
            cluster.sweep();
        }
        dies(cluster, 40 + afterwards.nextInt(60), finish);
        RunRecord end = finish.apply(new VirtualRunner(cluster));

        String schedule = "seed " + seed + ", step " + step + ": " + end.attempts();
        assertThat(cluster.violations).as(schedule).isEmpty();
        assertThat(cluster.liveJobs()).as(schedule).isEmpty();
        assertThat(cluster.supplies).as(schedule).noneMatch(supply -> supply.prepared);
        assertThat(cluster.startedAttempts).as(schedule).doesNotHaveDuplicates().isSorted();
        boolean succeeded = cluster.jobs.stream().anyMatch(job -> job.state == JobState.SUCCEEDED);
        if (!cancel) {
            assertThat(succeeded).as(schedule).isTrue();
            assertThat(cluster.startedAttempts).as(schedule).hasSize(failures + 1);
        }
        assertThat(end.ending().orElseThrow().state())
                .as(schedule)
                .isEqualTo(succeeded ? JobState.SUCCEEDED : JobState.CANCELLED);
        return true;
    }

    private static boolean dies(VirtualCluster cluster, int step, Function<VirtualRunner, RunRecord> work) {
        VirtualRunner runner = new VirtualRunner(cluster);
        runner.afterCall = call -> {
            if (runner.calls() >= step) {
                runner.kill();
            }
        };
        try {
            assertThat(work.apply(runner).released()).isTrue();
            return false;
        } catch (VirtualRunner.Killed e) {
            return true;
        }
    }
}
