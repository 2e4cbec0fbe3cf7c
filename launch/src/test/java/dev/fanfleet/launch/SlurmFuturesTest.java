package dev.fanfleet.launch;

import static dev.fanfleet.launch.JobFixtures.until;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.fanfleet.core.Command;
import dev.fanfleet.core.CommandResult;
import dev.fanfleet.core.internal.time.Timekeeper;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Futures on synthetic answers of squeue, in virtual time that starts once the test has made them all. */
@Timeout(60)
class SlurmFuturesTest implements Timekeeper {
    private final CompletableFuture<Boolean> go = new CompletableFuture<>();
    private final Set<Thread> askers = ConcurrentHashMap.newKeySet();
    private final List<Long> queryTimes = new ArrayList<>();
    private long nanos;
    private Function<List<String>, CommandResult> queue = ids -> listing(ids, id -> "RUNNING");

    private static CommandResult listing(List<String> ids, Function<Integer, String> state) {
        return CommandResult.of(
                0,
                ids.stream()
                        .map(id -> id + "|" + state.apply(Integer.valueOf(id)) + "\n")
                        .collect(Collectors.joining()),
                "");
    }

    private CommandResult answer(Command command) {
        askers.add(Thread.currentThread());
        if (!command.arguments().contains("squeue")) {
            return CommandResult.of(0, "", "");
        }
        queryTimes.add(nanos);
        return queue.apply(command.arguments().stream()
                .filter(word -> word.startsWith("--jobs="))
                .flatMap(word -> Stream.of(word.substring("--jobs=".length()).split(",")))
                .toList());
    }

    private static List<CompletableFuture<JobResult>> futures(Slurm slurm, int count) {
        return IntStream.rangeClosed(1, count)
                .mapToObj(id -> slurm.job("fanfleet-slurm:1:id=%d&output=/log&records=/%032x".formatted(id, id))
                        .awaitAsync())
                .toList();
    }

    private List<CompletableFuture<JobResult>> futures(int count) {
        List<CompletableFuture<JobResult>> futures =
                futures(Slurm.builder(this::answer).time(this).build(), count);
        go.complete(true);
        return futures;
    }

    @AfterEach
    void noThreadIsLeft() {
        until("the end of the thread", () -> askers.stream().noneMatch(Thread::isAlive));
    }

    @Test
    void fiveHundredJobsShareOneThreadAndOneQueryAPoll() {
        queue = ids -> listing(ids, id -> Duration.ofNanos(nanos).toSeconds() < id ? "RUNNING" : "COMPLETED");

        assertThat(futures(500)).map(CompletableFuture::join).allMatch(JobResult::succeeded);
        assertThat(askers).hasSize(1);
        assertThat(queryTimes).doesNotHaveDuplicates().hasSizeBetween(500 / 15, 500 / 15 + 15);
    }

    @Test
    void aShortOutageIsSurvivedAndALongOneFailsTheFutures() {
        queue = ids -> Duration.ofNanos(nanos).toMinutes() == 10
                ? listing(ids, id -> id == 1 ? "COMPLETED" : "RUNNING")
                : CommandResult.of(1, "", "Unable to contact slurm controller");
        List<CompletableFuture<JobResult>> futures = futures(3);

        assertThat(futures.get(0).join().succeeded()).isTrue();
        assertThatThrownBy(futures.get(1)::join).hasMessageContaining("may still be running");
        assertThatThrownBy(futures.get(2)::join).hasMessageContaining("may still be running");
        assertThat(queryTimes).doesNotHaveDuplicates();
    }

    @Test
    void oneJobsFaultFailsOnlyItsOwnFuture() {
        queue = ids -> {
            if (ids.contains("3")) {
                throw new IllegalStateException("job 3");
            }
            return listing(ids, id -> nanos == 0 ? "RUNNING" : "COMPLETED");
        };
        List<CompletableFuture<JobResult>> futures = futures(4);

        assertThat(futures)
                .map(future -> future.handle((result, error) -> error == null).join())
                .containsExactly(true, true, false, true);
    }

    @Test
    void cancellingEndsTheWaitAndAsksForNothingElse() {
        Set<Boolean> onlyQueries = ConcurrentHashMap.newKeySet();
        Slurm slurm = Slurm.on(command -> {
            onlyQueries.add(!command.arguments().contains("scancel"));
            return answer(command);
        });
        CompletableFuture<JobResult> future = futures(slurm, 1).get(0);
        until("a poll", () -> !askers.isEmpty());

        assertThat(future.cancel(true)).isTrue();
        noThreadIsLeft();
        assertThat(onlyQueries).containsExactly(true);
    }

    @Override
    public Instant now() {
        return Instant.EPOCH.plusNanos(nanos);
    }

    @Override
    public long nanoTime() {
        return nanos;
    }

    @Override
    public void sleep(Duration duration) {
        go.join();
        nanos += duration.toNanos();
    }
}
