package dev.fanfleet.launch.run.internal.engine;

import static dev.fanfleet.launch.run.Attempt.Outcome.CANCELLED;
import static dev.fanfleet.launch.run.Attempt.Outcome.CLUSTER_FAILED;
import static dev.fanfleet.launch.run.Attempt.Outcome.CONTINUED;
import static dev.fanfleet.launch.run.Attempt.Outcome.HUNG;
import static dev.fanfleet.launch.run.Attempt.Outcome.PROGRAM_FAILED;
import static dev.fanfleet.launch.run.Attempt.Outcome.SUCCEEDED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.fanfleet.core.FanfleetException;
import dev.fanfleet.core.HostUnreachableException;
import dev.fanfleet.core.InvalidValueException;
import dev.fanfleet.core.Mount;
import dev.fanfleet.core.OperationInterruptedException;
import dev.fanfleet.core.OutcomeUnknownException;
import dev.fanfleet.core.internal.time.Poller;
import dev.fanfleet.core.internal.time.Timekeeper;
import dev.fanfleet.launch.FailureCause;
import dev.fanfleet.launch.JobState;
import dev.fanfleet.launch.Launch;
import dev.fanfleet.launch.run.Attempt;
import dev.fanfleet.launch.run.Run;
import dev.fanfleet.launch.run.internal.engine.VirtualCluster.Fate;
import dev.fanfleet.launch.run.internal.state.RunRecord;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.assertj.core.api.ThrowableAssert;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(60)
class SupervisorTest {
    private final VirtualCluster cluster = new VirtualCluster();
    private final VirtualRunner runner = new VirtualRunner(cluster);

    @AfterEach
    void noRuleWasBroken() {
        assertThat(cluster.violations).isEmpty();
        assertThat(Thread.getAllStackTraces().keySet())
                .noneMatch(thread -> thread.getName().equals("fanfleet-run-train"));
    }

    private RunRecord run(Run.Builder run, Fate... fates) {
        cluster.fates.addAll(List.of(fates));
        RunRecord record = runner.operation(run).run(false);
        assertNothingIsLeft();
        return record;
    }

    private void assertNothingIsLeft() {
        assertThat(cluster.liveJobs()).isEmpty();
        assertThat(cluster.supplies).noneMatch(supply -> supply.prepared);
    }

    private static List<Attempt.Outcome> outcomes(RunRecord record) {
        return record.attempts().stream()
                .map(attempt -> attempt.end().outcome())
                .toList();
    }

    private static String ending(RunRecord record) {
        return record.ending().orElseThrow().state() + " "
                + record.ending().orElseThrow().reason();
    }

    /** Acts before the first calls of this name. */
    private static void before(VirtualRunner runner, String name, int times, Runnable action) {
        AtomicInteger left = new AtomicInteger(times);
        runner.beforeCall = call -> {
            if (call.equals(name) && left.getAndDecrement() > 0) {
                action.run();
            }
        };
    }

    private static Runnable throwing(RuntimeException failure) {
        return () -> {
            throw failure;
        };
    }

    @Test
    void theProgramsFailuresAreCountedApartFromTheClusters() {
        RunRecord record = run(
                runner.run().retries(2).clusterRetries(3),
                Fate.CRASH,
                Fate.REQUEUE,
                Fate.WARNING,
                Fate.NODE_FAIL,
                Fate.HANG,
                Fate.PREEMPT);

        assertThat(outcomes(record))
                .containsExactly(
                        PROGRAM_FAILED, CLUSTER_FAILED, CONTINUED, CLUSTER_FAILED, HUNG, CLUSTER_FAILED, SUCCEEDED);
        assertThat(record.attempts())
                .map(attempt -> attempt.job().id())
                .containsExactly("100", "101", "101", "101", "101", "102", "103");
        assertThat(record.attempts().get(3).end().cause()).contains(FailureCause.NODE_LOST);
        assertThat(cluster.startedAttempts).containsExactly(1, 2, 3, 4, 5, 6, 7);
    }

    @Test
    void aRunFailsOnceItsRetriesAreUsed() {
        assertThat(ending(run(runner.run().retries(1), Fate.CRASH, Fate.HANG)))
                .isEqualTo("FAILED 2 failures of the program, with retries(1)");
    }

    @Test
    void aRequeuedJobIsStoppedOnceTheClusterHasFailedTooOften() {
        assertThat(ending(run(runner.run().clusterRetries(1), Fate.PREEMPT, Fate.REQUEUE)))
                .isEqualTo("FAILED 2 failures of the cluster, with clusterRetries(1)");
    }

    @Test
    void aJobThatAPersonCancelsIsNotRetried() {
        assertThat(ending(run(runner.run(), Fate.SCANCEL))).isEqualTo("CANCELLED job 100 was cancelled");
    }

    @Test
    void aHostThatIsToBlameTwiceIsAvoided() {
        run(runner.run(), Fate.CRASH, Fate.CRASH);

        assertThat(cluster.jobs).map(job -> job.excluded).containsExactly(List.of(), List.of(), List.of("n2"));
    }

    @Test
    void aHostThatCannotBeServedIsTheClustersFailure() {
        runner.beforeCall = call -> {
            if (call.equals("serve") && cluster.liveJobs().stream().anyMatch(job -> job.hosts.contains("n1"))) {
                throw new HostUnreachableException("n1", "no route");
            }
        };

        RunRecord record = run(runner.run().retries(0));

        assertThat(outcomes(record)).containsExactly(CLUSTER_FAILED, CLUSTER_FAILED, SUCCEEDED);
        assertThat(record.attempts().get(0).end().reason()).contains("could not be served", "no route");
        assertThat(record.attempts().get(2).hosts()).containsExactly("n2", "n3");
    }

    @Test
    void theHostsAreFreedAfterEachAttemptAndARetryPauses() {
        List<String> seen = new ArrayList<>();
        before(runner, "submit", 2, () -> seen.add(cluster.seconds() / 600 + " " + cluster.supplies.get(0).hosts));
        run(runner.run().retryPause(Duration.ofMinutes(10)), Fate.CRASH);

        assertThat(seen).containsExactly("0 []", "1 []");
    }

    @Test
    void aRequeuedJobWaitsWithoutItsFormerHostsHavingTheData() {
        cluster.queueSeconds = 60;
        Set<List<String>> whileQueued = new HashSet<>();
        runner.afterCall = call -> {
            cluster.liveJobs().stream()
                    .filter(job ->
                            job.state == JobState.PENDING && job.restart == 0 && cluster.seconds() > job.since + 10)
                    .forEach(job -> whileQueued.add(cluster.supplies.get(0).hosts));
        };
        run(runner.run(), Fate.REQUEUE);

        assertThat(whileQueued).containsExactly(List.of());
    }

    @Test
    void aRequeuedJobThatHasNewNodesDoesNotWaitForItsFormerHosts() {
        cluster.queueSeconds = 60;
        AtomicBoolean waitedInVain = new AtomicBoolean();
        runner.afterCall = call -> {
            if (call.equals("goAhead") && cluster.startedAttempts.size() == 1) {
                before(runner, "serve", 1, () -> {
                    cluster.sleep(Duration.ofSeconds(61));
                    Timekeeper.SYSTEM.sleep(Duration.ofSeconds(20));
                    waitedInVain.set(true);
                });
            }
        };

        assertThat(outcomes(run(runner.run(), Fate.NODE_FAIL))).containsExactly(CLUSTER_FAILED, SUCCEEDED);
        assertThat(waitedInVain).isFalse();
    }

    @Test
    void eachJobKeepsItsLog() {
        Launch launch = runner.run().build().launch().toBuilder()
                .outputFile("logs.d/train.log")
                .errorFile("errors")
                .build();
        run(runner.run().launch(launch), Fate.CRASH);

        assertThat(cluster.jobs)
                .map(job -> job.launch.name() + " " + job.launch.outputFile().orElseThrow() + " "
                        + job.launch.errorFile().orElseThrow())
                .containsExactly("train logs.d/train.log errors", "train logs.d/train-%j.log errors-%j");
        assertThat(cluster.jobs.get(1).launch.mounts()).map(Mount::path).containsExactly("/mnt/a", "/mnt/b");
    }

    @Test
    void anEndedRunGivesItsStoredResultUnlessItIsChangedOrRestarted() {
        RunRecord failed = run(runner.run().retries(0), Fate.CRASH);

        assertThat(run(runner.run().retries(0))).isEqualTo(failed);
        RunRecord restarted = runner.operation(runner.run().retries(0)).run(true);
        assertThat(outcomes(restarted)).containsExactly(SUCCEEDED);
        assertThat(runner.operation(runner.run().retries(0)).run(true)).isEqualTo(restarted);
        assertThat(run(runner.run().retries(1)).id()).isNotEqualTo(restarted.id());
        assertThat(cluster.jobs).hasSize(3);
    }

    @Test
    void anotherDescriptionIsRefusedWhileTheRunIsLive() {
        new VirtualRunner(cluster).runUntilKilledAfter("goAhead");
        Launch launch = runner.run().build().launch().toBuilder()
                .putEnvironment("TOKEN", "secret")
                .build();
        RunOperation changed = runner.operation(runner.run().retries(9).launch(launch));

        for (ThrowableAssert.ThrowingCallable call :
                List.<ThrowableAssert.ThrowingCallable>of(changed::preview, () -> changed.run(false))) {
            assertThatThrownBy(call)
                    .isInstanceOf(InvalidValueException.class)
                    .hasMessageContaining("another launch.environment, retries.");
        }
        assertThat(outcomes(run(runner.run()))).containsExactly(SUCCEEDED);
    }

    @Test
    void aRunThatCannotStartReleasesAllAndThrowsAndCanBeRunAgain() {
        FanfleetException refusal = new FanfleetException("Slurm refused the job");
        before(runner, "submit", 1, throwing(refusal));

        assertThatThrownBy(() -> runner.operation().run(false)).isSameAs(refusal);
        assertNothingIsLeft();
        assertThat(outcomes(run(runner.run()))).containsExactly(SUCCEEDED);
    }

    @Test
    void aHostThatASupplyRefusesEndsTheRunAndCanBeRunAgain() {
        before(runner, "serve", 1, throwing(new InvalidValueException("No instance is named n1")));

        assertThatThrownBy(() -> runner.operation().run(false)).hasMessage("No instance is named n1");
        assertNothingIsLeft();
        assertThat(outcomes(run(runner.run()))).containsExactly(SUCCEEDED);
    }

    @Test
    void aHostThatASupplyRefusesAfterOthersWereServedIsTheClustersFailure() {
        runner.afterCall = call -> {
            if (call.equals("submit") && cluster.jobs.size() == 2) {
                before(runner, "serve", 1, throwing(new InvalidValueException("No instance is named n1")));
            }
        };

        assertThat(outcomes(run(runner.run(), Fate.CRASH))).containsExactly(PROGRAM_FAILED, CLUSTER_FAILED, SUCCEEDED);
    }

    @ParameterizedTest
    @ValueSource(strings = {"status", "latestStart", "logBytes", "downHosts", "stopOthers"})
    void anErrorInWatchingAJobDoesNotEndIt(String call) {
        before(runner, call, 3, throwing(new FanfleetException("squeue: command not found")));

        assertThat(outcomes(run(runner.run(), Fate.CRASH))).containsExactly(PROGRAM_FAILED, SUCCEEDED);
    }

    @Test
    void aPreparationThatFailsLaterInARunIsTriedAgain() {
        runner.afterCall = call -> {
            if (call.equals("goAhead") && cluster.jobs.size() == 1) {
                before(runner, "prepare", 5, throwing(new FanfleetException("The cloud is down")));
            }
        };

        assertThat(outcomes(run(runner.run(), Fate.CRASH))).containsExactly(PROGRAM_FAILED, SUCCEEDED);
    }

    @Test
    void aFailedReleaseIsFinishedByTheNextCall() {
        before(runner, "release", 1, throwing(new FanfleetException("A clone is left")));

        assertThatThrownBy(() -> runner.operation().run(false)).hasMessage("A clone is left");
        assertThat(cluster.supplies).filteredOn(supply -> supply.prepared).hasSize(1);
        assertThat(outcomes(run(runner.run()))).containsExactly(SUCCEEDED);
        assertThat(cluster.jobs).hasSize(1);
    }

    @ParameterizedTest
    @ValueSource(strings = {"status", "latestStart", "goAhead", "write", "renew", "stopAll", "submit", "logBytes"})
    void aShortOutageIsWaitedOut(String call) {
        runner.beforeCall = new Consumer<>() {
            private int left = 4;

            @Override
            public synchronized void accept(String name) {
                if (name.equals(call) && !cluster.jobs.isEmpty() && left-- > 0) {
                    throw new HostUnreachableException("login", "no route");
                }
            }
        };

        assertThat(outcomes(run(runner.run(), Fate.CRASH))).containsExactly(PROGRAM_FAILED, SUCCEEDED);
    }

    @Test
    void aLongOutageLeavesTheJobAndItsDataAlone() {
        cluster.fates.add(Fate.HANG);
        before(runner, "logBytes", 1_000, throwing(new HostUnreachableException("login", "no route")));

        assertThatThrownBy(() -> runner.operation().run(false))
                .hasMessageContaining("not answered for 1 h")
                .hasMessageContaining("no route");
        assertThat(cluster.liveJobs()).singleElement().matches(job -> job.hosts.equals(cluster.supplies.get(0).hosts));
    }

    @Test
    void aJobThatIsQueuedAfterItsReplyWasLostNeverRunsAndIsStopped() {
        runner.afterCall = call -> {
            if (call.equals("submit") && cluster.jobs.size() == 1) {
                cluster.jobs.get(0).visibleFrom = cluster.seconds() + 2;
                throw new OutcomeUnknownException("The job may or may not be queued");
            }
        };

        assertThat(run(runner.run()).attempts())
                .map(attempt -> attempt.job().id())
                .containsExactly("101");
        assertThat(cluster.jobs.get(0).since).isLessThan(cluster.jobs.get(1).since);
    }

    @Test
    void anInterruptLeavesTheJobAndItsDataAloneAndFreesTheLease() {
        before(runner, "stopOthers", 1, () -> Thread.currentThread().interrupt());

        assertThatThrownBy(() -> runner.operation().run(false)).isInstanceOf(OperationInterruptedException.class);
        assertThat(Thread.interrupted()).isTrue();
        assertThat(cluster.liveJobs()).singleElement().matches(job -> job.hosts.equals(cluster.supplies.get(0).hosts));

        long interrupted = cluster.seconds();
        assertThat(outcomes(run(runner.run()))).containsExactly(SUCCEEDED);
        assertThat(cluster.seconds() - interrupted).isLessThan(10);
    }

    @Test
    void aLiveRunnerExcludesAnother() {
        VirtualRunner second = new VirtualRunner(cluster);
        before(runner, "stopOthers", 1, () -> {
            String first = cluster.renew("", Duration.ZERO).holder();
            second.afterCall = call -> cluster.renew(first, Duration.ofSeconds(45));
            assertThatThrownBy(() -> second.operation().run(false))
                    .hasMessageContaining("already has a runner, in process");
        });

        assertThat(outcomes(run(runner.run()))).containsExactly(SUCCEEDED);
        assertThat(second.calls()).isPositive();
    }

    @ParameterizedTest
    @ValueSource(strings = {"write", "status", "latestStart", "stopOthers", "downHosts"})
    void aRunnerThatStalledPastItsLeaseChangesNothingMore(String call) {
        cluster.fates.add(Fate.CRASH);
        List<String> later = new CopyOnWriteArrayList<>();
        before(runner, call, 1, () -> {
            new VirtualRunner(cluster).operation().run(false);
            runner.afterCall = later::add;
        });

        assertThatThrownBy(() -> runner.operation().run(false)).hasMessageContaining("was taken over");
        assertThat(later).doesNotContain("submit", "serve", "prepare", "release", "goAhead", "stopAll");
        assertThat(outcomes(cluster.read().orElseThrow())).containsExactly(PROGRAM_FAILED, SUCCEEDED);
    }

    @ParameterizedTest
    @ValueSource(strings = {"prepare", "submit", "serve", "logBytes"})
    void aLiveRunnerCarriesOutACancel(String call) {
        cluster.fates.add(Fate.HANG);
        before(
                runner,
                call,
                1,
                () -> cluster.requestCancel(cluster.read().orElseThrow().id()));

        RunRecord record = run(runner.run().silenceLimit(Duration.ofDays(1)));

        assertThat(ending(record)).isEqualTo("CANCELLED Runner.cancel was called");
        assertThat(outcomes(record)).isSubsetOf(CANCELLED);
        assertThat(cluster.startedAttempts).hasSize(call.equals("logBytes") ? 1 : 0);
        assertThat(outcomes(runner.operation().run(true))).endsWith(SUCCEEDED);
    }

    @Test
    void aCancelInterruptsASlowPreparation() {
        before(runner, "prepare", 1, () -> {
            cluster.requestCancel(cluster.read().orElseThrow().id());
            cluster.sleep(Duration.ofSeconds(11));
            Timekeeper.SYSTEM.sleep(Duration.ofDays(1));
        });

        assertThat(ending(run(runner.run()))).startsWith("CANCELLED");
    }

    @Test
    void aCancelWithOtherDatasetsStopsTheJobAndSaysWhatIsLeft() {
        cluster.fates.add(Fate.HANG);
        new VirtualRunner(cluster).runUntilKilledAfter("goAhead");
        Run.Builder bare =
                Run.builder().name("train").launch(runner.run().build().launch());

        assertThatThrownBy(() -> runner.operation(bare).cancel())
                .hasMessageContaining("other datasets, which are not released");
        assertThat(cluster.liveJobs()).isEmpty();
        assertThat(ending(runner.operation().cancel())).startsWith("CANCELLED");
        assertNothingIsLeft();
    }

    @ParameterizedTest
    @CsvSource({"500, 1", "3, 2"})
    void aJobStaysOffItsNodesWhileSweptDatasetsAreMadeAgain(int queueSeconds, int jobs) {
        cluster.queueSeconds = queueSeconds;
        new VirtualRunner(cluster).runUntilKilledAfter("status");
        cluster.sweep();
        VirtualCluster.FakeJob job = cluster.jobs.get(0);
        before(runner, "prepare", 1, () -> {
            cluster.sleep(Duration.ofSeconds(11));
            Poller.every(Timekeeper.SYSTEM, Duration.ofMillis(10)).until(Duration.ofSeconds(20), () -> {
                synchronized (cluster) {
                    return job.held || job.stopping;
                }
            });
            cluster.sleep(Duration.ofMinutes(10));
            assertThat(job.state).isNotEqualTo(JobState.RUNNING);
        });

        assertThat(outcomes(run(runner.run()))).containsExactly(SUCCEEDED);
        assertThat(cluster.jobs).hasSize(jobs);
    }

    @Test
    void aJobIsNotHeldForDatasetsThatAreStillThere() {
        cluster.queueSeconds = 500;
        new VirtualRunner(cluster).runUntilKilledAfter("status");

        run(runner.run());

        assertThat(cluster.jobs).singleElement().matches(job -> !job.everHeld);
    }
}
